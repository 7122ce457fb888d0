package io.github.waybillmq.interop;

import static java.nio.charset.StandardCharsets.UTF_8;
import static javax.transaction.xa.XAResource.TMENDRSCAN;
import static javax.transaction.xa.XAResource.TMNOFLAGS;
import static javax.transaction.xa.XAResource.TMSTARTRSCAN;
import static javax.transaction.xa.XAResource.TMSUCCESS;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import jakarta.jms.JMSException;
import jakarta.jms.Queue;
import jakarta.jms.XAConnection;
import jakarta.jms.XASession;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;
import javax.transaction.xa.XAException;
import javax.transaction.xa.XAResource;
import javax.transaction.xa.Xid;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.function.Executable;

/** XA, with the test playing the transaction manager. */
class XaTest extends EachClientTest {
    private final Xid xid = new Branch(Waybill.uniqueName("global"));
    private Queue input;
    private Queue output;

    record Branch(String globalId) implements Xid {
        @Override
        public int getFormatId() {
            return 4660;
        }

        @Override
        public byte[] getGlobalTransactionId() {
            return globalId.getBytes(UTF_8);
        }

        @Override
        public byte[] getBranchQualifier() {
            return new byte[] {0, 1};
        }
    }

    @Test
    void twoPhaseCommit() throws Exception {
        XAResource resource = preparedMove();
        expectOnly(output);
        resource.commit(xid, false);
        expectCommitted();
    }

    @Test
    void onePhaseCommit() throws Exception {
        move(xaSession()).commit(xid, true);
        expectCommitted();
    }

    @Test
    void rollbackBeforePrepare() throws Exception {
        XASession session = xaSession();
        move(session).rollback(xid);
        session.close();
        expectRolledBack();
    }

    @Test
    void rollbackAfterPrepare() throws Exception {
        XASession session = xaSession();
        XAResource resource = move(session);
        resource.prepare(xid);
        resource.rollback(xid);
        session.close();
        expectRolledBack();
    }

    @Test
    void branchEndedInFailureCannotCommit() throws Exception {
        assumeTrue(client() == Client.IBM, "OpenWire does not say how a branch ended");
        Queue queue = newQueue();
        XASession session = xaSession();
        XAResource resource = session.getXAResource();
        for (Executable decision : List.<Executable>of(() -> resource.prepare(xid), () -> resource.commit(xid, true))) {
            resource.start(xid, TMNOFLAGS);
            send(session, queue, "failed");
            resource.end(xid, XAResource.TMFAIL);
            assertEquals(XAException.XA_RBROLLBACK, assertThrows(XAException.class, decision).errorCode);
        }
        resource.start(xid, TMNOFLAGS);
        send(session, queue, "failed");
        resource.end(xid, XAResource.TMFAIL);
        resource.rollback(xid);
        expectOnly(queue);
    }

    @Test
    void suspendedBranchResumesAfterAnother() throws Exception {
        Queue queue = newQueue();
        Xid other = new Branch(Waybill.uniqueName("global"));
        XASession session = xaSession();
        XAResource resource = session.getXAResource();
        resource.start(xid, TMNOFLAGS);
        send(session, queue, "a");
        resource.end(xid, XAResource.TMSUSPEND);

        resource.start(other, TMNOFLAGS);
        send(session, queue, "dropped");
        resource.end(other, TMSUCCESS);
        resource.rollback(other);

        resource.start(xid, XAResource.TMRESUME);
        send(session, queue, "b");
        resource.end(xid, TMSUCCESS);
        resource.commit(xid, true);
        expectOnly(queue, "a", "b");
    }

    @Test
    void branchWithNoWorkVotesReadOnly() throws Exception {
        XAResource resource = xaSession().getXAResource();
        resource.start(xid, TMNOFLAGS);
        resource.end(xid, TMSUCCESS);
        assertEquals(XAResource.XA_RDONLY, resource.prepare(xid));
    }

    @Test
    void unknownBranchIsReported() throws Exception {
        XAResource resource = xaSession().getXAResource();
        XAException failure = assertThrows(XAException.class, () -> resource.commit(xid, false));
        assertEquals(XAException.XAER_NOTA, failure.errorCode);
    }

    @Test
    void anotherConnectionCompletesAPreparedBranch() throws Exception {
        XAConnection connection = xaConnection();
        move(connection.createXASession()).prepare(xid);
        connection.close();
        expectOnly(input);
        xaSession().getXAResource().commit(xid, false);
        expectCommitted();
    }

    @Test
    void preparedBranchIsCommittedAfterACrash() throws Exception {
        XAResource resource = recoverAfterCrashes();
        resource.commit(xid, false);
        server.crashAndRestart();
        assertEquals(List.of(), inDoubt(xaSession().getXAResource()));
        expectCommitted();
    }

    @Test
    void preparedBranchIsRolledBackAfterACrash() throws Exception {
        XAResource resource = recoverAfterCrashes();
        resource.rollback(xid);
        assertEquals(List.of(), inDoubt(resource));
        expectRolledBack();
    }

    @Test
    void unpreparedBranchIsUndoneByACrash() throws Exception {
        useOwnServer();
        move(xaSession());
        server.crashAndRestart();
        assertEquals(List.of(), inDoubt(xaSession().getXAResource()));
        expectRolledBack();
    }

    /** Crashes twice with a prepared move, and checks that it is in doubt with both its messages withheld. */
    private XAResource recoverAfterCrashes() throws Exception {
        useOwnServer();
        preparedMove();
        server.crashAndRestart();
        server.crashAndRestart();
        expectOnly(input);
        expectOnly(output);
        XAResource resource = xaSession().getXAResource();
        assertEquals(List.of(describe(xid)), inDoubt(resource));
        return resource;
    }

    private XAResource preparedMove() throws Exception {
        XAResource resource = move(xaSession());
        assertEquals(XAResource.XA_OK, resource.prepare(xid));
        return resource;
    }

    /** Receives from one new queue and sends to another, in a branch that is left ended. */
    private XAResource move(XASession session) throws Exception {
        input = newQueue();
        output = newQueue();
        put(input, "order");
        XAResource resource = session.getXAResource();
        resource.start(xid, TMNOFLAGS);
        expect(session.createConsumer(input), "order");
        send(session, output, "invoice");
        resource.end(xid, TMSUCCESS);
        return resource;
    }

    private void expectCommitted() throws Exception {
        expectOnly(output, "invoice");
        assertEquals(0, server.depth(baseName(input)));
    }

    private void expectRolledBack() throws JMSException {
        assertTrue(expectOnly(input, "order").get(0).getJMSRedelivered());
        expectOnly(output);
    }

    private XAConnection xaConnection() throws JMSException {
        XAConnection connection = closeLater(client().xaFactory(client().port(server)).createXAConnection());
        connection.start();
        return connection;
    }

    private XASession xaSession() throws JMSException {
        return xaConnection().createXASession();
    }

    private static List<String> inDoubt(XAResource resource) throws XAException {
        return Stream.of(resource.recover(TMSTARTRSCAN | TMENDRSCAN)).map(XaTest::describe).toList();
    }

    private static String describe(Xid xid) {
        return xid.getFormatId() + Arrays.toString(xid.getGlobalTransactionId())
                + Arrays.toString(xid.getBranchQualifier());
    }
}
