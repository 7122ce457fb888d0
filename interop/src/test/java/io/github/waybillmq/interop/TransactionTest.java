package io.github.waybillmq.interop;

import static jakarta.jms.Session.AUTO_ACKNOWLEDGE;
import static jakarta.jms.Session.SESSION_TRANSACTED;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;

import jakarta.jms.Connection;
import jakarta.jms.DeliveryMode;
import jakarta.jms.IllegalStateException;
import jakarta.jms.Message;
import jakarta.jms.MessageConsumer;
import jakarta.jms.MessageProducer;
import jakarta.jms.Queue;
import jakarta.jms.Session;
import java.util.List;
import java.util.concurrent.FutureTask;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Transacted sessions. */
class TransactionTest extends EachClientTest {
    private Queue queue;
    private Session session;

    @BeforeEach
    void begin() throws Exception {
        queue = newQueue();
        session = session(SESSION_TRANSACTED);
    }

    @Test
    void sendsAppearAtCommit() throws Exception {
        send(session, queue, "a", "b");
        assertEquals(List.of(), browse(queue));
        expectOnly(queue);
        session.commit();
        expectOnly(queue, "a", "b");
    }

    @Test
    void closingWithoutCommitSendsNothing() throws Exception {
        send(session, queue, "session closed");
        session.close();
        try (Connection connection = connect()) {
            send(session(connection, SESSION_TRANSACTED), queue, "connection closed");
        }
        expectOnly(queue);
    }

    @Test
    void theModeIsIgnoredWhenTheSessionIsTransacted() throws Exception {
        try (Session transacted = connect().createSession(true, AUTO_ACKNOWLEDGE)) {
            assertEquals(SESSION_TRANSACTED, transacted.getAcknowledgeMode());
            send(transacted, queue, "never committed");
        }
        expectOnly(queue);
    }

    @Test
    void nonPersistentSendsAreTransactedToo() throws Exception {
        MessageProducer producer = session.createProducer(queue);
        producer.setDeliveryMode(DeliveryMode.NON_PERSISTENT);
        producer.send(session.createTextMessage("dropped"));
        session.rollback();
        producer.send(session.createTextMessage("kept"));
        session.commit();
        expectOnly(queue, "kept");
    }

    @Test
    void commitAcknowledgesReceivesTogetherWithSends() throws Exception {
        Queue output = newQueue();
        put(queue, "a", "b");
        expect(session.createConsumer(queue), "a");
        send(session, output, "x");
        session.commit();
        session.close();
        assertDeliveryCount(1, expectOnly(queue, "b").get(0));
        expectOnly(output, "x");
    }

    @Test
    void rollbackDropsSendsAndRecoversReceives() throws Exception {
        Queue output = newQueue();
        put(queue, "a", "b", "c");
        MessageConsumer consumer = session.createConsumer(queue);
        expect(consumer, "a", "b");
        send(session, output, "x");
        session.rollback();

        List<Message> messages = expect(consumer, "a", "b", "c");
        assertDeliveryCount(2, messages.get(0));
        assertDeliveryCount(2, messages.get(1));
        assertDeliveryCount(1, messages.get(2));
        session.commit();
        expectNothing(consumer);
        session.close();
        expectOnly(queue);
        expectOnly(output);
    }

    @Test
    void closingTheConsumerLeavesTheTransactionOpen() throws Exception {
        put(queue, "committed", "rolled back");
        try (MessageConsumer consumer = session.createConsumer(queue)) {
            expect(consumer, "committed");
        }
        session.commit();
        try (MessageConsumer consumer = session.createConsumer(queue)) {
            expect(consumer, "rolled back");
        }
        session.rollback();
        assertDeliveryCount(2, expectOnly(queue, "rolled back").get(0));
    }

    @Test
    void sessionsOfOneConnectionHaveTheirOwnTransactions() throws Exception {
        Connection connection = connect();
        Session first = session(connection, SESSION_TRANSACTED);
        Session second = session(connection, SESSION_TRANSACTED);
        send(first, queue, "dropped");
        send(second, queue, "kept");
        second.commit();
        first.rollback();
        expectOnly(queue, "kept");
    }

    @Test
    void listenerCommitsAndRollsBack() throws Exception {
        put(queue, "a");
        FutureTask<Void> rollback = new FutureTask<>(() -> {
            session.rollback();
            return null;
        });
        FutureTask<Void> commit = new FutureTask<>(() -> {
            session.commit();
            return null;
        });
        session.createConsumer(queue).setMessageListener(message -> (rollback.isDone() ? commit : rollback).run());
        rollback.get();
        commit.get();
        session.close();
        expectOnly(queue);
    }

    @Test
    void transactionLargerThanThePrefetch() throws Exception {
        String[] texts = fill(queue, 2500);
        expect(session.createConsumer(queue), texts);
        session.commit();
        session.close();
        expectOnly(queue);
    }

    @Test
    void emptyTransactionsEndAndRecoverIsRefused() throws Exception {
        session.commit();
        session.rollback();
        assertThrows(IllegalStateException.class, session::recover);
    }
}
