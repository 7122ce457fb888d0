package io.github.waybillmq.interop.activemq;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNull;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.github.waybillmq.interop.Await;
import jakarta.jms.Connection;
import jakarta.jms.DeliveryMode;
import jakarta.jms.Message;
import jakarta.jms.MessageConsumer;
import jakarta.jms.Queue;
import jakarta.jms.Session;
import java.util.List;
import java.util.concurrent.FutureTask;
import org.apache.activemq.ActiveMQMessageConsumer;
import org.apache.activemq.ActiveMQSession;
import org.apache.activemq.command.ActiveMQMessage;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Credit, pulls, and the acknowledgements that only ActiveMQ's client sends. */
class PrefetchTest extends ActiveMqTest {
    private static final String NO_PREFETCH = "jms.prefetchPolicy.all=0";
    private static final String TWO_QUICK_RETRIES =
            "jms.redeliveryPolicy.maximumRedeliveries=2&jms.redeliveryPolicy.initialRedeliveryDelay=0";

    @Test
    void zeroPrefetchTakesOnlyWhatIsAskedFor() throws Exception {
        Queue queue = undefinedQueue();
        put(queue, "1", "2", "3");
        MessageConsumer puller = sessionWith(NO_PREFETCH).createConsumer(queue);
        assertEquals("1", text(puller.receiveNoWait()));
        assertEquals("2", text(puller.receive()));
        expectOnly(queue, "3");
    }

    @Test
    void pullThatTimedOutTakesNothingLater() throws Exception {
        Queue queue = undefinedQueue();
        MessageConsumer puller = sessionWith(NO_PREFETCH).createConsumer(queue);
        assertNull(puller.receiveNoWait());
        assertNull(puller.receive(100));
        put(queue, "for another");
        expectOnly(queue, "for another");
    }

    @Test
    void waitingPullGetsALaterMessage() throws Exception {
        Queue queue = undefinedQueue();
        MessageConsumer puller = sessionWith(NO_PREFETCH).createConsumer(queue);
        FutureTask<Message> waiting = new FutureTask<>(() -> receive(puller));
        new Thread(waiting).start();
        put(queue, "late");
        assertEquals("late", text(waiting.get()));
    }

    @Test
    void zeroPrefetchBrowserShowsEverything() throws Exception {
        Queue queue = undefinedQueue();
        put(queue, "1", "2");
        assertEquals(List.of("1", "2"), browse(sessionWith(NO_PREFETCH).createBrowser(queue)));
    }

    @Test
    void idleConsumerHoldsNoMoreThanItsPrefetch() throws Exception {
        Queue queue = undefinedQueue();
        put(queue, "1", "2", "3");
        MessageConsumer slow = sessionWith("jms.prefetchPolicy.all=1").createConsumer(queue);
        Await.until("one is prefetched", () -> ((ActiveMQMessageConsumer) slow).getMessageSize() == 1);
        expectOnly(queue, "2", "3");
        expect(slow, "1");
    }

    @ParameterizedTest
    @ValueSource(ints = {Session.SESSION_TRANSACTED, Session.CLIENT_ACKNOWLEDGE, ActiveMQSession.INDIVIDUAL_ACKNOWLEDGE})
    void unacknowledgedMessagesCanExceedThePrefetch(int mode) throws Exception {
        Queue queue = undefinedQueue();
        put(queue, numbers(50));
        expect(session(connectWith("jms.prefetchPolicy.all=4"), mode).createConsumer(queue), numbers(50));
    }

    @ParameterizedTest
    @ValueSource(strings = {"optimizeAcknowledge=true", "sendAcksAsync=false", "messagePrioritySupported=true"})
    void clientOptionsConsumeEverythingOnce(String option) throws Exception {
        Queue queue = undefinedQueue();
        put(queue, numbers(55));
        try (Connection connection = connectWith("jms.prefetchPolicy.all=10&jms." + option)) {
            MessageConsumer consumer = session(connection, Session.AUTO_ACKNOWLEDGE).createConsumer(queue);
            expect(consumer, numbers(55));
            consumer.close();
        }
        expectOnly(queue);
    }

    @Test
    void closingAConnectionFlagsWhatEachConsumerSaw() throws Exception {
        Queue automatic = undefinedQueue();
        Queue unacknowledged = undefinedQueue();
        Queue latest = undefinedQueue();
        try (Connection connection = connect()) {
            put(automatic, "seen", "prefetched");
            expect(session(connection, Session.AUTO_ACKNOWLEDGE).createConsumer(automatic), "seen");
            for (Queue queue : List.of(unacknowledged, latest)) {
                put(queue, "seen");
                expect(session(connection, Session.CLIENT_ACKNOWLEDGE).createConsumer(queue), "seen");
            }
        }
        assertDeliveryCount(1, expectOnly(automatic, "prefetched").get(0));
        assertDeliveryCount(2, expectOnly(unacknowledged, "seen").get(0));
        assertDeliveryCount(2, expectOnly(latest, "seen").get(0));
    }

    @Test
    void individualAcknowledgeCoversOneMessage() throws Exception {
        Queue queue = undefinedQueue();
        put(queue, "1", "2", "3");
        try (Connection connection = connect()) {
            MessageConsumer consumer = session(connection, ActiveMQSession.INDIVIDUAL_ACKNOWLEDGE).createConsumer(queue);
            expect(consumer, "1", "2", "3").get(1).acknowledge();
        }
        for (Message returned : expectOnly(queue, "1", "3")) {
            assertDeliveryCount(2, returned);
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "&jms.nonBlockingRedelivery=true"})
    void poisonedMessageGoesToTheDeadLetterQueue(String option) throws Exception {
        Queue queue = undefinedQueue();
        put(queue, "poison");
        Session session = session(connectWith(TWO_QUICK_RETRIES + option), Session.SESSION_TRANSACTED);
        MessageConsumer consumer = session.createConsumer(queue);
        Message poison = null;
        for (int attempt = 1; attempt <= 3; attempt++) {
            poison = receive(consumer);
            assertDeliveryCount(attempt, poison);
            session.rollback();
        }
        ActiveMQMessage dead = (ActiveMQMessage) deadLetterOf(poison);
        assertEquals("poison", text(dead));
        assertEquals(queue, dead.getOriginalDestination());
        assertDeliveryCount(1, dead);
        assertTrue(dead.getStringProperty("dlqDeliveryFailureCause").contains("RedeliveryPolicy"));
        consumer.close();
        expectOnly(queue);
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void expiredMessageGoesToTheDeadLetterQueue(boolean prefetched) throws Exception {
        Queue queue = undefinedQueue();
        Session session = session();
        MessageConsumer early = prefetched ? session.createConsumer(queue) : null;
        Message sent = session.createTextMessage("stale");
        session.createProducer(queue).send(sent, DeliveryMode.PERSISTENT, 4, 300);
        Await.until("it has expired", () -> System.currentTimeMillis() > sent.getJMSExpiration());
        expectNothing(prefetched ? early : session.createConsumer(queue));
        Message dead = deadLetterOf(sent);
        assertEquals(0, dead.getJMSExpiration());
        assertEquals(sent.getJMSExpiration(), dead.getLongProperty("originalExpiration"));
    }
}
