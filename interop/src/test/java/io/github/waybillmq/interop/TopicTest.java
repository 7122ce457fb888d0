package io.github.waybillmq.interop;

import static jakarta.jms.Session.AUTO_ACKNOWLEDGE;
import static jakarta.jms.Session.SESSION_TRANSACTED;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertInstanceOf;

import jakarta.jms.Connection;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import jakarta.jms.MessageConsumer;
import jakarta.jms.Session;
import jakarta.jms.Topic;
import java.util.concurrent.BlockingQueue;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Publish and subscribe, without durable subscriptions. */
class TopicTest extends EachClientTest {
    private final String root = Waybill.uniqueName("NEWS");
    private Session session;

    @BeforeEach
    void openSession() throws Exception {
        session = session();
    }

    @Test
    void everySubscriberGetsWhatIsPublishedAfterItJoins() throws Exception {
        put(topic(root), "too early");
        MessageConsumer receiver = session.createConsumer(topic(root));
        BlockingQueue<Message> heard = listen(session().createConsumer(topic(root)));
        put(topic(root), "a", "b");
        expect(receiver, "a", "b");
        assertEquals("a", text(Await.next(heard)));
        assertEquals("b", text(Await.next(heard)));
    }

    @Test
    void wildcards() throws Exception {
        MessageConsumer oneLevel = session.createConsumer(topic(root, "+", "rain"));
        MessageConsumer subtree = session.createConsumer(topic(root, "uk", "#"));
        put(topic(root, "fr", "rain"), "France");
        put(topic(root, "uk", "york", "rain"), "York");
        put(topic(root, "fr", "sun"), "nobody's");
        put(topic(root, "uk", "rain"), "Britain");
        expect(oneLevel, "France", "Britain");
        Message york = expect(subtree, "York", "Britain").get(0);
        assertEquals(topic(root, "uk", "york", "rain").getTopicName(),
                assertInstanceOf(Topic.class, york.getJMSDestination()).getTopicName());
    }

    @Test
    void noLocalHidesWhatTheSameConnectionPublishes() throws Exception {
        Connection connection = connect();
        MessageConsumer consumer = session(connection, AUTO_ACKNOWLEDGE).createConsumer(topic(root), null, true);
        send(session(connection, AUTO_ACKNOWLEDGE), topic(root), "local");
        put(topic(root), "foreign");
        expect(consumer, "foreign");
    }

    @Test
    void publicationsAppearAtCommit() throws Exception {
        MessageConsumer consumer = session.createConsumer(topic(root));
        Session publisher = session(SESSION_TRANSACTED);
        send(publisher, topic(root), "dropped");
        publisher.rollback();
        send(publisher, topic(root), "kept");
        expectNothing(consumer);
        publisher.commit();
        expect(consumer, "kept");
    }

    @Test
    void subscriberGetsAPublicationAgainAfterRollback() throws Exception {
        Session subscriber = session(SESSION_TRANSACTED);
        MessageConsumer consumer = subscriber.createConsumer(topic(root));
        put(topic(root), "a");
        expect(consumer, "a");
        subscriber.rollback();
        assertDeliveryCount(2, expect(consumer, "a").get(0));
    }

    @Test
    void theOtherClientSubscribesToTheSameTopicString() throws Exception {
        String name = root + ".uk/rain";
        Session other = session(connect(client().other().factory(server)), AUTO_ACKNOWLEDGE);
        MessageConsumer consumer = other.createConsumer(other.createTopic(name));
        put(session.createTopic(name), "a");
        assertEquals(other.createTopic(name).getTopicName(),
                assertInstanceOf(Topic.class, expect(consumer, "a").get(0).getJMSDestination()).getTopicName());
    }

    private Topic topic(String... levels) throws JMSException {
        return session.createTopic(client().topic(levels));
    }
}
