package io.github.waybillmq.interop.activemq;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertNotNull;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.github.waybillmq.interop.Waybill;
import jakarta.jms.Connection;
import jakarta.jms.Destination;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import jakarta.jms.MessageConsumer;
import jakarta.jms.Queue;
import jakarta.jms.Session;
import jakarta.jms.Topic;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import org.apache.activemq.ScheduledMessage;
import org.apache.activemq.command.ActiveMQTopic;
import org.junit.jupiter.api.Test;

/** The AMQ_SCHEDULED properties. */
class SchedulingTest extends ActiveMqTest {
    private final Queue queue = undefinedQueue();

    @Test
    void delayedMessageWaitsWhileLaterOnesPass() throws Exception {
        long start = System.currentTimeMillis();
        schedule(queue, Map.of(ScheduledMessage.AMQ_SCHEDULED_DELAY, 2000L));
        put(queue, "at once");
        Message delayed = expect(session().createConsumer(queue), "at once", "scheduled").get(1);
        assertTrue(System.currentTimeMillis() - start >= 2000, "it came early");
        assertFalse(delayed.propertyExists(ScheduledMessage.AMQ_SCHEDULED_DELAY));
        assertNotNull(delayed.getStringProperty(ScheduledMessage.AMQ_SCHEDULED_ID));
    }

    @Test
    void delayedPublicationWaits() throws Exception {
        Topic topic = new ActiveMQTopic(Waybill.uniqueName("later"));
        MessageConsumer subscriber = session().createConsumer(topic);
        long start = System.currentTimeMillis();
        schedule(topic, Map.of(ScheduledMessage.AMQ_SCHEDULED_DELAY, "700"));
        expect(subscriber, "scheduled");
        assertTrue(System.currentTimeMillis() - start >= 700, "it came early");
    }

    @Test
    void repeatsHaveTheirOwnIdsAndSurviveACrash() throws Exception {
        useOwnServer();
        long start = System.currentTimeMillis();
        schedule(queue, Map.of(ScheduledMessage.AMQ_SCHEDULED_PERIOD, 500, ScheduledMessage.AMQ_SCHEDULED_REPEAT, 2));
        server.crashAndRestart();
        Set<String> ids = new HashSet<>();
        for (Message repeat : expectOnly(queue, "scheduled", "scheduled", "scheduled")) {
            ids.add(repeat.getJMSMessageID());
        }
        assertEquals(3, ids.size());
        assertTrue(System.currentTimeMillis() - start >= 1000, "they came early");
    }

    @Test
    void whatCannotBeScheduledIsRefusedByName() {
        Map.<String, Object>of(
                ScheduledMessage.AMQ_SCHEDULED_CRON, "0 * * * *",
                ScheduledMessage.AMQ_SCHEDULED_REPEAT, -1,
                ScheduledMessage.AMQ_SCHEDULED_DELAY, -5L).forEach((name, value) -> {
            JMSException refusal = assertThrows(JMSException.class, () -> schedule(queue, Map.of(name, value)));
            assertTrue(refusal.getMessage().contains(name), refusal.getMessage());
        });
    }

    private void schedule(Destination destination, Map<String, Object> properties) throws JMSException {
        try (Connection connection = connect()) {
            Session session = session(connection, Session.AUTO_ACKNOWLEDGE);
            Message message = session.createTextMessage("scheduled");
            for (Map.Entry<String, Object> property : properties.entrySet()) {
                message.setObjectProperty(property.getKey(), property.getValue());
            }
            session.createProducer(destination).send(message);
        }
    }
}
