package io.github.waybillmq.interop;

import static jakarta.jms.Session.AUTO_ACKNOWLEDGE;
import static jakarta.jms.Session.SESSION_TRANSACTED;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.github.waybillmq.interop.CrashLedger.Unit;
import jakarta.jms.Connection;
import jakarta.jms.ConnectionFactory;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import jakarta.jms.MessageConsumer;
import jakarta.jms.MessageProducer;
import jakarta.jms.Session;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.SplittableRandom;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.activemq.ActiveMQConnectionFactory;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** kill -9 at random moments, under load from both clients. -Dcrash.rounds and -Dcrash.seed change the run. */
class CrashTest {
    private static final int ROUNDS = Integer.getInteger("crash.rounds", 5);
    private static final long SEED = Long.getLong("crash.seed", 1);
    private static final int MOST_STEPS_IN_A_ROUND = 1000;
    private static final int LARGEST_UNIT = 8;

    private final CrashLedger ledger = new CrashLedger();
    private final AtomicInteger ids = new AtomicInteger();
    private final AtomicInteger steps = new AtomicInteger();
    private final ExecutorService threads = Executors.newCachedThreadPool();
    private Waybill server;
    private String work;
    private String receipts;
    private volatile boolean killing;
    private volatile boolean killed;

    /** One unit of work, repeated until the server dies. */
    private interface Step {
        void run(Worker worker) throws JMSException;
    }

    @BeforeEach
    void startServer() throws Exception {
        server = new Waybill();
        work = server.defineQueue("MAXDEPTH(999999999)");
        receipts = server.defineQueue("MAXDEPTH(999999999)");
    }

    @AfterEach
    void stopServer() {
        threads.shutdownNow();
        server.close();
    }

    @Test
    @Timeout(value = 1, unit = TimeUnit.HOURS) // Each wait below has its own, much shorter, limit.
    void nothingConfirmedIsLostOrDoubled() throws Exception {
        SplittableRandom random = new SplittableRandom(SEED);
        for (int round = 0; round < ROUNDS; round++) {
            loadAndKill(random);
            server.start();
        }
        Client auditor = EachClientTest.clients().reduce((first, last) -> last).orElseThrow();
        try (Worker worker = new Worker(auditor, SESSION_TRANSACTED, random)) {
            worker.moveTheRest();
            System.out.println(ROUNDS + " crashes, seed " + SEED + ": " + ledger.audit(worker.takeReceipts()));
        }
    }

    private void loadAndKill(SplittableRandom random) throws Exception {
        killing = false;
        killed = false;
        steps.set(0);
        List<Future<?>> workers = new ArrayList<>();
        for (Client client : EachClientTest.clients().toList()) {
            workers.add(repeat(client, AUTO_ACKNOWLEDGE, Worker::sendOne, random.split()));
            for (Step step : List.<Step>of(Worker::sendSome, Worker::moveSome, Worker::moveSome)) {
                workers.add(repeat(client, SESSION_TRANSACTED, step, random.split()));
            }
        }
        // Counting steps, not time, gives a slow machine as much to lose as a fast one.
        int goal = random.nextInt(MOST_STEPS_IN_A_ROUND);
        Await.until("the workers make progress",
                () -> steps.get() >= goal || workers.stream().anyMatch(Future::isDone));
        killing = true;
        server.kill();
        killed = true;
        for (Future<?> worker : workers) {
            worker.get(Await.PATIENCE_MS, TimeUnit.MILLISECONDS);
        }
    }

    private Future<?> repeat(Client client, int mode, Step step, SplittableRandom random) {
        return threads.submit(() -> {
            try (Worker worker = new Worker(client, mode, random)) {
                while (!killed) {
                    step.run(worker);
                    steps.incrementAndGet();
                }
            } catch (JMSException e) {
                if (!killing) {
                    throw e;
                }
            }
            return null;
        });
    }

    /** Returns the body that belongs to an id: mostly short, now and then many disk blocks long. */
    private static String body(String id) {
        Random random = new Random(id.hashCode());
        return id + " " + id.repeat(random.nextInt(random.nextInt(50) == 0 ? 10_000 : 100));
    }

