package io.github.waybillmq.interop;

import static jakarta.jms.Session.AUTO_ACKNOWLEDGE;
import static jakarta.jms.Session.SESSION_TRANSACTED;
import static org.junit.jupiter.api.Assertions.assertThrows;

import jakarta.jms.Connection;
import jakarta.jms.InvalidDestinationException;
import jakarta.jms.JMSException;
import jakarta.jms.MessageConsumer;
import jakarta.jms.Session;
import jakarta.jms.Topic;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Durable subscriptions. */
class DurableSubscriptionTest extends EachClientTest {
    private static final String NAME = "ledger";

    private final String clientId = Waybill.uniqueName("subscriber");
    private Topic topic;

    @BeforeEach
    void nameTopic() throws Exception {
        topic = session().createTopic(Waybill.uniqueName("PAYMENTS"));
    }

    @Test
    void keepsPublicationsWhileTheSubscriberIsAway() throws Exception {
        subscribeAndLeave();
        put(topic, "a", "b");
        expect(subscribe(connectAs(clientId)), "a", "b");
    }

    @Test
    void survivesACrashWithWhatWasNotAcknowledged() throws Exception {
        useOwnServer();
        subscribeAndLeave();
        put(topic, "a", "b");
        try (Connection connection = connectAs(clientId)) {
            Session session = session(connection, SESSION_TRANSACTED);
            expect(session.createDurableSubscriber(topic, NAME), "a");
            session.commit();
        }

        server.crashAndRestart();
        put(topic, "c");
        expect(subscribe(connectAs(clientId)), "b", "c");
    }

    @Test
    void unsubscribeDiscardsTheBacklog() throws Exception {
        subscribeAndLeave();
        put(topic, "discarded");
        Connection connection = connectAs(clientId);
        session(connection, AUTO_ACKNOWLEDGE).unsubscribe(NAME);
        MessageConsumer consumer = subscribe(connection);
        put(topic, "new");
        expect(consumer, "new");
    }

    @Test
    void aChangedSelectorStartsAfresh() throws Exception {
        subscribeAndLeave();
        put(topic, "discarded");
        MessageConsumer consumer = session(connectAs(clientId), AUTO_ACKNOWLEDGE)
                .createDurableSubscriber(topic, NAME, "JMSPriority = 4", false);
        put(topic, "new");
        expect(consumer, "new");
    }

    @Test
    void oneNameUnderTwoClientIdsIsTwoSubscriptions() throws Exception {
        MessageConsumer first = subscribe(connectAs(clientId));
        MessageConsumer second = subscribe(connectAs(Waybill.uniqueName("subscriber")));
        put(topic, "a");
        expect(first, "a");
        expect(second, "a");
    }

    @Test
    void anActiveSubscriptionIsNeitherSharedNorRemoved() throws Exception {
        Connection connection = connectAs(clientId);
        MessageConsumer consumer = subscribe(connection);
        assertThrows(JMSException.class, () -> subscribe(connection));
        assertThrows(JMSException.class, () -> session(connection, AUTO_ACKNOWLEDGE).unsubscribe(NAME));
        put(topic, "a");
        expect(consumer, "a");
    }

    @Test
    void unsubscribingAnUnknownNameFails() throws Exception {
        Session session = session(connectAs(clientId), AUTO_ACKNOWLEDGE);
        assertThrows(InvalidDestinationException.class, () -> session.unsubscribe("unknown"));
    }

    private void subscribeAndLeave() throws JMSException {
        try (Connection connection = connectAs(clientId)) {
            subscribe(connection);
        }
    }

    private MessageConsumer subscribe(Connection connection) throws JMSException {
        return session(connection, AUTO_ACKNOWLEDGE).createDurableSubscriber(topic, NAME);
    }
}
