package io.github.waybillmq.interop;

import static jakarta.jms.Session.AUTO_ACKNOWLEDGE;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.github.waybillmq.interop.CrashLedger.Unit;
import jakarta.jms.Connection;
import jakarta.jms.ConnectionFactory;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import jakarta.jms.MessageConsumer;
import jakarta.jms.MessageProducer;
import jakarta.jms.Session;
import jakarta.jms.TransactionRolledBackException;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.SplittableRandom;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.activemq.ActiveMQConnectionFactory;

/** A connection with one session, which sends and moves messages and tells a ledger what it hears. */
final class Worker implements AutoCloseable {
    /** One unit of work, to be repeated. */
    interface Step {
        void run(Worker worker) throws JMSException;
    }

    /** Messages are sent to the entrance, which leads to the work queue, where they are exchanged for receipts. */
    record Job(CrashLedger ledger, String entrance, String work, String receipts) {}

    private static final int LARGEST_UNIT = 8;
    private static final AtomicInteger IDS = new AtomicInteger();

    private final Job job;
    private final CrashLedger ledger;
    private final Client client;
    private final SplittableRandom random;
    private final Connection connection;
    private final Session session;
    private final MessageProducer workProducer;
    private final MessageProducer receiptProducer;
    private MessageConsumer consumer;

    Worker(Job job, Client client, ConnectionFactory factory, int mode, SplittableRandom random) throws JMSException {
        this.job = job;
        this.ledger = job.ledger();
        this.client = client;
        this.random = random;
        if (factory instanceof ActiveMQConnectionFactory activeMq) {
            // By default a rollback pauses the consumer for longer than a round, and the seventh dead-letters.
            activeMq.getRedeliveryPolicy().setInitialRedeliveryDelay(0);
            activeMq.getRedeliveryPolicy().setRedeliveryDelay(0);
            activeMq.getRedeliveryPolicy().setMaximumRedeliveries(-1);
        }
        connection = factory.createConnection();
        connection.start();
        session = JmsTest.session(connection, mode);
        workProducer = session.createProducer(client.queue(job.entrance()));
        receiptProducer = session.createProducer(client.queue(job.receipts()));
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

    void moveTheRest(Waybill server) throws Exception {
        for (int left = server.depth(job.work()); left > 0; ) {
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

    List<String> takeReceipts(Waybill server) throws Exception {
        int depth = server.depth(job.receipts());
        Session reading = JmsTest.session(connection, AUTO_ACKNOWLEDGE);
        MessageConsumer reader = reading.createConsumer(client.queue(job.receipts()));
        List<String> texts = new ArrayList<>();
        while (texts.size() < depth) {
            texts.add(JmsTest.text(JmsTest.receive(reader)));
        }
        JmsTest.expectNothing(reader);
        return texts;
    }

    /** Returns the body that belongs to an id: mostly short, now and then many disk blocks long. */
    private static String body(String id) {
        Random random = new Random(id.hashCode());
        return id + " " + id.repeat(random.nextInt(random.nextInt(50) == 0 ? 10_000 : 100));
    }

    private void send(Unit unit) throws JMSException {
        String id = client + "-" + job.entrance() + "-" + IDS.incrementAndGet();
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
        try {
            session.commit();
        } catch (TransactionRolledBackException e) {
            // ActiveMQ's client also says this of a commit whose answer was lost, and then adds that it is in doubt.
            if (!e.getMessage().contains("in doubt")) {
                ledger.rolledBack(unit);
            }
            throw e;
        }
        return true;
    }

    /** Drops what is left of a unit of work that failed. */
    void abandon() throws JMSException {
        if (session.getTransacted()) {
            session.rollback();
        }
    }

    /** Opened on first use, because a sender's consumer would hold prefetched messages for ever. */
    private MessageConsumer consumer() throws JMSException {
        if (consumer == null) {
            consumer = session.createConsumer(client.queue(job.work()));
        }
        return consumer;
    }

    @Override
    public void close() throws JMSException {
        connection.close();
    }
}
