package io.github.waybillmq.interop.ibm;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNull;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.ibm.mq.jakarta.jms.MQConnectionFactory;
import com.ibm.msg.client.jakarta.wmq.WMQConstants;
import io.github.waybillmq.interop.Await;
import io.github.waybillmq.interop.Client;
import io.github.waybillmq.interop.Waybill;
import jakarta.jms.Connection;
import jakarta.jms.DeliveryMode;
import jakarta.jms.Destination;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import jakarta.jms.MessageConsumer;
import jakarta.jms.MessageProducer;
import jakarta.jms.Queue;
import jakarta.jms.ServerSession;
import jakarta.jms.Session;
import jakarta.jms.Topic;
import java.lang.management.ManagementFactory;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** Asynchronous puts, read-ahead, poison messages, heartbeats and shared conversations. */
class DeliveryOptionsTest extends IbmTest {
    private Queue withOptions(Queue queue, String options) throws JMSException {
        return client().queue("queue:///" + baseName(queue) + "?" + options);
    }

    @Test
    void asynchronousPutsArriveInOrderUnderTheirOwnIds() throws Exception {
        Queue queue = newQueue();
        Session session = session(Session.SESSION_TRANSACTED);
        MessageProducer producer = session.createProducer(withOptions(queue, "putAsyncAllowed=1"));
        String[] ids = new String[600];
        for (int i = 0; i < ids.length; i++) {
            Message message = session.createTextMessage("" + i);
            producer.send(message);
            ids[i] = message.getJMSMessageID();
        }
        session.commit();
        assertEquals(ids.length, Arrays.stream(ids).distinct().count());
        MessageConsumer consumer = session.createConsumer(queue);
        for (String id : ids) {
            assertEquals(id, receive(consumer).getJMSMessageID());
        }
    }

    @Test
    void failedAsynchronousPutFailsTheCommit() throws Exception {
        Queue queue = newQueue("MAXDEPTH(1)");
        Session session = session(Session.SESSION_TRANSACTED);
        send(session, withOptions(queue, "putAsyncAllowed=1"), "a", "b");
        assertThrows(JMSException.class, session::commit);
        expectOnly(queue);
    }

    /** Sends numbered messages, non-persistent except for some, and returns their texts. */
    private String[] fillMixed(Destination queue, int count, IntPredicate persistent) throws JMSException {
        Session session = session();
        MessageProducer producer = session.createProducer(queue);
        for (int i = 0; i < count; i++) {
            producer.setDeliveryMode(persistent.test(i) ? DeliveryMode.PERSISTENT : DeliveryMode.NON_PERSISTENT);
            producer.send(session.createTextMessage("" + i));
        }
        return IntStream.range(0, count).mapToObj(Integer::toString).toArray(String[]::new);
    }

    private Topic readAheadTopic() throws JMSException {
        return session().createTopic("topic://" + Waybill.uniqueName("NEWS") + "?readAheadAllowed=1");
    }

    @Test
    void readAheadKeepsTheOrderOfMixedMessages() throws Exception {
        Topic topic = readAheadTopic();
        MessageConsumer consumer = session().createConsumer(topic);
        expect(consumer, fillMixed(topic, 600, i -> i % 250 > 247));
        expectNothing(consumer);
        FutureTask<Message> untimed = new FutureTask<>(consumer::receive);
        new Thread(untimed).start();
        put(topic, "persistent");
        assertEquals("persistent", text(untimed.get(Await.PATIENCE_MS, TimeUnit.MILLISECONDS)));
        expect(consumer, fillMixed(topic, 3, i -> false));
    }

    @Test
    void readAheadFeedsAListener() throws Exception {
        Topic topic = readAheadTopic();
        MessageConsumer consumer = session().createConsumer(topic);
        String[] texts = fillMixed(topic, 600, i -> i % 250 > 247);
        BlockingQueue<Message> messages = listen(consumer);
        for (String text : texts) {
            assertEquals(text, text(Await.next(messages)));
        }
    }

    @Test
    void closingEarlyWithReadAheadLosesNothingFromAQueue() throws Exception {
        Queue queue = newQueue("DEFREADA(YES)");
        fillMixed(queue, 5, i -> false);
        for (Queue asked : List.of(queue, withOptions(queue, "readAheadAllowed=1"))) {
            MessageConsumer consumer = session().createConsumer(asked);
            expect(consumer, asked == queue ? "0" : "1");
            consumer.close();
        }
        assertDeliveryCount(1, expectOnly(queue, "2", "3", "4").get(0));
    }

