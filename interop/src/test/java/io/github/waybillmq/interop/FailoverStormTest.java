package io.github.waybillmq.interop;

import static jakarta.jms.Session.SESSION_TRANSACTED;
import static org.junit.jupiter.api.Assertions.assertEquals;

import io.github.waybillmq.interop.Worker.Job;
import io.github.waybillmq.interop.Worker.Step;
import jakarta.jms.JMSException;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import org.apache.activemq.ActiveMQConnectionFactory;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** Cuts the sockets of busy transacted failover clients, far more often than any group fails. -Dstorm.cuts says how often. */
class FailoverStormTest extends JmsTest {
    private static final int CUTS = Integer.getInteger("storm.cuts", 100);

    private final SplittableRandom random = new SplittableRandom(1);
    private final CrashLedger ledger = new CrashLedger(true);
    private final Job job = new Job(ledger, "WORK", "WORK", "RECEIPTS");
    /** The workers that have finished a step since the last cut. */
    private final Set<Worker> recovered = ConcurrentHashMap.newKeySet();
    private volatile boolean stopping;

    @Override
    protected Client client() {
        return Client.ACTIVEMQ;
    }

    @Test
    @Timeout(value = 1, unit = TimeUnit.HOURS) // Each wait below has its own, much shorter, limit.
    void everyMessageIsExchangedForOneReceipt() throws Exception {
        useOwnServer();
        server.mqsc("DEFINE QLOCAL(WORK) MAXDEPTH(999999999)", "DEFINE QLOCAL(RECEIPTS) MAXDEPTH(999999999)");
        Relay relay = closeLater(new Relay(server.openWirePort()));
        ExecutorService threads = Executors.newCachedThreadPool();
        closeLater(threads::shutdownNow);
        List<Future<?>> loops = new ArrayList<>();
        for (Step step : List.<Step>of(Worker::sendSome, Worker::moveSome, Worker::moveSome, Worker::moveSome)) {
            var factory = new ActiveMQConnectionFactory("failover:(tcp://" + Waybill.HOST + ":" + relay.port() + ")");
            Worker worker = new Worker(job, client(), factory, SESSION_TRANSACTED, random.split());
            loops.add(threads.submit(() -> repeat(worker, step)));
        }
        for (int cut = 0; cut < CUTS; cut++) {
            awaitRecovery(loops.size());
            relay.cut();
        }
        awaitRecovery(loops.size()); // A close that a cut overtakes waits 15 s in the client.
        stopping = true;
        for (Future<?> loop : loops) {
            loop.get(Await.PATIENCE_MS, TimeUnit.MILLISECONDS);
        }
        assertEquals(List.of(), browse(client().queue("ActiveMQ.DLQ")), "dead letters");
        try (Worker auditor = new Worker(job, client(), client().factory(server), SESSION_TRANSACTED, random)) {
            auditor.moveTheRest(server);
            System.out.println(CUTS + " cuts: " + ledger.audit(auditor.takeReceipts(server)));
        }
    }

    private void awaitRecovery(int workers) throws Exception {
        recovered.clear();
        Await.until("every client works", () -> recovered.size() == workers);
    }

    private Void repeat(Worker worker, Step step) throws JMSException {
        try (worker) {
            for (boolean failed = false; !stopping; ) {
                try {
                    if (failed) {
                        worker.abandon();
                    }
                    failed = false;
                    step.run(worker);
                    recovered.add(worker);
                } catch (JMSException interrupted) {
                    failed = true;
                }
            }
        }
        return null;
    }
}