    /** A connection with one session. */
    private final class Worker implements AutoCloseable {
        private final Client client;
        private final SplittableRandom random;
        private final Connection connection;
        private final Session session;
        private final MessageProducer workProducer;
        private final MessageProducer receiptProducer;
        private MessageConsumer consumer;

        Worker(Client client, int mode, SplittableRandom random) throws JMSException {
            this.client = client;
            this.random = random;
            ConnectionFactory factory = client.factory(server);
            if (factory instanceof ActiveMQConnectionFactory activeMq) {
                // By default a rollback pauses the consumer for longer than a round, and the seventh dead-letters.
                activeMq.getRedeliveryPolicy().setInitialRedeliveryDelay(0);
                activeMq.getRedeliveryPolicy().setRedeliveryDelay(0);
                activeMq.getRedeliveryPolicy().setMaximumRedeliveries(-1);
            }
            connection = factory.createConnection();
            connection.start();
            session = JmsTest.session(connection, mode);
            workProducer = session.createProducer(client.queue(work));
            receiptProducer = session.createProducer(client.queue(receipts));
        }

        void sendOne() throws JMSException {
            Unit unit = new Unit();
            ledger.committing(unit);
            send(unit);
            ledger.sendsConfirmed(unit);
        }

        void sendSome() throws JMSException {
            Unit unit = new Unit();
            for (int left = random.nextInt(LARGEST_UNIT); left >= 0; left--) {
                send(unit);
            }
            if (commitOrRollBack(unit)) {
                ledger.sendsConfirmed(unit);
            }
        }

        void moveSome() throws JMSException {
            Unit unit = new Unit();
            move(unit, 1 + random.nextInt(LARGEST_UNIT));
            if (commitOrRollBack(unit)) {
                ledger.receivesConfirmed(unit);
            }
        }

        void moveTheRest() throws Exception {
            for (int left = server.depth(work); left > 0; ) {
                Unit unit = new Unit();
                int batch = Math.min(left, 1000);
                for (int i = 0; i < batch; i++) {
                    sendReceipt(unit, JmsTest.receive(consumer()));
                }
                session.commit();
                ledger.receivesConfirmed(unit);
                left -= batch;
            }
            JmsTest.expectNothing(consumer());
        }

        List<String> takeReceipts() throws Exception {
            int depth = server.depth(receipts);
            Session reading = JmsTest.session(connection, AUTO_ACKNOWLEDGE);
            MessageConsumer reader = reading.createConsumer(client.queue(receipts));
            List<String> texts = new ArrayList<>();
            while (texts.size() < depth) {
                texts.add(JmsTest.text(JmsTest.receive(reader)));
            }
            JmsTest.expectNothing(reader);
            return texts;
        }

        private void send(Unit unit) throws JMSException {
            String id = client + "-" + ids.incrementAndGet();
            ledger.sending(unit, id);
            workProducer.send(session.createTextMessage(body(id)));
        }

        private void move(Unit unit, int most) throws JMSException {
            for (int i = 0; i < most; i++) {
                Message message = consumer().receive(20);
                if (message == null) {
                    return;
                }
                sendReceipt(unit, message);
            }
        }

        private void sendReceipt(Unit unit, Message message) throws JMSException {
            String text = JmsTest.text(message);
            String id = text.split(" ")[0];
            assertTrue(body(id).equals(text), id + " has a damaged body");
            ledger.received(unit, id, message.getJMSRedelivered());
            receiptProducer.send(session.createTextMessage(id));
        }

        private boolean commitOrRollBack(Unit unit) throws JMSException {
            if (random.nextInt(8) == 0) {
                session.rollback();
                return false;
            }
            ledger.committing(unit);
            session.commit();
            return true;
        }

        /** Opened on first use, because a sender's consumer would hold prefetched messages for ever. */
        private MessageConsumer consumer() throws JMSException {
            if (consumer == null) {
                consumer = session.createConsumer(client.queue(work));
            }
            return consumer;
        }

        @Override
        public void close() throws JMSException {
            connection.close();
        }
    }
}
