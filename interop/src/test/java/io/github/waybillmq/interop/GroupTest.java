package io.github.waybillmq.interop;

import static jakarta.jms.Session.AUTO_ACKNOWLEDGE;
import static jakarta.jms.Session.SESSION_TRANSACTED;
import static javax.transaction.xa.XAResource.TMENDRSCAN;
import static javax.transaction.xa.XAResource.TMNOFLAGS;
import static javax.transaction.xa.XAResource.TMSTARTRSCAN;
import static javax.transaction.xa.XAResource.TMSUCCESS;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.ibm.mq.MQException;
import com.ibm.mq.constants.CMQC;
import com.ibm.mq.jakarta.jms.MQConnectionFactory;
import jakarta.jms.Connection;
import jakarta.jms.JMSException;
import jakarta.jms.MessageConsumer;
import jakarta.jms.Queue;
import jakarta.jms.Session;
import jakarta.jms.XAConnection;
import jakarta.jms.XASession;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.FutureTask;
import javax.transaction.xa.XAResource;
import javax.transaction.xa.Xid;
import org.apache.activemq.ActiveMQConnectionFactory;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What the next leader knows, and what the tools say. {@link GroupFaultTest} picks its moments at random. */
@Execution(ExecutionMode.SAME_THREAD) // Each test runs three servers.
class GroupTest extends JmsTest {
    private Group group;
    private Queue queue;

    @Override
    protected Client client() {
        return Client.IBM;
    }

    @BeforeEach
    void startGroup() throws Exception {
        group = closeLater(new Group());
        server = group.awaitWhole();
        queue = newQueue();
    }

    /** Kills the leader, and makes the next one the test's server. */
    private void failOver() throws Exception {
        Waybill old = server;
        old.kill();
        Await.until("another node serves", () -> group.servingOtherThan(old).isPresent());
        server = group.servingOtherThan(old).orElseThrow();
    }

    @Test
    void definitionsSubscriptionsBackoutCountsAndUsersFailOver() throws Exception {
        put(queue, "poison");
        Session session = session(SESSION_TRANSACTED);
        MessageConsumer consumer = session.createConsumer(queue);
        for (int backout = 0; backout < 2; backout++) {
            expect(consumer, "poison");
            session.rollback();
        }
        consumer.close();
        subscribe().close();
        put(session.createTopic("NEWS"), "published");
        server.tool("a long password\n", "user", "add", "ann", "--group", "app");

        failOver();
        assertThrows(JMSException.class, this::connect);
        closeLater(client().factory(server).createConnection("ann", "a long password"));
        server.mqsc("ALTER QMGR ANONYMOUS(LOOPBACK)");
        assertDeliveryCount(3, expectOnly(queue, "poison").get(0));
        Session subscriber = session(connectAs("reader"), AUTO_ACKNOWLEDGE);
        expect(subscriber.createDurableSubscriber(subscriber.createTopic("NEWS"), "news"), "published");
    }

