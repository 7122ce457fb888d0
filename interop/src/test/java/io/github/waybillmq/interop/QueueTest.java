package io.github.waybillmq.interop;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import jakarta.jms.DeliveryMode;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import jakarta.jms.MessageConsumer;
import jakarta.jms.MessageProducer;
import jakarta.jms.Queue;
import jakarta.jms.Session;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;

/** The order in which a queue gives out messages, and its limits. */
class QueueTest extends EachClientTest {
    @Test
    void higherPriorityComesFirst() throws Exception {
        Queue queue = newQueue();
        Session session = session();
        MessageProducer producer = session.createProducer(queue);
        for (String text : List.of("4a", "0a", "9a", "4b", "9b")) {
            producer.setPriority(text.charAt(0) - '0');
            producer.send(session.createTextMessage(text));
        }
        expectOnly(queue, "9a", "9b", "4a", "4b", "0a");
    }

    @Test
    void expiredMessageIsNotDelivered() throws Exception {
        Queue queue = newQueue();
        Session session = session();
        Message brief = session.createTextMessage("brief");
        session.createProducer(queue).send(brief, DeliveryMode.PERSISTENT, Message.DEFAULT_PRIORITY, 200);
        send(session, queue, "lasting");
        Await.until("the message expires", () -> browse(queue).equals(List.of("lasting")));
        expectOnly(queue, "lasting");
    }

    @Test
    void fullQueueRefusesASendAndKeepsItsMessages() throws Exception {
        Queue queue = newQueue("MAXDEPTH(2)");
        Session session = session();
        send(session, queue, "a", "b");
        assertThrows(JMSException.class, () -> send(session, queue, "c"));
        expectOnly(queue, "a", "b");
        send(session, queue, "d");
        expectOnly(queue, "d");
    }

    @Test
    void messageOverTheSizeLimitIsRefused() throws Exception {
        Queue queue = newQueue("MAXMSGL(2000)");
        Session session = session();
        assertThrows(JMSException.class, () -> send(session, queue, "x".repeat(3000)));
        send(session, queue, "small");
        expectOnly(queue, "small");
    }

    @Test
    void aGroupStaysWithOneConsumer() throws Exception {
        assumeTrue(client() == Client.ACTIVEMQ, "with IBM's client the application selects its group");
        Queue queue = newQueue();
        List<MessageConsumer> consumers = List.of(session().createConsumer(queue), session().createConsumer(queue));
        Session session = session();
        MessageProducer producer = session.createProducer(queue);
        for (String group : "A A B A B B C C A C B C".split(" ")) {
            Message message = session.createTextMessage(group);
            message.setStringProperty("JMSXGroupID", group);
            producer.send(message);
        }

        Map<String, MessageConsumer> owners = new HashMap<>();
        AtomicInteger received = new AtomicInteger();
        Await.until("all have arrived", () -> {
            for (MessageConsumer consumer : consumers) {
                Message message = consumer.receiveNoWait();
                if (message != null) {
                    assertEquals(consumer, owners.computeIfAbsent(text(message), group -> consumer));
                    received.incrementAndGet();
                }
            }
            return received.get() == 12;
        });
    }

    @Test
    void commandLineToolsShareQueuesWithTheClient() throws Exception {
        Queue queue = newQueue();
        server.tool("from the shell\n", "put", baseName(queue));
        expectOnly(queue, "from the shell");
        put(queue, "from JMS");
        assertEquals("from JMS\n", server.tool("", "get", baseName(queue)));
    }
}
