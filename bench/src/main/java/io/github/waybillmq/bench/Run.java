package io.github.waybillmq.bench;

import static jakarta.jms.Session.AUTO_ACKNOWLEDGE;
import static jakarta.jms.Session.SESSION_TRANSACTED;

import io.github.waybillmq.bench.Load.Shape;
import jakarta.jms.BytesMessage;
import jakarta.jms.Connection;
import jakarta.jms.DeliveryMode;
import jakarta.jms.Destination;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import jakarta.jms.MessageConsumer;
import jakarta.jms.MessageProducer;
import jakarta.jms.Queue;
import jakarta.jms.Session;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletionService;
import java.util.concurrent.ExecutorCompletionService;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * The load program: one timed run of one load against one broker.
 *
 * <p>Each producer and consumer has a thread and a connection. Producers send until the time is up, and the clock
 * stops when the last message has been received and, in a transacted load, committed.
 */
final class Run {
    private static final String QUEUE = "BENCH";
    private static final int HEADER_BYTES = Integer.BYTES + Long.BYTES;
    /** Producers pause at this backlog, so that a run measures flow through a broker and not the filling of it. */
    private static final int BACKLOG_BYTES = 32 << 20;
    private static final int IDLE_MS = 20;
    private static final int DRAIN_SECONDS = 120;

    private final Broker broker;
    private final Load load;
    private final Duration duration;
    private final int offeredRate;
    private final List<Connection> connections = new ArrayList<>();
    private final List<Arrivals> arrivals = new ArrayList<>();
    private final AtomicInteger sent = new AtomicInteger();
    private final AtomicLong delivered = new AtomicLong();
    private final AtomicInteger producersLeft;
    private long start;
    private volatile long lastDelivery;

    /** What a run measured. The latencies are NaN unless a rate was offered. */
    record Result(double rate, double brokerMicros, double clientMicros, double residentMegabytes,
            double p50Millis, double p99Millis) {}

    /** An offered rate of 0 sends as fast as the broker allows. */
    Run(Broker broker, Load load, Duration duration, int offeredRate) {
        this.broker = broker;
        this.load = load;
        this.duration = duration;
        this.offeredRate = offeredRate;
        producersLeft = new AtomicInteger(load.producers);
    }

    /** Returns the queues that the load uses, for a broker that does not create them on demand. */
    static List<String> queues(Load load) {
        return Stream.concat(Stream.of(QUEUE), IntStream.range(0, load.producers).mapToObj(Run::replyQueue)).toList();
    }

    Result measure() throws Exception {
        List<Callable<Void>> workers = new ArrayList<>();
        for (int i = 0; i < load.consumers; i++) {
            workers.add(consumer(i));
        }
        for (int i = 0; i < load.producers; i++) {
            workers.add(producer(i));
        }

        long brokerCpu = cpuNanos(broker.process());
        long clientCpu = cpuNanos(ProcessHandle.current());
        start = System.nanoTime();
        runAll(workers);
        brokerCpu = cpuNanos(broker.process()) - brokerCpu;
        clientCpu = cpuNanos(ProcessHandle.current()) - clientCpu;

        for (Connection connection : connections) {
            connection.close();
        }
        int threadsPerCopy = arrivals.size() / load.copies();
        for (int i = 0; i < arrivals.size(); i += threadsPerCopy) {
            Arrivals.check(arrivals.subList(i, i + threadsPerCopy), sent.get());
        }
        double count = delivered.get();
        long[] latencies = Arrivals.sortedLatencies(arrivals);
        return new Result(count * 1e9 / (lastDelivery - start), brokerCpu / 1e3 / count, clientCpu / 1e3 / count,
                broker.residentMegabytes(), percentileMillis(latencies, 50), percentileMillis(latencies, 99));
    }

    private void runAll(List<Callable<Void>> workers) throws Exception {
        ExecutorService threads = Executors.newCachedThreadPool();
        try {
            CompletionService<Void> finished = new ExecutorCompletionService<>(threads);
            workers.forEach(finished::submit);
            for (int i = 0; i < workers.size(); i++) {
                Future<Void> worker = finished.poll(duration.toSeconds() + DRAIN_SECONDS, TimeUnit.SECONDS);
                if (worker == null) {
                    throw new IllegalStateException(
                            broker.target + " stalled, having delivered " + delivered + " of " + expected());
                }
                worker.get();
            }
        } finally {
            threads.shutdownNow();
        }
    }

    private Callable<Void> producer(int index) throws JMSException {
        Session session = newSession("producer" + index);
        MessageProducer producer = session.createProducer(
                load.shape == Shape.FAN_OUT ? session.createTopic(QUEUE) : session.createQueue(QUEUE));
        producer.setDeliveryMode(load.persistent ? DeliveryMode.PERSISTENT : DeliveryMode.NON_PERSISTENT);
        Queue replyTo = load.shape == Shape.REQUEST_REPLY ? session.createQueue(replyQueue(index)) : null;
        MessageConsumer replies = replyTo == null ? null : session.createConsumer(replyTo);
        Arrivals received = replyTo == null ? null : newArrivals();
        byte[] padding = new byte[load.bodyBytes - HEADER_BYTES];
        new Random(index).nextBytes(padding);

        return () -> {
            while (System.nanoTime() - start < duration.toNanos()) {
                awaitRoom();
                for (int i = 0; i < Math.max(1, load.transactionSize); i++) {
                    producer.send(nextMessage(session, padding, replyTo));
                }
                commitIfTransacted(session);
                if (replies != null) {
                    record(received, (BytesMessage) replies.receive());
                    countDelivered(1);
                }
            }
            producersLeft.decrementAndGet();
            return null;
        };
    }

