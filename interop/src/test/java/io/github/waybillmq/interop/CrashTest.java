package io.github.waybillmq.interop;

import static jakarta.jms.Session.AUTO_ACKNOWLEDGE;
import static jakarta.jms.Session.SESSION_TRANSACTED;

import io.github.waybillmq.interop.Worker.Step;
import jakarta.jms.JMSException;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** kill -9 at random moments, under load from both clients. -Dcrash.rounds and -Dcrash.seed change the run. */
class CrashTest {
    private static final int ROUNDS = Integer.getInteger("crash.rounds", 5);
    private static final long SEED = Long.getLong("crash.seed", 1);
    private static final int MOST_STEPS_IN_A_ROUND = 1000;

    private final CrashLedger ledger = new CrashLedger(false);
    private final AtomicInteger steps = new AtomicInteger();
    private final ExecutorService threads = Executors.newCachedThreadPool();
    private Waybill server;
    private Worker.Job job;
    private volatile boolean killing;
    private volatile boolean killed;

    @BeforeEach
    void startServer() throws Exception {
        server = new Waybill();
        String work = server.defineQueue("MAXDEPTH(999999999)");
        job = new Worker.Job(ledger, work, work, server.defineQueue("MAXDEPTH(999999999)"));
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
        try (Worker worker = new Worker(job, auditor, auditor.factory(server), SESSION_TRANSACTED, random)) {
            worker.moveTheRest(server);
            System.out.println(ROUNDS + " crashes, seed " + SEED + ": " + ledger.audit(worker.takeReceipts(server)));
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
            try (Worker worker = new Worker(job, client, client.factory(server), mode, random)) {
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
}
