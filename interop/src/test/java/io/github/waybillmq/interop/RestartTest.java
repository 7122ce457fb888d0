package io.github.waybillmq.interop;

import static jakarta.jms.Session.AUTO_ACKNOWLEDGE;
import static jakarta.jms.Session.CLIENT_ACKNOWLEDGE;
import static jakarta.jms.Session.DUPS_OK_ACKNOWLEDGE;
import static jakarta.jms.Session.SESSION_TRANSACTED;
import static org.junit.jupiter.api.Assertions.assertEquals;

import jakarta.jms.Connection;
import jakarta.jms.DeliveryMode;
import jakarta.jms.Message;
import jakarta.jms.MessageConsumer;
import jakarta.jms.MessageProducer;
import jakarta.jms.Queue;
import jakarta.jms.Session;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.Semaphore;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What is left after the queue manager ends at a chosen moment. {@link CrashTest} picks moments at random. */
class RestartTest extends EachClientTest {
    private Queue queue;

    @BeforeEach
    void startServer() throws Exception {
        useOwnServer();
        queue = newQueue();
    }

    @Test
    void onlyConfirmedPersistentMessagesSurviveACrash() throws Exception {
        Session session = session();
        MessageProducer producer = session.createProducer(queue);
        producer.send(session.createTextMessage("non-persistent"), DeliveryMode.NON_PERSISTENT, 4, 0);
        Message sent = session.createTextMessage("persistent");
        sent.setLongProperty("amount", 12);
        producer.send(sent);
        send(session(SESSION_TRANSACTED), queue, "uncommitted");

        server.crashAndRestart();
        Message received = expectOnly(queue, "persistent").get(0);
        assertEquals(sent.getJMSMessageID(), received.getJMSMessageID());
        assertEquals(12L, received.getObjectProperty("amount"));
        assertDeliveryCount(1, received);
    }

    @Test
    void committedReceiveDoesNotReturn() throws Exception {
        put(queue, "a", "b");
        Session session = session(SESSION_TRANSACTED);
        expect(session.createConsumer(queue), "a");
        session.commit();
        server.crashAndRestart();
        expectOnly(queue, "b");
    }

    @ParameterizedTest
    @ValueSource(ints = {CLIENT_ACKNOWLEDGE, SESSION_TRANSACTED})
    void heldMessagesComeBackFlagged(int mode) throws Exception {
        put(queue, "a", "b");
        expect(session(mode).createConsumer(queue), "a", "b");
        server.crashAndRestart();
        for (Message message : expectOnly(queue, "a", "b")) {
            assertDeliveryCount(2, message);
        }
    }

    @ParameterizedTest
    @ValueSource(ints = {AUTO_ACKNOWLEDGE, DUPS_OK_ACKNOWLEDGE})
    void messageIsNotAcknowledgedUntilTheListenerReturns(int mode) throws Exception {
        put(queue, "a");
        BlockingQueue<Message> heard = new LinkedBlockingQueue<>();
        Semaphore mayReturn = new Semaphore(0);
        session(mode).createConsumer(queue).setMessageListener(message -> {
            heard.add(message);
            mayReturn.acquireUninterruptibly();
        });
        closeLater(mayReturn::release);
        Await.next(heard);
        server.crashAndRestart();
        assertDeliveryCount(2, expectOnly(queue, "a").get(0));
    }

    @Test
    void deliveryCountSurvivesACleanStop() throws Exception {
        put(queue, "seen", "unseen");
        try (Connection connection = connect()) {
            expect(session(connection, CLIENT_ACKNOWLEDGE).createConsumer(queue), "seen");
        }
        assertEquals(0, server.stop());
        server.start();
        List<Message> messages = expectOnly(queue, "seen", "unseen");
        assertDeliveryCount(2, messages.get(0));
        assertDeliveryCount(1, messages.get(1));
    }

    @Test
    void repeatedCrashesDoNotDeadLetterAPrefetch() throws Exception {
        put(queue, "oldest", "a", "b");
        // ActiveMQ's client rejects a message that has been redelivered more than six times.
        for (int crash = 0; crash < 8; crash++) {
            session(SESSION_TRANSACTED).createConsumer(queue);
            server.crashAndRestart();
        }
        MessageConsumer consumer = session(SESSION_TRANSACTED).createConsumer(queue);
        String first = text(receive(consumer));
        assertEquals("a", first.equals("oldest") ? text(receive(consumer)) : first);
        expect(consumer, "b");
    }
}
