package io.github.waybillmq.bench;

import io.github.waybillmq.bench.Load.Shape;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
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

/**
 * The load program: one timed run of one load against one broker.
 *
 * <p>Each producer and consumer has a thread and a connection. Producers send until the time is up, and the clock
 * stops when the last message has been received and, in a transacted load, committed.
 */
final class Run {
    /** Producers pause at this backlog, so that a run measures flow through a broker and not the filling of it. */
    private static final int BACKLOG_BYTES = 32 << 20;
    private static final int IDLE_MS = 20;
    private static final int STALL_SECONDS = 10;

    private final Broker broker;
    private final Link.Opener opener;
    private final Load load;
    private final Duration duration;
    private final int offeredRate;
    private final List<Link> links = new ArrayList<>();
    private final List<Arrivals> arrivals = new ArrayList<>();
    private final AtomicInteger sent = new AtomicInteger();
    private final AtomicLong delivered = new AtomicLong();
    private final AtomicInteger producersLeft;
    private long start;
    private volatile long lastDelivery;

    /** An offered rate of 0 sends as fast as the broker allows. */
    Run(Broker broker, Link.Opener opener, Load load, Duration duration, int offeredRate) {
        this.broker = broker;
        this.opener = opener;
        this.load = load;
        this.duration = duration;
        this.offeredRate = offeredRate;
        producersLeft = new AtomicInteger(load.producers);
    }

    Result measure() throws Exception {
        List<Callable<Void>> workers = new ArrayList<>();
        for (int i = 0; i < load.consumers; i++) {
            workers.add(consumer(i));
        }
        for (int i = 0; i < load.producers; i++) {
            workers.add(producer(i));
        }

        Meter meter = new Meter(broker, ProcessHandle.current());
        start = System.nanoTime();
        runAll(workers);
        meter.stop();

        // Side by side, since NATS's client takes a second to close each TLS connection.
        runAll(links.stream().<Callable<Void>>map(link -> () -> {
            link.close();
            return null;
        }).toList());
        int threadsPerCopy = arrivals.size() / load.copies();
        for (int i = 0; i < arrivals.size(); i += threadsPerCopy) {
            Arrivals.check(arrivals.subList(i, i + threadsPerCopy), sent.get());
        }
        long[] latencies = Arrivals.sortedLatencies(arrivals);
        return meter.result(delivered.get(), lastDelivery - start, percentile(latencies, 50), percentile(latencies, 99));
    }

    private void runAll(List<Callable<Void>> workers) throws Exception {
        ExecutorService threads = Executors.newCachedThreadPool();
        try {
            CompletionService<Void> finished = new ExecutorCompletionService<>(threads);
            workers.forEach(finished::submit);
            for (int left = workers.size(); left > 0; ) {
                long before = delivered.get();
                Future<Void> worker = finished.poll(STALL_SECONDS, TimeUnit.SECONDS);
                if (worker != null) {
                    worker.get();
                    left--;
                } else if (delivered.get() == before) {
                    throw new IllegalStateException("stalled, having delivered " + before + " of " + expected());
                }
            }
        } finally {
            threads.shutdownNow();
        }
    }

    private Callable<Void> producer(int index) throws Exception {
        Link link = open();
        link.produce(index);
        Arrivals replies = load.shape == Shape.REQUEST_REPLY ? newArrivals() : null;
        byte[] padding = new byte[load.bodyBytes];
        new Random(index).nextBytes(padding);

        return () -> {
            while (System.nanoTime() - start < duration.toNanos()) {
                awaitRoom();
                sendBatch(link, padding);
                if (replies != null) {
                    record(replies, awaitReply(link));
                    link.commit();
                    countDelivered(1);
                }
            }
            producersLeft.decrementAndGet();
            return null;
        };
    }

    /** Waits until the batch is due. Latency counts from then, so a stall cannot hide by delaying sends. */
    private void sendBatch(Link link, byte[] padding) throws Exception {
        int first = sent.getAndAdd(load.batchSize());
        long due = offeredRate == 0 ? 0 : start + first * 1_000_000_000L / offeredRate;
        while (offeredRate > 0 && due - System.nanoTime() > 0) {
            LockSupport.parkNanos(due - System.nanoTime());
        }
        for (int number = first; number < first + load.batchSize(); number++) {
            link.send(ByteBuffer.wrap(padding.clone()).putInt(number).putLong(due).array(), number % load.consumers);
        }
        link.commit();
    }

    private static byte[] awaitReply(Link link) throws Exception {
        byte[] reply = link.receive(STALL_SECONDS * 1000);
        if (reply == null) {
            throw new IllegalStateException("a request had no reply");
        }
        return reply;
    }

    private void awaitRoom() throws InterruptedException {
        while ((expected() - delivered.get()) / load.copies() * load.bodyBytes > BACKLOG_BYTES) {
            Thread.sleep(1);
        }
    }

    private Callable<Void> consumer(int index) throws Exception {
        Link link = open();
        link.consume(index);
        if (load.shape == Shape.REQUEST_REPLY) {
            return () -> answer(link);
        }
        Arrivals received = newArrivals();
        return () -> consume(link, received);
    }

    private Void consume(Link link, Arrivals received) throws Exception {
        int pending = 0;
        while (pending > 0 || !finished()) {
            byte[] body = link.receive(IDLE_MS);
            if (body != null) {
                record(received, body);
                pending++;
            }
            if (pending > 0 && (body == null || pending >= load.batchSize())) {
                link.commit();
                countDelivered(pending);
                pending = 0;
            }
        }
        return null;
    }

    private Void answer(Link link) throws Exception {
        while (!finished()) {
            byte[] request = link.receive(IDLE_MS);
            if (request != null) {
                link.reply(request);
                link.commit();
            }
        }
        return null;
    }

    private void record(Arrivals received, byte[] body) {
        if (body.length != load.bodyBytes) {
            throw new IllegalStateException("a message arrived with " + body.length + " bytes");
        }
        ByteBuffer header = ByteBuffer.wrap(body);
        received.add(header.getInt());
        long due = header.getLong();
        // The first fifth of a run shows what new connections and threads cost.
        if (offeredRate > 0 && due - start > duration.toNanos() / 5) {
            received.addLatency(System.nanoTime() - due);
        }
    }

    private void countDelivered(int count) {
        delivered.addAndGet(count);
        lastDelivery = System.nanoTime();
    }

    private boolean finished() {
        return Thread.currentThread().isInterrupted() || producersLeft.get() == 0 && delivered.get() >= expected();
    }

    private long expected() {
        return (long) sent.get() * load.copies();
    }

    private Link open() throws Exception {
        Link link = opener.open(broker.port(load), load);
        links.add(link);
        return link;
    }

    private Arrivals newArrivals() {
        Arrivals received = new Arrivals();
        arrivals.add(received);
        return received;
    }

    static double percentile(long[] sorted, int percent) {
        return sorted.length == 0 ? Double.NaN : sorted[(int) ((sorted.length - 1L) * percent / 100)];
    }
}
