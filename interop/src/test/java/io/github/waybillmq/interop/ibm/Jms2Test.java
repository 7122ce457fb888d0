package io.github.waybillmq.interop.ibm;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNull;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.github.waybillmq.interop.Await;
import io.github.waybillmq.interop.Waybill;
import jakarta.jms.CompletionListener;
import jakarta.jms.JMSContext;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import jakarta.jms.MessageConsumer;
import jakarta.jms.MessageProducer;
import jakarta.jms.Queue;
import jakarta.jms.Session;
import jakarta.jms.Topic;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import org.junit.jupiter.api.Test;

/** What JMS 2.0 added. */
class Jms2Test extends IbmTest {
    private final String name = Waybill.uniqueName("SHARED");

    @Test
    void contextSendsAndReceives() throws Exception {
        Queue queue = newQueue();
        try (JMSContext context = client().factory(server).createContext()) {
            context.createProducer().setProperty("n", 1).send(queue, "a");
            assertEquals("a", context.createConsumer(queue, "n = 1").receiveBody(String.class, Await.PATIENCE_MS));
        }
    }

    @Test
    void sharedSubscriptionDividesMessagesAndEndsWithItsLastConsumer() throws Exception {
        Topic topic = session().createTopic(name);
        MessageConsumer first = session().createSharedConsumer(topic, name);
        MessageConsumer second = session().createSharedConsumer(topic, name);
        put(topic, "a", "b", "c", "d");
        expect(first, "a");
        expect(second, "b");
        first.close();
        expect(second, "c");
        second.close();
        expectNothing(session().createSharedConsumer(topic, name));
    }

    @Test
    void sharedDurableSubscriptionOutlivesItsConsumers() throws Exception {
        Session session = session();
        Topic topic = session.createTopic(name);
        session.createSharedDurableConsumer(topic, name).close();
        put(topic, "a", "b", "c");
        MessageConsumer first = session().createSharedDurableConsumer(topic, name);
        MessageConsumer second = session().createSharedDurableConsumer(topic, name);
        expect(first, "a");
        expect(second, "b");
        assertThrows(JMSException.class, () -> session.unsubscribe(name));
        first.close();
        second.close();
        session.unsubscribe(name);
        expectNothing(session.createSharedDurableConsumer(topic, name));
    }

    @Test
    void sharedSubscriptionInUseKeepsItsTopic() throws Exception {
        Session session = session();
        session.createSharedConsumer(session.createTopic(name), name);
        assertThrows(JMSException.class, () -> session().createSharedConsumer(session.createTopic(name + "/other"), name));
    }

    @Test
    void deliveryDelayHoldsAMessageBack() throws Exception {
        Queue queue = newQueue();
        Session session = session();
        MessageConsumer consumer = session.createConsumer(queue);
        MessageProducer producer = session.createProducer(queue);
        for (long delay : new long[] {3_600_000, 300}) {
            producer.setDeliveryDelay(delay);
            producer.send(session.createTextMessage("after " + delay));
        }
        Message message = expect(consumer, "after 300").get(0);
        assertEquals(message.getJMSTimestamp() + 300, message.getJMSDeliveryTime());
        assertTrue(System.currentTimeMillis() >= message.getJMSDeliveryTime());
        assertNull(consumer.receiveNoWait());
    }

    @Test
    void completionListenerLearnsHowEachSendWent() throws Exception {
        Queue queue = newQueue("MAXDEPTH(1)");
        BlockingQueue<String> outcomes = new LinkedBlockingQueue<>();
        CompletionListener listener = new CompletionListener() {
            @Override
            public void onCompletion(Message message) {
                outcomes.add("sent");
            }

            @Override
            public void onException(Message message, Exception cause) {
                outcomes.add("failed");
            }
        };
        Session session = session();
        MessageProducer producer = session.createProducer(queue);
        producer.send(session.createTextMessage("a"), listener);
        producer.send(session.createTextMessage("b"), listener);
        assertEquals("sent", Await.next(outcomes));
        assertEquals("failed", Await.next(outcomes));
        expectOnly(queue, "a");
    }
}
