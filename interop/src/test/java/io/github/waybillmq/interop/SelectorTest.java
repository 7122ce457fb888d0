package io.github.waybillmq.interop;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;

import jakarta.jms.Destination;
import jakarta.jms.InvalidSelectorException;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import jakarta.jms.MessageConsumer;
import jakarta.jms.MessageProducer;
import jakarta.jms.Queue;
import jakarta.jms.Session;
import jakarta.jms.Topic;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Message selectors, which the server evaluates. */
class SelectorTest extends EachClientTest {
    private Session session;

    @BeforeEach
    void openSession() throws Exception {
        session = session();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
            colour = 'red'                              | cherry
            colour <> 'red'                             | lime
            NOT (colour = 'red')                        | lime
            colour IS NULL                              | stone
            colour IN ('red', 'green') AND weight > 9.5 | lime
            colour NOT IN ('green')                     | cherry
            colour LIKE 'g_e%'                          | lime
            weight * 2 BETWEEN 16 AND 100               | cherry lime
            colour = 'red' OR weight > 100              | cherry stone
            JMSPriority = 4 AND JMSType = 'stone'       | stone
            JMSDeliveryMode = 'PERSISTENT'              | cherry lime stone
            JMSXGroupID = 'fruit'                       | cherry lime
            """)
    void consumerTakesOnlyWhatMatches(String selector, String matches) throws Exception {
        Queue queue = newQueue();
        sendSamples(queue);
        try (MessageConsumer consumer = session.createConsumer(queue, selector)) {
            expect(consumer, matches.split(" "));
        }
        List<String> rest = new ArrayList<>(List.of("cherry", "lime", "stone"));
        rest.removeAll(List.of(matches.split(" ")));
        assertEquals(rest, browse(queue));
    }

    @Test
    void browserShowsOnlyWhatMatches() throws Exception {
        Queue queue = newQueue();
        sendSamples(queue);
        assertEquals(List.of("lime", "stone"), browse(session.createBrowser(queue, "weight > 10")));
    }

    @Test
    void subscriberGetsOnlyWhatMatches() throws Exception {
        Topic topic = session.createTopic(Waybill.uniqueName("SAMPLES"));
        MessageConsumer consumer = session.createConsumer(topic, "colour = 'green'");
        sendSamples(topic);
        expect(consumer, "lime");
        expectNothing(consumer);
    }

    @Test
    void listenerFindsAMatchBehindManyOthers() throws Exception {
        Queue queue = newQueue();
        fill(queue, 1500);
        BlockingQueue<Message> heard = listen(session().createConsumer(queue, "colour = 'green'"));
        sendSamples(queue);
        assertEquals("lime", text(Await.next(heard)));
    }

    @Test
    void selectionByMessageId() throws Exception {
        Queue queue = newQueue();
        put(queue, "other");
        Message wanted = session.createTextMessage("wanted");
        session.createProducer(queue).send(wanted);
        expect(session.createConsumer(queue, "JMSMessageID = '" + wanted.getJMSMessageID() + "'"), "wanted");
    }

    @Test
    void badSyntaxIsRefusedWhenTheConsumerIsCreated() throws Exception {
        Queue queue = newQueue();
        assertThrows(InvalidSelectorException.class, () -> session.createConsumer(queue, "colour = = 'red'"));
    }

    private void sendSamples(Destination destination) throws JMSException {
        MessageProducer producer = session.createProducer(destination);
        producer.send(fruit("cherry", "red", 8));
        producer.send(fruit("lime", "green", 50));
        producer.send(sample("stone", 900));
    }

    private Message fruit(String name, String colour, int weight) throws JMSException {
        Message message = sample(name, weight);
        message.setStringProperty("colour", colour);
        message.setStringProperty("JMSXGroupID", "fruit");
        return message;
    }

    private Message sample(String name, int weight) throws JMSException {
        Message message = session.createTextMessage(name);
        message.setJMSType(name);
        message.setIntProperty("weight", weight);
        return message;
    }
}
