package io.github.waybillmq.interop;

import static jakarta.jms.Session.AUTO_ACKNOWLEDGE;
import static jakarta.jms.Session.SESSION_TRANSACTED;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import jakarta.jms.Connection;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import jakarta.jms.MessageConsumer;
import jakarta.jms.MessageProducer;
import jakarta.jms.Queue;
import jakarta.jms.Session;
import jakarta.jms.Topic;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.Callable;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Clients that reconnect after a crash: ActiveMQ's with a failover: URL, IBM's with its reconnect option. */
class ReconnectTest extends EachClientTest {
    private static final int BREAKS = 2;
    private static final int STEPS_BETWEEN_BREAKS = 40;

    private Queue queue;
    private Connection connection;

    @BeforeEach
    void connectToOwnServer() throws Exception {
        useOwnServer();
        queue = newQueue("MAXDEPTH(1000000)");
        connection = connect(client().reconnectingFactory(port()));
    }

    /** Returns the port that the reconnecting client uses. */
    int port() throws Exception {
        return client().port(server);
    }

    /** Breaks the client's connection. */
    void interrupt() throws Exception {
        server.crashAndRestart();
    }

    @Test
    void listenerCarriesOn() throws Exception {
        BlockingQueue<Message> heard = listen(session(connection, AUTO_ACKNOWLEDGE).createConsumer(queue));
        interrupt();
        put(queue, "after");
        assertEquals("after", text(Await.next(heard)));
    }

    @Test
    void subscriberCarriesOn() throws Exception {
        Session session = session(connection, AUTO_ACKNOWLEDGE);
        Topic topic = session.createTopic("NEWS");
        BlockingQueue<Message> heard = listen(session.createConsumer(topic));
        interrupt();
        Session publisher = session();
        Await.until("the subscription is back", () -> {
            send(publisher, topic, "after");
            return heard.poll(QUIET_MS, TimeUnit.MILLISECONDS) != null;
        });
    }

    @Test
    void sendsAreNeitherLostNorDoubled() throws Exception {
        Session session = session(connection, AUTO_ACKNOWLEDGE);
        MessageProducer producer = session.createProducer(queue);
        List<String> confirmed = new ArrayList<>();
        Set<String> unknown = new HashSet<>();
        repeatThroughBreaks(() -> {
            String text = Integer.toString(confirmed.size() + unknown.size());
            try {
                producer.send(session.createTextMessage(text));
                confirmed.add(text);
            } catch (JMSException interrupted) {
                unknown.add(text);
            }
            return null;
        });

        assertTrue(unknown.size() <= BREAKS, "sends failed that no break interrupted: " + unknown.size());
        List<String> stored = browse(queue);
        unknown.forEach(stored::remove);
        assertEquals(confirmed, stored);
    }

    @Test
    void transactedMovesAreNeitherLostNorDoubled() throws Exception {
        Queue output = newQueue();
        String[] texts = fill(queue, 1000);
        Session session = session(connection, SESSION_TRANSACTED);
        MessageConsumer consumer = session.createConsumer(queue);
        MessageProducer producer = session.createProducer(output);
        Callable<Void> moveOne = () -> {
            try {
                Message message = consumer.receive(QUIET_MS);
                if (message != null) {
                    producer.send(session.createTextMessage(text(message)));
                }
                session.commit();
            } catch (JMSException interrupted) {
                session.rollback();
            }
            return null;
        };
        repeatThroughBreaks(moveOne);
        connection.close();

        List<String> stored = browse(output);
        assertFalse(stored.isEmpty());
        stored.addAll(browse(queue));
        stored.sort(Comparator.comparing(Integer::valueOf));
        assertEquals(List.of(texts), stored);
    }

    /** Repeats the step on another thread while the connection breaks, and for some time after the last break. */
    private void repeatThroughBreaks(Callable<Void> step) throws Exception {
        AtomicInteger steps = new AtomicInteger();
        AtomicBoolean enough = new AtomicBoolean();
        FutureTask<Void> work = new FutureTask<>(() -> {
            while (!enough.get()) {
                step.call();
                steps.incrementAndGet();
            }
            return null;
        });
        new Thread(work).start();
        try {
            for (int breaks = 0; breaks <= BREAKS; breaks++) {
                int goal = steps.get() + STEPS_BETWEEN_BREAKS;
                Await.until("the client makes progress", () -> steps.get() >= goal || work.isDone());
                if (breaks < BREAKS) {
                    interrupt();
                }
            }
        } finally {
            enough.set(true);
        }
        work.get();
    }
}
