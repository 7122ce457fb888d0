package io.github.waybillmq.interop.activemq;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;

import io.github.waybillmq.interop.Waybill;
import jakarta.jms.Connection;
import jakarta.jms.InvalidDestinationException;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import jakarta.jms.MessageConsumer;
import jakarta.jms.Queue;
import jakarta.jms.Session;
import jakarta.jms.TemporaryQueue;
import jakarta.jms.Topic;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import org.apache.activemq.command.ActiveMQMessage;
import org.apache.activemq.command.ActiveMQQueue;
import org.apache.activemq.command.ActiveMQTopic;
import org.junit.jupiter.api.Test;

/** ActiveMQ's ways of naming destinations and of sharing them out. */
class DestinationTest extends ActiveMqTest {
    private final String prefix = Waybill.uniqueName("dest");

    @Test
    void unknownQueueIsCreatedUnderItsExactName() throws Exception {
        Queue queue = new ActiveMQQueue(prefix + ".Mixed-case name:" + "x".repeat(100));
        put(queue, "one");
        assertEquals(queue, expectOnly(queue, "one").get(0).getJMSDestination());
    }

    @Test
    void wildcardConsumerReadsExistingAndLaterQueues() throws Exception {
        put(queue("a.x"), "existing");
        put(queue("a.x.deeper"), "too deep");
        MessageConsumer consumer = session().createConsumer(queue("*.x"));
        assertEquals(queue("a.x"), expect(consumer, "existing").get(0).getJMSDestination());
        put(queue("b.x"), "later");
        assertEquals(queue("b.x"), expect(consumer, "later").get(0).getJMSDestination());
        expectNothing(consumer);
        consumer.close();
        expectOnly(queue(">"), "too deep");
    }

    @Test
    void sendingToAWildcardIsRefused() {
        assertThrows(InvalidDestinationException.class, () -> put(queue("*"), "nowhere"));
    }

    @Test
    void compositeSendCopiesToQueuesAndTopics() throws Exception {
        MessageConsumer subscriber = session().createConsumer(new ActiveMQTopic(prefix));
        Queue composite = new ActiveMQQueue(prefix + ".a," + prefix + ".b,topic://" + prefix);
        put(composite, "copy");
        ActiveMQMessage a = (ActiveMQMessage) expectOnly(queue("a"), "copy").get(0);
        assertEquals(composite, a.getOriginalDestination());
        assertEquals(a.getJMSMessageID(), expectOnly(queue("b"), "copy").get(0).getJMSMessageID());
        assertEquals(new ActiveMQTopic(prefix), expect(subscriber, "copy").get(0).getJMSDestination());
    }

    @Test
    void compositeSendIsAllOrNothing() throws Exception {
        String closed = server.defineQueue("PUT(DISABLED)");
        assertThrows(JMSException.class, () -> put(new ActiveMQQueue(prefix + ".a," + closed), "neither"));
        expectOnly(queue("a"));
    }

    @Test
    void compositeConsumerReadsEveryMember() throws Exception {
        Queue composite = new ActiveMQQueue(prefix + ".a," + prefix + ".b");
        put(composite, "twin");
        put(queue("b"), "single");
        try (Connection connection = connectWith("jms.prefetchPolicy.all=1")) {
            MessageConsumer consumer = session(connection, Session.AUTO_ACKNOWLEDGE).createConsumer(composite);
            assertEquals(List.of("single", "twin", "twin"), texts(consumer, 3).stream().sorted().toList());
        }
        expectOnly(composite);
    }

    @Test
    void compositeBrowserShowsEveryMember() throws Exception {
        put(queue("a"), "1");
        put(queue("b"), "2");
        assertEquals(Set.of("1", "2"), Set.copyOf(browse(session().createBrowser(queue(">")))));
    }

    @Test
    void virtualTopicFeedsEachConsumerQueue() throws Exception {
        Topic topic = new ActiveMQTopic("VirtualTopic." + prefix);
        Queue a = new ActiveMQQueue("Consumer.A." + topic.getTopicName());
        Queue b = new ActiveMQQueue("Consumer.B." + topic.getTopicName());
        MessageConsumer online = session().createConsumer(a);
        session().createConsumer(b).close();
        MessageConsumer subscriber = session().createConsumer(topic);
        put(topic, "news");
        ActiveMQMessage copy = (ActiveMQMessage) expect(online, "news").get(0);
        assertEquals(a, copy.getJMSDestination());
        assertEquals(topic, copy.getOriginalDestination());
        expect(subscriber, "news");
        expectOnly(b, "news");
    }

    @Test
    void exclusiveConsumerGetsEverythingUntilItCloses() throws Exception {
        MessageConsumer first = session().createConsumer(queue("q?consumer.exclusive=true"));
        MessageConsumer second = session().createConsumer(queue("q?consumer.exclusive=true"));
        put(queue("q"), "1", "2", "3", "4");
        expect(first, "1", "2");
        expectNothing(second);
        first.close();
        expect(second, "3", "4");
    }

    @Test
    void consumerWithHigherPriorityIsServedFirst() throws Exception {
        MessageConsumer low = session().createConsumer(queue("q?consumer.priority=1"));
        MessageConsumer high = session().createConsumer(queue("q?consumer.priority=9"));
        put(queue("q"), "1", "2", "3");
        expect(high, "1", "2", "3");
        expectNothing(low);
    }

    @Test
    void firstMessageOfAGroupIsMarked() throws Exception {
        Session session = session();
        MessageConsumer consumer = session.createConsumer(queue("q"));
        for (boolean first : new boolean[] {true, false}) {
            Message grouped = session.createMessage();
            grouped.setStringProperty("JMSXGroupID", "g");
            session.createProducer(queue("q")).send(grouped);
            assertEquals(first, receive(consumer).getBooleanProperty("JMSXGroupFirstForConsumer"));
        }
    }

    @Test
    void retroactiveConsumerIsAccepted() throws Exception {
        MessageConsumer consumer = session().createConsumer(new ActiveMQTopic(prefix + "?consumer.retroactive=true"));
        put(new ActiveMQTopic(prefix), "live");
        expect(consumer, "live");
    }

    @Test
    void temporaryQueueEndsWithItsOwner() throws Exception {
        Connection owner = connect();
        TemporaryQueue temporary = session(owner, Session.AUTO_ACKNOWLEDGE).createTemporaryQueue();
        Session other = sessionWith("jms.watchTopicAdvisories=false");
        send(other, temporary, "accepted");
        owner.close();
        assertThrows(InvalidDestinationException.class, () -> send(other, temporary, "too late"));
    }

    private ActiveMQQueue queue(String suffix) {
        return new ActiveMQQueue(prefix + "." + suffix);
    }

    private static List<String> texts(MessageConsumer consumer, int count) throws JMSException {
        List<String> texts = new ArrayList<>();
        while (texts.size() < count) {
            texts.add(text(receive(consumer)));
        }
        return texts;
    }
}