    @Test
    void closingEarlyWithReadAheadLosesNothingFromADurableSubscription() throws Exception {
        Topic topic = readAheadTopic();
        Session session = session(connectAs(Waybill.uniqueName("READER")), Session.AUTO_ACKNOWLEDGE);
        session.createDurableConsumer(topic, "news").close();
        String[] texts = fillMixed(topic, 20, i -> false);
        for (int i = 0; i < 10; i += 2) {
            MessageConsumer consumer = session.createDurableConsumer(topic, "news");
            expect(consumer, texts[i], texts[i + 1]);
            consumer.close();
        }
        BlockingQueue<Message> messages = listen(session.createDurableConsumer(topic, "news"));
        for (int i = 10; i < texts.length; i++) {
            assertEquals(texts[i], text(Await.next(messages)));
        }
    }

    @Test
    void poisonMessageMovesToTheBackoutQueue() throws Exception {
        Queue backouts = newQueue();
        Queue queue = newQueue("BOTHRESH(2) BOQNAME(" + baseName(backouts) + ")");
        put(queue, "poison", "good");
        Session session = session(Session.SESSION_TRANSACTED);
        MessageConsumer consumer = session.createConsumer(queue);
        for (int count = 1; count <= 2; count++) {
            assertDeliveryCount(count, expect(consumer, "poison").get(0));
            session.rollback();
        }
        expect(consumer, "good");
        session.commit();
        expectOnly(backouts, "poison");
    }

    @Test
    void poisonMessageWithNoBackoutQueueIsDeadLettered() throws Exception {
        useOwnServer();
        String deadLetters = server.defineQueue();
        server.mqsc("ALTER QMGR DEADQ(" + deadLetters + ")");
        Queue queue = newQueue("BOTHRESH(1)");
        put(queue, "poison");
        session().createConsumer(queue).setMessageListener(message -> {
            throw new IllegalArgumentException("the listener cannot handle this message");
        });
        Await.until("the message has moved", () -> server.depth(deadLetters) == 1 && server.depth(baseName(queue)) == 0);
    }

    private MQConnectionFactory factoryOnChannel(String attributes) throws Exception {
        MQConnectionFactory factory = Client.ibmFactory(server);
        factory.setChannel(Waybill.uniqueName("CHANNEL"));
        server.mqsc("DEFINE CHANNEL(" + factory.getChannel() + ") CHLTYPE(SVRCONN) " + attributes);
        return factory;
    }

    @Test
    void heartbeatsKeepAnIdleConnection() throws Exception {
        Queue queue = newQueue();
        Connection connection = connect(factoryOnChannel("HBINT(1)"));
        BlockingQueue<JMSException> failures = new LinkedBlockingQueue<>();
        connection.setExceptionListener(failures::add);
        MessageConsumer consumer = session(connection, Session.AUTO_ACKNOWLEDGE).createConsumer(queue);
        assertNull(consumer.receive(6_000));
        put(queue, "a");
        expect(consumer, "a");
        assertNull(failures.poll());
    }

    @Test
    void sessionsSpreadOverSocketsAsTheChannelAllows() throws Exception {
        Queue queue = newQueue();
        Connection connection = connect(factoryOnChannel("SHARECNV(2)"));
        String[] texts = {"a", "b", "c", "d", "e"};
        for (String text : texts) {
            send(session(connection, Session.AUTO_ACKNOWLEDGE), queue, text);
        }
        expectOnly(queue, texts);
    }

    @Test
    void listenersOfOneSessionAcknowledgeOneMessageAtATime() throws Exception {
        Queue first = newQueue();
        Queue second = newQueue();
        put(first, "a");
        put(second, "b");
        Connection connection = closeLater(client().factory(server).createConnection());
        Session session = session(connection, Session.CLIENT_ACKNOWLEDGE);
        BlockingQueue<Message> messages = new LinkedBlockingQueue<>();
        for (Queue queue : new Queue[] {first, second}) {
            session.createConsumer(queue).setMessageListener(message -> {
                if (messages.isEmpty()) {
                    acknowledge(message);
                }
                messages.add(message);
            });
        }
        connection.start();
        Await.until("both listeners have run", () -> messages.size() == 2);
        connection.close();
        assertEquals(1, browse(first).size() + browse(second).size());
    }

