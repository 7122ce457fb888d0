package io.github.waybillmq.interop.activemq;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.github.waybillmq.interop.Await;
import io.github.waybillmq.interop.Waybill;
import jakarta.jms.JMSException;
import jakarta.jms.MessageConsumer;
import jakarta.jms.Queue;
import jakarta.jms.TemporaryQueue;
import jakarta.jms.Topic;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import org.apache.activemq.advisory.AdvisorySupport;
import org.apache.activemq.advisory.ConsumerEvent;
import org.apache.activemq.advisory.ConsumerEventSource;
import org.apache.activemq.advisory.DestinationSource;
import org.apache.activemq.advisory.ProducerEvent;
import org.apache.activemq.advisory.ProducerEventSource;
import org.apache.activemq.command.ActiveMQQueue;
import org.apache.activemq.command.ActiveMQTopic;
import org.junit.jupiter.api.Test;

/** The advisory topics, through the client's own classes for them. */
class AdvisoryTest extends ActiveMqTest {
    @Test
    void destinationSourceFollowsQueuesTopicsAndTemporaryQueues() throws Exception {
        ActiveMQQueue before = (ActiveMQQueue) newQueue();
        DestinationSource listed = connectWith("").getDestinationSource();
        ActiveMQQueue after = undefinedQueue();
        put(after);
        ActiveMQTopic topic = new ActiveMQTopic(Waybill.uniqueName("topic"));
        session().createConsumer(topic);
        TemporaryQueue temporary = session().createTemporaryQueue();
        Await.until("all are listed", () -> listed.getQueues().containsAll(List.of(before, after))
                && listed.getTopics().contains(topic) && listed.getTemporaryQueues().contains(temporary));

        temporary.delete();
        connectWith("").destroyDestination(after);
        Await.until("the deleted ones are gone",
                () -> !listed.getQueues().contains(after) && !listed.getTemporaryQueues().contains(temporary));
    }

    @Test
    void consumerEventsCountConsumers() throws Exception {
        Queue queue = undefinedQueue();
        MessageConsumer earlier = session().createConsumer(queue);
        BlockingQueue<ConsumerEvent> events = new LinkedBlockingQueue<>();
        ConsumerEventSource source = new ConsumerEventSource(connect(), queue);
        source.setConsumerListener(events::add);
        source.start();
        assertEquals(1, Await.next(events).getConsumerCount());
        session().createConsumer(queue);
        assertEquals(2, Await.next(events).getConsumerCount());
        earlier.close();
        ConsumerEvent stopped = Await.next(events);
        assertFalse(stopped.isStarted());
        assertEquals(1, stopped.getConsumerCount());
    }

    @Test
    void producerEventsCountProducers() throws Exception {
        Queue queue = undefinedQueue();
        BlockingQueue<ProducerEvent> events = new LinkedBlockingQueue<>();
        ProducerEventSource source = new ProducerEventSource(connect(), queue);
        source.setProducerListener(events::add);
        source.start();
        put(queue);
        assertEquals(1, Await.next(events).getProducerCount());
        assertEquals(0, Await.next(events).getProducerCount());
    }

    @Test
    void otherAdvisoriesAreRefusedByName() throws Exception {
        Topic slow = AdvisorySupport.getSlowConsumerAdvisoryTopic(undefinedQueue());
        JMSException refusal = assertThrows(JMSException.class, () -> session().createConsumer(slow));
        assertTrue(refusal.getMessage().contains("ActiveMQ.Advisory.SlowConsumer"), refusal.getMessage());
    }
}
