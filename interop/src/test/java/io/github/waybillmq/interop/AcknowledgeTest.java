package io.github.waybillmq.interop;

import static jakarta.jms.Session.AUTO_ACKNOWLEDGE;
import static jakarta.jms.Session.CLIENT_ACKNOWLEDGE;
import static jakarta.jms.Session.DUPS_OK_ACKNOWLEDGE;
import static jakarta.jms.Session.SESSION_TRANSACTED;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import jakarta.jms.Connection;
import jakarta.jms.IllegalStateException;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import jakarta.jms.MessageConsumer;
import jakarta.jms.Queue;
import jakarta.jms.Session;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** AUTO_ACKNOWLEDGE, CLIENT_ACKNOWLEDGE and DUPS_OK_ACKNOWLEDGE. */
class AcknowledgeTest extends EachClientTest {
    private Queue queue;

    @BeforeEach
    void putThree() throws Exception {
        queue = newQueue();
        put(queue, "a", "b", "c");
    }

    @ParameterizedTest
    @ValueSource(ints = {AUTO_ACKNOWLEDGE, DUPS_OK_ACKNOWLEDGE})
    void receiveAcknowledgesAndPrefetchedMessagesComeBackUnflagged(int mode) throws Exception {
        try (Connection connection = connect()) {
            expect(session(connection, mode).createConsumer(queue), "a");
        }
        for (Message message : expectOnly(queue, "b", "c")) {
            assertDeliveryCount(1, message);
        }
    }

    @ParameterizedTest
    @ValueSource(ints = {AUTO_ACKNOWLEDGE, DUPS_OK_ACKNOWLEDGE})
    void listenerThatThrowsGetsTheMessageAgain(int mode) throws Exception {
        try (Connection connection = connect()) {
            BlockingQueue<Message> heard = listenAndThrowOnce(session(connection, mode).createConsumer(queue));
            assertEquals("a", text(Await.next(heard)));
            Message again = Await.next(heard);
            assertEquals("a", text(again));
            assertDeliveryCount(2, again);
            assertEquals("b", text(Await.next(heard)));
            assertEquals("c", text(Await.next(heard)));
        }
        expectOnly(queue);
    }

    @ParameterizedTest
    @ValueSource(ints = {CLIENT_ACKNOWLEDGE, SESSION_TRANSACTED})
    void listenerThatThrowsSettlesNothing(int mode) throws Exception {
        // JMS says that the next message comes. IBM's client first calls the listener again with the message it
        // still holds: no backout and no second delivery cross the wire.
        List<String> texts = client() == Client.IBM ? List.of("a", "a", "b", "c") : List.of("a", "b", "c");
        try (Connection connection = connect()) {
            BlockingQueue<Message> heard = listenAndThrowOnce(session(connection, mode).createConsumer(queue));
            for (String expected : texts) {
                assertEquals(expected, text(Await.next(heard)));
            }
        }
        expectOnly(queue, "a", "b", "c");
    }

    @Test
    void oneAcknowledgeCoversEveryConsumerOfTheSession() throws Exception {
        Queue second = newQueue();
        put(second, "x");
        Session session = session(CLIENT_ACKNOWLEDGE);
        Message first = expect(session.createConsumer(queue), "a", "b").get(0);
        expect(session.createConsumer(second), "x");
        first.acknowledge();
        session.close();

        assertDeliveryCount(1, expectOnly(queue, "c").get(0));
        expectOnly(second);
    }

    @Test
    void acknowledgeLeavesOtherSessionsAlone() throws Exception {
        Queue second = newQueue();
        put(second, "x");
        try (Connection connection = connect()) {
            expect(session(connection, CLIENT_ACKNOWLEDGE).createConsumer(second), "x");
            receive(session(connection, CLIENT_ACKNOWLEDGE).createConsumer(queue)).acknowledge();
        }
        expectOnly(queue, "b", "c");
        expectOnly(second, "x");
    }

    @Test
    void acknowledgeIsIgnoredInATransaction() throws Exception {
        Session session = session(SESSION_TRANSACTED);
        receive(session.createConsumer(queue)).acknowledge();
        session.close();
        expectOnly(queue, "a", "b", "c");
    }

    @Test
    void acknowledgeFailsOnceTheSessionIsClosed() throws Exception {
        Session session = session(CLIENT_ACKNOWLEDGE);
        Message message = receive(session.createConsumer(queue));
        session.close();
        assertThrows(IllegalStateException.class, message::acknowledge);
        expectOnly(queue, "a", "b", "c");
    }