    @Test
    void connectionConsumerDispatchesEachMessageUntilItIsCommitted() throws Exception {
        Queue queue = newQueue();
        put(queue, "a", "b");
        Connection connection = connect();
        Session worker = session(connection, Session.SESSION_TRANSACTED);
        BlockingQueue<Message> messages = listen(worker);
        BlockingQueue<Session> loaded = new LinkedBlockingQueue<>();
        ServerSession serverSession = new ServerSession() {
            @Override
            public Session getSession() {
                return worker;
            }

            @Override
            public void start() {
                worker.run();
                loaded.add(worker);
            }
        };
        connection.createConnectionConsumer(queue, null, () -> serverSession, 1);
        for (int count = 1; count <= 2; count++) {
            for (String text : new String[] {"a", "b"}) {
                Await.next(loaded);
                Message message = Await.next(messages);
                assertEquals(text, text(message));
                assertDeliveryCount(count, message);
            }
            worker.rollback();
        }
    }

    private static BlockingQueue<Message> listen(Session session) throws JMSException {
        BlockingQueue<Message> messages = new LinkedBlockingQueue<>();
        session.setMessageListener(messages::add);
        return messages;
    }

    @Test
    void messageTooLongForTheChannelIsReportedAndKept() throws Exception {
        Queue queue = newQueue();
        String tooLong = "x".repeat(50_000);
        put(queue, tooLong, "short");
        Connection connection = connect(factoryOnChannel("MAXMSGL(40000)"));
        assertThrows(JMSException.class, () -> receive(session(connection, Session.AUTO_ACKNOWLEDGE).createConsumer(queue)));
        BlockingQueue<Message> messages = listen(session(connection, Session.AUTO_ACKNOWLEDGE).createConsumer(queue));
        Await.until("the log names the cause", () -> server.log().contains("the channel's MAXMSGL is 40000"));
        expect(session().createConsumer(queue), tooLong);
        assertEquals("short", text(Await.next(messages)));
    }

    @Test
    void listenerCarriesOnWhenGetsAreAllowedAgain() throws Exception {
        Queue queue = newQueue("GET(DISABLED)");
        put(queue, "a");
        BlockingQueue<Message> messages = listen(session().createConsumer(queue));
        Await.until("the log names the cause", () -> server.log().contains(baseName(queue) + " has GET(DISABLED)"));
        server.mqsc("ALTER QLOCAL(" + baseName(queue) + ") GET(ENABLED)");
        assertEquals("a", text(Await.next(messages)));
    }

    @Test
    void asynchronousPutsWorkWithoutAFixedDestinationAndWithADelay() throws Exception {
        Queue queue = newQueue();
        Queue asynchronous = withOptions(queue, "putAsyncAllowed=1&persistence=1");
        Session session = session();
        MessageProducer producer = session.createProducer(null);
        producer.send(asynchronous, session.createTextMessage("a"));
        producer.setDeliveryDelay(100);
        producer.send(asynchronous, session.createTextMessage("b"));
        expect(session.createConsumer(queue), "a", "b");
    }

    @Test
    void clientThatPrefersCompressionGoesWithout() throws Exception {
        Queue queue = newQueue();
        MQConnectionFactory factory = Client.ibmFactory(server);
        factory.setMsgCompList(List.of(WMQConstants.WMQ_COMPMSG_ZLIBFAST, WMQConstants.WMQ_COMPMSG_NONE));
        factory.setHdrCompList(List.of(WMQConstants.WMQ_COMPHDR_SYSTEM, WMQConstants.WMQ_COMPHDR_NONE));
        send(session(connect(factory), Session.AUTO_ACKNOWLEDGE), queue, "a");
        expectOnly(queue, "a");
    }

    /** Timeouts, stops and the second try for a long message all race with messages on their way. */
    @Test
    void impatientCompetingConsumersGetEachMessageOnce() throws Exception {
        Queue queue = newQueue();
        int count = 500;
        BlockingQueue<Message> messages = new LinkedBlockingQueue<>();
        Connection listening = connect();
        session(listening, Session.AUTO_ACKNOWLEDGE).createConsumer(queue).setMessageListener(messages::add);
        Session polling = session();
        Callable<Void> poll = () -> {
            while (messages.size() < count) {
                try (MessageConsumer consumer = polling.createConsumer(queue)) {
                    Optional.ofNullable(consumer.receive(1)).ifPresent(messages::add);
                }
            }
            return null;
        };
        FutureTask<Void> poller = new FutureTask<>(poll);
        new Thread(poller).start();
        Session sending = session();
        for (int i = 0; i < count; i++) {
            send(sending, queue, i + " ".repeat(i % 3 * 3_000));
            listening.stop();
            listening.start();
        }
        poller.get(Await.PATIENCE_MS, TimeUnit.MILLISECONDS);
        Set<String> texts = new HashSet<>();
        for (Message message : messages) {
            assertDeliveryCount(1, message);
            texts.add(text(message));
        }
        assertEquals(count, texts.size());
        expectOnly(queue);
    }

