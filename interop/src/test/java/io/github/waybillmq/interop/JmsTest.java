package io.github.waybillmq.interop;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertInstanceOf;
import static org.junit.jupiter.api.Assertions.assertNotNull;
import static org.junit.jupiter.api.Assertions.assertNull;

import jakarta.jms.Connection;
import jakarta.jms.ConnectionFactory;
import jakarta.jms.Destination;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import jakarta.jms.MessageConsumer;
import jakarta.jms.MessageProducer;
import jakarta.jms.Queue;
import jakarta.jms.QueueBrowser;
import jakarta.jms.Session;
import jakarta.jms.TextMessage;
import java.util.ArrayList;
import java.util.Deque;
import java.util.Enumeration;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.ConcurrentLinkedDeque;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;

/** The base of every test: a server, connections that close themselves, and ways to send and receive text. */
public abstract class JmsTest {
    /** How long a test watches for a message that must not come. */
    protected static final long QUIET_MS = 400;

    /** The shared queue manager, until the test calls {@link #useOwnServer}. */
    protected Waybill server;

    private final Deque<AutoCloseable> resources = new ConcurrentLinkedDeque<>();

    /** Returns the client that {@link #connect()} and {@link #session(int)} use. */
    protected abstract Client client();

    @BeforeEach
    void useSharedServer() throws Exception {
        server = Waybill.shared();
    }

    @AfterEach
    void closeResources() throws Exception {
        for (AutoCloseable resource : resources) {
            try {
                resource.close();
            } catch (JMSException brokenByTheTest) {
                // Closing a connection to a server that was killed may fail. The rest must still close.
            }
        }
    }

    /** Switches to a new queue manager that this test may kill or reconfigure. */
    protected void useOwnServer(String... serveFlags) throws Exception {
        server = closeLater(new Waybill(serveFlags));
    }

    /** Closes the resource when the test ends, before any that was registered earlier. */
    protected <T extends AutoCloseable> T closeLater(T resource) {
        resources.push(resource);
        return resource;
    }

    /** Returns a started connection. */
    protected Connection connect() throws JMSException {
        return connect(client().factory(server));
    }

    protected Connection connect(ConnectionFactory factory) throws JMSException {
        Connection connection = closeLater(factory.createConnection());
        connection.start();
        return connection;
    }

    /** Returns a started connection with a client id, as durable subscriptions need. */
    protected Connection connectAs(String clientId) throws JMSException {
        Connection connection = closeLater(client().factory(server).createConnection());
        connection.setClientID(clientId);
        connection.start();
        return connection;
    }

    /** Returns an AUTO_ACKNOWLEDGE session on a new connection. */
    protected Session session() throws JMSException {
        return session(Session.AUTO_ACKNOWLEDGE);
    }

    protected Session session(int mode) throws JMSException {
        return session(connect(), mode);
    }

    protected static Session session(Connection connection, int mode) throws JMSException {
        return connection.createSession(mode == Session.SESSION_TRANSACTED, mode);
    }

    /** Defines a local queue with the given MQSC attributes. */
    protected Queue newQueue(String... attributes) throws Exception {
        return client().queue(server.defineQueue(attributes));
    }

    /** Returns a queue's name, which IBM's client gives as a URI. */
    protected static String baseName(Destination queue) throws JMSException {
        return assertInstanceOf(Queue.class, queue).getQueueName().replaceAll("^queue://[^/]*/|\\?.*", "");
    }

    /** Sends persistent text messages from a connection of their own. */
    protected void put(Destination destination, String... texts) throws JMSException {
        try (Connection connection = connect()) {
            send(session(connection, Session.AUTO_ACKNOWLEDGE), destination, texts);
        }
    }

    /** Commits messages numbered from 0, and returns their texts. */
    protected String[] fill(Destination destination, int count) throws JMSException {
        String[] texts = IntStream.range(0, count).mapToObj(Integer::toString).toArray(String[]::new);
        try (Connection connection = connect()) {
            Session session = session(connection, Session.SESSION_TRANSACTED);
            send(session, destination, texts);
            session.commit();
        }
        return texts;
    }

    protected static void send(Session session, Destination destination, String... texts) throws JMSException {
        try (MessageProducer producer = session.createProducer(destination)) {
            for (String text : texts) {
                producer.send(session.createTextMessage(text));
            }
        }
    }

    /** Returns the next message, which must come. */
    protected static Message receive(MessageConsumer consumer) throws JMSException {
        Message message = consumer.receive(Await.PATIENCE_MS);
        assertNotNull(message, "no message arrived");
        return message;
    }

    /** Receives exactly these texts, in order, and returns their messages. */
    protected static List<Message> expect(MessageConsumer consumer, String... texts) throws JMSException {
        List<Message> messages = new ArrayList<>();
        for (String text : texts) {
            Message message = receive(consumer);
            assertEquals(text, text(message));
            messages.add(message);
        }
        return messages;
    }

    protected static void expectNothing(MessageConsumer consumer) throws JMSException {
        assertNull(consumer.receive(QUIET_MS));
    }

    /** Empties the queue from a new connection, checking that it held these texts and no more. */
    protected List<Message> expectOnly(Queue queue, String... texts) throws JMSException {
        try (Connection connection = connect()) {
            MessageConsumer consumer = session(connection, Session.AUTO_ACKNOWLEDGE).createConsumer(queue);
            List<Message> messages = expect(consumer, texts);
            expectNothing(consumer);
            return messages;
        }
    }

    /** Returns the texts waiting on a queue, without taking them. */
    protected List<String> browse(Queue queue) throws JMSException {
        try (Connection connection = connect()) {
            return browse(session(connection, Session.AUTO_ACKNOWLEDGE).createBrowser(queue));
        }
    }

    /** Sets a listener that collects what it is given, for {@link Await#next}. */
    protected static BlockingQueue<Message> listen(MessageConsumer consumer) throws JMSException {
        BlockingQueue<Message> messages = new LinkedBlockingQueue<>();
        consumer.setMessageListener(messages::add);
        return messages;
    }

    /** Returns the texts that a browser shows. */
    protected static List<String> browse(QueueBrowser browser) throws JMSException {
        List<String> texts = new ArrayList<>();
        for (Enumeration<?> messages = browser.getEnumeration(); messages.hasMoreElements(); ) {
            texts.add(text((Message) messages.nextElement()));
        }
        return texts;
    }

    protected static String text(Message message) throws JMSException {
        return assertInstanceOf(TextMessage.class, message).getText();
    }

    /** Checks JMSXDeliveryCount, and that JMSRedelivered agrees with it. */
    protected static void assertDeliveryCount(int expected, Message message) throws JMSException {
        assertEquals(expected, message.getIntProperty("JMSXDeliveryCount"), "JMSXDeliveryCount");
        assertEquals(expected > 1, message.getJMSRedelivered(), "JMSRedelivered");
    }
}
