package io.github.waybillmq.interop.activemq;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.github.waybillmq.interop.Await;
import jakarta.jms.Connection;
import jakarta.jms.JMSException;
import jakarta.jms.Queue;
import jakarta.jms.ResourceAllocationException;
import jakarta.jms.Session;
import jakarta.jms.TransactionRolledBackException;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.FutureTask;
import java.util.concurrent.LinkedBlockingQueue;
import org.apache.activemq.ActiveMQMessageProducer;
import org.apache.activemq.AsyncCallback;
import org.junit.jupiter.api.Test;

/** What each kind of send does, above all when its queue is full. */
class FlowControlTest extends ActiveMqTest {
    @Test
    void synchronousSendToAFullQueueFails() throws Exception {
        Queue queue = newQueue("MAXDEPTH(1)");
        put(queue, "fits");
        assertThrows(ResourceAllocationException.class, () -> put(queue, "does not"));
        expectOnly(queue, "fits");
    }

    @Test
    void transactedSendToAFullQueueFailsTheCommit() throws Exception {
        Queue queue = newQueue("MAXDEPTH(1)");
        Session session = session(Session.SESSION_TRANSACTED);
        send(session, queue, "1", "2");
        assertThrows(TransactionRolledBackException.class, session::commit);
        send(session, queue, "3");
        session.commit();
        expectOnly(queue, "3");
    }

    @Test
    void asynchronousSendsWaitWhileTheSameConnectionMakesRoom() throws Exception {
        Queue queue = newQueue("MAXDEPTH(3)");
        Session session = sessionWith("jms.useAsyncSend=true");
        send(session, queue, numbers(100));
        expect(session.createConsumer(queue), numbers(100));
    }

    @Test
    void producerWindowStopsTheSenderUntilThereIsRoom() throws Exception {
        Queue queue = newQueue("MAXDEPTH(3)");
        Session session = sessionWith("jms.useAsyncSend=true&jms.producerWindowSize=4096");
        FutureTask<Void> sending = new FutureTask<>(() -> {
            send(session, queue, numbers(100));
            return null;
        });
        new Thread(sending).start();
        Await.until("the queue is full", () -> server.depth(queue.getQueueName()) == 3);
        assertFalse(sending.isDone());
        expectOnly(queue, numbers(100));
        sending.get();
    }

    @Test
    void sendsWithCallbacksAreEachConfirmed() throws Exception {
        Queue queue = undefinedQueue();
        Session session = session();
        ActiveMQMessageProducer producer = (ActiveMQMessageProducer) session.createProducer(queue);
        BlockingQueue<Object> outcomes = new LinkedBlockingQueue<>();
        for (String text : numbers(200)) {
            producer.send(session.createTextMessage(text), new AsyncCallback() {
                @Override
                public void onSuccess() {
                    outcomes.add(text);
                }

                @Override
                public void onException(JMSException failure) {
                    outcomes.add(failure);
                }
            });
        }
        for (String text : numbers(200)) {
            assertEquals(text, Await.next(outcomes));
        }
        expectOnly(queue, numbers(200));
    }

    @Test
    void failedAsynchronousSendReachesTheExceptionListener() throws Exception {
        Connection connection = connectWith("jms.useAsyncSend=true");
        BlockingQueue<JMSException> failures = new LinkedBlockingQueue<>();
        connection.setExceptionListener(failures::add);
        send(session(connection, Session.AUTO_ACKNOWLEDGE), newQueue("PUT(DISABLED)"), "refused");
        assertTrue(Await.next(failures).getMessage().contains("2051"));
    }
}