    @Test
    void recoverRestartsAtTheFirstUnacknowledgedMessage() throws Exception {
        Session session = session(CLIENT_ACKNOWLEDGE);
        MessageConsumer consumer = session.createConsumer(queue);
        receive(consumer).acknowledge();
        expect(consumer, "b");
        session.recover();

        List<Message> messages = expect(consumer, "b", "c");
        assertDeliveryCount(2, messages.get(0));
        assertDeliveryCount(1, messages.get(1));
        messages.get(1).acknowledge();
        session.close();
        expectOnly(queue);
    }

    @Test
    void recoverLeavesSendsAlone() throws Exception {
        Queue sent = newQueue();
        Session session = session(CLIENT_ACKNOWLEDGE);
        expect(session.createConsumer(queue), "a");
        send(session, sent, "x");
        session.recover();
        expectOnly(sent, "x");
    }

    @ParameterizedTest
    @ValueSource(ints = {CLIENT_ACKNOWLEDGE, SESSION_TRANSACTED})
    void closingTheSessionFlagsOnlyWhatTheApplicationSaw(int mode) throws Exception {
        Session session = session(mode);
        expect(session.createConsumer(queue), "a");
        session.close();
        expectOnlyTheFirstRedelivered();
    }

    @ParameterizedTest
    @ValueSource(ints = {CLIENT_ACKNOWLEDGE, SESSION_TRANSACTED})
    void closingTheConnectionFlagsOnlyWhatTheApplicationSaw(int mode) throws Exception {
        try (Connection connection = connect()) {
            expect(session(connection, mode).createConsumer(queue), "a");
        }
        expectOnlyTheFirstRedelivered();
    }

    @Test
    void closingTheConsumerAcknowledgesNothing() throws Exception {
        Session session = session(CLIENT_ACKNOWLEDGE);
        try (MessageConsumer consumer = session.createConsumer(queue)) {
            expect(consumer, "a");
        }
        session.close();
        expectOnlyTheFirstRedelivered();
    }

    @Test
    void acknowledgeStillWorksAfterTheConsumerCloses() throws Exception {
        assumeTrue(client() == Client.IBM, "ActiveMQ's client forgets the messages of a closed consumer");
        Session session = session(CLIENT_ACKNOWLEDGE);
        MessageConsumer consumer = session.createConsumer(queue);
        Message message = receive(consumer);
        consumer.close();
        message.acknowledge();
        session.close();
        expectOnly(queue, "b", "c");
    }

    @Test
    void deliveryCountRisesWithEachDelivery() throws Exception {
        for (int count = 1; count <= 4; count++) {
            try (Connection connection = connect()) {
                assertDeliveryCount(count, receive(session(connection, CLIENT_ACKNOWLEDGE).createConsumer(queue)));
            }
        }
    }

    @ParameterizedTest
    @ValueSource(ints = {AUTO_ACKNOWLEDGE, CLIENT_ACKNOWLEDGE, DUPS_OK_ACKNOWLEDGE})
    void commitAndRollbackNeedATransaction(int mode) throws Exception {
        Session session = session(mode);
        assertThrows(IllegalStateException.class, session::commit);
        assertThrows(IllegalStateException.class, session::rollback);
    }

    @Test
    void aPropertyOfTheMessageDoesNotChooseTheMode() throws Exception {
        Queue marked = newQueue();
        Session session = session(AUTO_ACKNOWLEDGE);
        Message message = session.createTextMessage("x");
        message.setIntProperty("acknowledgeMode", CLIENT_ACKNOWLEDGE);
        session.createProducer(marked).send(message);
        expectOnly(marked, "x");
        expectOnly(marked);
    }

    private void expectOnlyTheFirstRedelivered() throws JMSException {
        List<Message> messages = expectOnly(queue, "a", "b", "c");
        assertDeliveryCount(2, messages.get(0));
        assertDeliveryCount(1, messages.get(1));
        assertDeliveryCount(1, messages.get(2));
    }

    private static BlockingQueue<Message> listenAndThrowOnce(MessageConsumer consumer) throws JMSException {
        BlockingQueue<Message> heard = new LinkedBlockingQueue<>();
        AtomicBoolean thrown = new AtomicBoolean();
        consumer.setMessageListener(message -> {
            heard.add(message);
            if (!thrown.getAndSet(true)) {
                throw new RuntimeException("the listener fails on purpose");
            }
        });
        return heard;
    }
}