    /** Waits until the next message is due. Latency counts from then, so a stall cannot hide by delaying sends. */
    private Message nextMessage(Session session, byte[] padding, Queue replyTo) throws JMSException {
        int number = sent.getAndIncrement();
        long due = offeredRate == 0 ? 0 : start + number * 1_000_000_000L / offeredRate;
        while (offeredRate > 0 && due - System.nanoTime() > 0) {
            LockSupport.parkNanos(due - System.nanoTime());
        }
        BytesMessage message = session.createBytesMessage();
        message.writeInt(number);
        message.writeLong(due);
        message.writeBytes(padding);
        message.setJMSReplyTo(replyTo);
        if (load.shape == Shape.SELECTORS) {
            message.setIntProperty("lane", number % load.consumers);
        }
        return message;
    }

    private void awaitRoom() throws InterruptedException {
        while ((expected() - delivered.get()) / load.copies() * load.bodyBytes > BACKLOG_BYTES) {
            Thread.sleep(1);
        }
    }

    private Callable<Void> consumer(int index) throws JMSException {
        Session session = newSession("consumer" + index);
        MessageConsumer consumer = switch (load.shape) {
            case QUEUE, REQUEST_REPLY -> session.createConsumer(session.createQueue(QUEUE));
            case SELECTORS -> session.createConsumer(session.createQueue(QUEUE), "lane = " + index);
            case FAN_OUT -> session.createDurableSubscriber(session.createTopic(QUEUE), "bench");
        };
        if (load.shape == Shape.REQUEST_REPLY) {
            return () -> answer(session, consumer);
        }
        Arrivals received = newArrivals();
        return () -> consume(session, consumer, received);
    }

    private Void consume(Session session, MessageConsumer consumer, Arrivals received) throws JMSException {
        int pending = 0;
        while (pending > 0 || !finished()) {
            Message message = consumer.receive(IDLE_MS);
            if (message != null) {
                record(received, (BytesMessage) message);
                pending++;
            }
            if (pending > 0 && (message == null || pending >= load.transactionSize)) {
                commitIfTransacted(session);
                countDelivered(pending);
                pending = 0;
            }
        }
        return null;
    }

    private Void answer(Session session, MessageConsumer requests) throws JMSException {
        // A producer for each reply queue: without one, IBM's client opens and closes the queue for every reply.
        Map<Destination, MessageProducer> producers = new HashMap<>();
        while (!finished()) {
            Message request = requests.receive(IDLE_MS);
            if (request == null) {
                continue;
            }
            Destination replyTo = request.getJMSReplyTo();
            if (!producers.containsKey(replyTo)) {
                producers.put(replyTo, session.createProducer(replyTo));
            }
            BytesMessage reply = session.createBytesMessage();
            byte[] body = new byte[load.bodyBytes];
            ((BytesMessage) request).readBytes(body);
            reply.writeBytes(body);
            producers.get(replyTo).send(reply);
        }
        return null;
    }

    private void record(Arrivals received, BytesMessage message) throws JMSException {
        if (message.getBodyLength() != load.bodyBytes) {
            throw new IllegalStateException("a message arrived with " + message.getBodyLength() + " bytes");
        }
        received.add(message.readInt());
        if (offeredRate > 0) {
            received.addLatency(System.nanoTime() - message.readLong());
        }
    }

    private void countDelivered(int count) {
        delivered.addAndGet(count);
        lastDelivery = System.nanoTime();
    }

    private boolean finished() {
        return producersLeft.get() == 0 && delivered.get() >= expected();
    }

    private long expected() {
        return (long) sent.get() * load.copies();
    }

    private void commitIfTransacted(Session session) throws JMSException {
        if (load.transactionSize > 0) {
            session.commit();
        }
    }

    private Session newSession(String clientId) throws JMSException {
        Connection connection = broker.factory.createConnection();
        connections.add(connection);
        connection.setClientID(clientId);
        connection.start();
        boolean transacted = load.transactionSize > 0;
        return connection.createSession(transacted, transacted ? SESSION_TRANSACTED : AUTO_ACKNOWLEDGE);
    }

    private Arrivals newArrivals() {
        Arrivals received = new Arrivals();
        arrivals.add(received);
        return received;
    }

    private static String replyQueue(int producer) {
        return QUEUE + ".REPLY" + producer;
    }

    private static long cpuNanos(ProcessHandle process) {
        return process.info().totalCpuDuration().orElseThrow().toNanos();
    }

    private static double percentileMillis(long[] sorted, int percent) {
        return sorted.length == 0 ? Double.NaN : sorted[(int) ((sorted.length - 1L) * percent / 100)] / 1e6;
    }
}
