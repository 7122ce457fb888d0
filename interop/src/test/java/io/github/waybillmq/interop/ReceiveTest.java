package io.github.waybillmq.interop;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertNull;
import static org.junit.jupiter.api.Assertions.assertTrue;

import jakarta.jms.Connection;
import jakarta.jms.Message;
import jakarta.jms.MessageConsumer;
import jakarta.jms.Queue;
import jakarta.jms.QueueBrowser;
import jakarta.jms.Session;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.FutureTask;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;

/** The ways of taking messages from a queue, and of looking at them. */
class ReceiveTest extends EachClientTest {
    @Test
    void receiveWaitsForAMessage() throws Exception {
        Queue queue = newQueue();
        FutureTask<Message> waiting = receiveInBackground(session().createConsumer(queue));
        put(queue, "late");
        assertEquals("late", text(waiting.get()));
    }

    @Test
    void timedReceiveOnAnEmptyQueueWaitsAndReturnsNull() throws Exception {
        Queue queue = newQueue();
        MessageConsumer consumer = session().createConsumer(queue);
        long start = System.nanoTime();
        assertNull(consumer.receive(600));
        assertTrue(TimeUnit.NANOSECONDS.toMillis(System.nanoTime() - start) >= 500, "returned early");
        put(queue, "afterwards");
        expect(consumer, "afterwards");
    }

    @Test
    void receiveNoWait() throws Exception {
        Queue queue = newQueue();
        MessageConsumer consumer = session().createConsumer(queue);
        assertNull(consumer.receiveNoWait());
        put(queue, "one");
        // A client that prefetches looks only in its own buffer, so the message may take a moment.
        Await.until("the message is there", () -> consumer.receiveNoWait() != null);
        expectNothing(consumer);
    }

    @Test
    void closingAConsumerEndsItsReceive() throws Exception {
        MessageConsumer consumer = session().createConsumer(newQueue());
        FutureTask<Message> waiting = receiveInBackground(consumer);
        consumer.close();
        assertNull(waiting.get());
    }

    @Test
    void listenerGetsWaitingAndLaterMessagesInOrder() throws Exception {
        Queue queue = newQueue();
        put(queue, "1", "2");
        BlockingQueue<Message> heard = listen(session().createConsumer(queue));
        put(queue, "3", "4");
        for (String expected : List.of("1", "2", "3", "4")) {
            assertEquals(expected, text(Await.next(heard)));
        }
    }

    @Test
    void stoppedConnectionDeliversNothingUntilStarted() throws Exception {
        Queue queue = newQueue();
        Connection connection = connect();
        BlockingQueue<Message> heard = listen(session(connection, Session.AUTO_ACKNOWLEDGE).createConsumer(queue));
        connection.stop();
        put(queue, "held");
        assertNull(heard.poll(QUIET_MS, TimeUnit.MILLISECONDS));
        connection.start();
        assertDeliveryCount(1, Await.next(heard));
    }

    @Test
    void orderHoldsBeyondThePrefetch() throws Exception {
        Queue queue = newQueue();
        String[] texts = fill(queue, 2500);
        expectOnly(queue, texts);
    }

    @Test
    void competingListenersOnOneConnectionGetEachMessageOnce() throws Exception {
        Queue queue = newQueue();
        Connection connection = connect();
        BlockingQueue<Message> heard = new LinkedBlockingQueue<>();
        // More sessions than IBM's client puts on one socket.
        for (int i = 0; i < 12; i++) {
            session(connection, Session.AUTO_ACKNOWLEDGE).createConsumer(queue).setMessageListener(heard::add);
        }
        List<String> missing = new ArrayList<>(List.of(fill(queue, 200)));
        while (!missing.isEmpty()) {
            String text = text(Await.next(heard));
            assertTrue(missing.remove(text), text + " came twice");
        }
        connection.close();
        assertEquals(List.of(), List.copyOf(heard));
        expectOnly(queue);
    }

    @Test
    void browserShowsEverythingAndTakesNothing() throws Exception {
        Queue queue = newQueue();
        String[] texts = fill(queue, 700);
        try (QueueBrowser browser = session().createBrowser(queue)) {
            assertEquals(List.of(texts), browse(browser));
        }
        for (Message message : expectOnly(queue, texts)) {
            assertDeliveryCount(1, message);
        }
    }

    @Test
    void browserDoesNotShowWhatItsSessionHasJustReceived() throws Exception {
        Queue queue = newQueue();
        Session session = session();
        MessageConsumer consumer = session.createConsumer(queue);
        for (int i = 0; i < 20; i++) {
            send(session, queue, "gone");
            expect(consumer, "gone");
            try (QueueBrowser browser = session.createBrowser(queue)) {
                assertEquals(List.of(), browse(browser));
            }
        }
    }

    @Test
    void browserOfAnEmptyQueueEnds() throws Exception {
        assertFalse(session().createBrowser(newQueue()).getEnumeration().hasMoreElements());
    }

    private static FutureTask<Message> receiveInBackground(MessageConsumer consumer) throws Exception {
        FutureTask<Message> waiting = new FutureTask<>(consumer::receive);
        Thread thread = new Thread(waiting);
        thread.start();
        Await.until("receive blocks", () -> thread.getState() == Thread.State.WAITING
                || thread.getState() == Thread.State.TIMED_WAITING);
        return waiting;
    }
}