    @Test
    void interruptedReceiveLosesNoMessage() throws Exception {
        Queue queue = newQueue();
        Session session = ownSession();
        MessageConsumer consumer = session.createConsumer(queue);
        interruptAReceive(consumer);
        put(queue, "a");
        send(session, newQueue(), "other work");
        session.commit();
        assertDeliveryCount(1, expectOnly(queue, "a").get(0));

        put(queue, "b");
        expect(consumer, "b");
        interruptAReceive(consumer);
        put(queue, "c");
        expect(consumer, "c");
        interruptAReceive(consumer);
        put(queue, "d");
        consumer.close();
        session.commit();
        expectOnly(queue, "d");
    }

    @Test
    void receiveOnAThreadThatIsAlreadyInterruptedLosesNoMessage() throws Exception {
        Queue queue = newQueue();
        put(queue, "a");
        Session session = ownSession();
        MessageConsumer consumer = session.createConsumer(queue);
        FutureTask<Message> receiving = new FutureTask<>(() -> {
            Thread.currentThread().interrupt();
            return consumer.receive();
        });
        new Thread(receiving).start();
        assertThrows(ExecutionException.class, receiving::get);
        session.commit();
        consumer.close();
        assertDeliveryCount(1, expectOnly(queue, "a").get(0));
    }

    @Test
    void aSlowConsumerIsNotSentMessagesCutShort() throws Exception {
        Queue queue = newQueue();
        String[] texts = fill(queue, 30);
        Session session = session(connect(factoryOnChannel("MAXMSGL(104857600)")), Session.SESSION_TRANSACTED);
        MessageConsumer consumer = session.createConsumer(queue);
        var threads = (com.sun.management.ThreadMXBean) ManagementFactory.getThreadMXBean();
        long before = threads.getCurrentThreadAllocatedBytes();
        for (String text : texts) {
            expect(consumer, text);
            Thread.sleep(30); // the pace at which each receive is checked
        }
        long allocated = threads.getCurrentThreadAllocatedBytes() - before;
        assertTrue(allocated < 30 << 20, "the client's buffer has grown: it allocated " + allocated);
    }

    @Test
    void longWaitEndsWithTheWholeMessage() throws Exception {
        Queue queue = newQueue();
        Session session = ownSession();
        MessageConsumer consumer = session.createConsumer(queue);
        for (String text : List.of("short", "long".repeat(5000), "")) {
            FutureTask<Message> receiving = new FutureTask<>(() -> receive(consumer));
            startWaiting(receiving);
            put(queue, text);
            assertEquals(text, text(receiving.get()));
            assertDeliveryCount(1, receiving.get());
        }
        session.commit();
        expectOnly(queue);
    }

    /** The client takes an interruption for a broken connection, so no other test may share the socket. */
    private Session ownSession() throws Exception {
        return session(connect(factoryOnChannel("")), Session.SESSION_TRANSACTED);
    }

    private static void interruptAReceive(MessageConsumer consumer) throws Exception {
        FutureTask<Message> receiving = new FutureTask<>(consumer::receive);
        startWaiting(receiving).interrupt();
        assertThrows(ExecutionException.class, receiving::get);
    }

    /** Returns once the receive has waited for longer than the queue manager trusts it to be there. */
    private static Thread startWaiting(FutureTask<Message> receiving) throws Exception {
        Thread receiver = new Thread(receiving);
        receiver.start();
        Await.until("the receive waits", () -> Set.of(Thread.State.WAITING, Thread.State.TIMED_WAITING).contains(receiver.getState()));
        receiver.join(QUIET_MS);
        return receiver;
    }

    @Test
    void listenersThatCloseThemselvesAllRun() throws Exception {
        Connection connection = closeLater(client().factory(server).createConnection());
        Session session = session(connection, Session.AUTO_ACKNOWLEDGE);
        BlockingQueue<FutureTask<Void>> closes = new LinkedBlockingQueue<>();
        for (Queue queue : List.of(newQueue(), newQueue())) {
            put(queue, "a");
            MessageConsumer consumer = session.createConsumer(queue);
            FutureTask<Void> close = new FutureTask<>(() -> {
                consumer.close();
                return null;
            });
            consumer.setMessageListener(message -> {
                close.run();
                closes.add(close);
            });
        }
        connection.start();
        Await.next(closes).get();
        Await.next(closes).get();
    }

    private static void acknowledge(Message message) {
        try {
            message.acknowledge();
        } catch (JMSException e) {
            throw new IllegalStateException(e);
        }
    }
}