    private Connection subscribe() throws JMSException {
        Connection connection = connectAs("reader");
        Session session = session(connection, AUTO_ACKNOWLEDGE);
        session.createDurableSubscriber(session.createTopic("NEWS"), "news");
        return connection;
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void ibmsClientPassesStandbysAndOutlastsLostQuorum(boolean secured, @TempDir Path keys) throws Exception {
        MQConnectionFactory factory = (MQConnectionFactory) group.factory(Client.IBM);
        if (secured) {
            Certificates certificates = new Certificates(keys);
            server.mqsc("ALTER QMGR SSLKEYR('" + keys + "')",
                    "DEFINE CHANNEL(TLS) CHLTYPE(SVRCONN) SSLCIPH(ANY_TLS13) SSLCAUTH(OPTIONAL)");
            factory.setChannel("TLS");
            factory.setSSLCipherSuite("*TLS13");
            factory.setSSLSocketFactory(certificates.context(null).getSocketFactory());
        }
        Waybill first = server;
        failOver();
        group.heal();
        server = group.awaitWhole(); // The first address is now a standby's.
        Session session = session(connect(factory), AUTO_ACKNOWLEDGE);
        var producer = session.createProducer(queue);

        for (Waybill node : group.nodes()) {
            if (node != first) {
                node.kill();
            }
        }
        MQConnectionFactory once = Client.ibmFactory(first);
        assertThrows(JMSException.class, once::createConnection); // So the other has been turned away too.
        group.heal();
        producer.send(session.createTextMessage("after"));
        server = group.awaitWhole();
        expectOnly(queue, "after");
    }

    @Test
    void preparedBranchFailsOver() throws Exception {
        Xid xid = new XaTest.Branch("global");
        XASession session = xaSession();
        XAResource resource = session.getXAResource();
        resource.start(xid, TMNOFLAGS);
        send(session, queue, "invoice");
        resource.end(xid, TMSUCCESS);
        resource.prepare(xid);

        failOver();
        expectOnly(queue);
        resource = xaSession().getXAResource();
        assertEquals(1, resource.recover(TMSTARTRSCAN | TMENDRSCAN).length);
        resource.commit(xid, false);
        expectOnly(queue, "invoice");
    }

    private XASession xaSession() throws JMSException {
        XAConnection connection = closeLater(client().xaFactory(server.mqPort()).createXAConnection());
        return connection.createXASession();
    }

    @Test
    void theNextLeaderDropsAResend() throws Exception {
        Relay relay = closeLater(new Relay(server.openWirePort()));
        List<String> others = group.nodes().stream().filter(node -> node != server).map(Client::activeMqUrl).toList();
        String url = "failover:(tcp://" + Waybill.HOST + ":" + relay.port() + "," + String.join(",", others) + ")";
        Session session = session(connect(new ActiveMQConnectionFactory(url)), AUTO_ACKNOWLEDGE);
        Queue same = Client.ACTIVEMQ.queue(baseName(queue));
        var producer = session.createProducer(same);

        relay.holdAnswers(true);
        FutureTask<Void> sending = new FutureTask<>(() -> {
            producer.send(session.createTextMessage("once"));
            return null;
        });
        new Thread(sending).start();
        Await.until("the message is stored", () -> browse(queue).size() == 1);
        failOver();
        relay.cut();
        sending.get();
        expectOnly(queue, "once");
    }

    @Test
    void aBatchInDoubtFailsOverAndSettles() throws Exception {
        Waybill partner = closeLater(new Waybill("QM2", 0, 0, List.of()));
        Relay relay = closeLater(new Relay(partner.mqPort()));
        partner.mqsc("DEFINE QLOCAL(IN)", "DEFINE CHANNEL(OUT) CHLTYPE(RCVR)");
        server.mqsc("DEFINE QREMOTE(ABROAD) RNAME(IN) RQMNAME(QM2)");
        Group.startSender(server, "OUT", "QM2", Waybill.HOST + "(" + relay.port() + ")");
        put(client().queue("ABROAD"), "first");
        Await.until("the first batch is settled", () -> partner.depth("IN") == 1 && server.depth("QM2") == 0);

        relay.holdAnswers(true);
        put(client().queue("ABROAD"), "second");
        Await.until("the partner has the second", () -> partner.depth("IN") == 2);
        failOver();
        assertMatches("(?s).*INDOUBT\\(YES\\).*", server.mqsc("DISPLAY CHSTATUS(OUT) SAVED ALL"));

        relay.cut();
        relay.holdAnswers(false);
        put(client().queue("ABROAD"), "third");
        Await.until("all is settled", () -> partner.depth("IN") >= 3 && server.depth("QM2") == 0);
        assertEquals("first\nsecond\nthird\n", partner.tool("", "get", "IN"));
        assertMatches("(?s).*LSTSEQNO\\(3\\).*", server.mqsc("DISPLAY CHSTATUS(OUT) SAVED ALL"));
    }

    @Test
    void aLeaderThatIsCutOffGivesACommitNoAnswer() throws Exception {
        Session session = session(SESSION_TRANSACTED);
        send(session, queue, "unknown");
        group.nodes().forEach(other -> group.block(other, server));
        JMSException failure = assertThrows(JMSException.class, session::commit);
        assertEquals(CMQC.MQRC_CONNECTION_BROKEN, ((MQException) failure.getLinkedException()).getReason());
    }

    @Test
    void toolsShowRolesAndLostQuorumAndSalvageIsTheWayBack() throws Exception {
        put(queue, "kept");
        List<Waybill> standbys = group.nodes().stream().filter(node -> node != server).toList();
        Waybill standby = standbys.get(0);
        assertMatches("(?s).*does not serve.*Node . leads.*", standby.run(new byte[0], "get", "Q").errors());
        assertMatches("(?s).*ROLE\\(Replica\\).*QUORUM\\(3/3\\).*ROLE\\(Active\\).*", standby.tool("", "dspmq", "-o", "nativeha", "-x"));
        assertMatches("QM1: 0 problems and 0 warnings.*\n", standby.tool("", "doctor"));

        for (Waybill lost : standbys) {
            lost.kill();
        }
        Await.until("the leader gives up", () -> !Group.serves(server));
        Waybill.Result doctor = server.run(new byte[0], "doctor");
        assertEquals(2, doctor.exitCode());
        assertMatches("(?s).*no quorum: 1 of 3.*", doctor.text());

        assertEquals(0, server.stop());
        assertMatches("(?s).*cannot run alone.*", server.run(new byte[0], "user", "list").errors());
        server.tool("", "salvage");
        for (Waybill lost : standbys) {
            Waybill.delete(lost.home());
        }
        group.heal();
        server.tool("", "group", "init");
        failOver();
        expectOnly(queue, "kept");
    }

    private static void assertMatches(String pattern, String text) {
        assertTrue(text.matches(pattern), text);
    }
}
