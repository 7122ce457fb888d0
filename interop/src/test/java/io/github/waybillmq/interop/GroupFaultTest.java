package io.github.waybillmq.interop;

import static jakarta.jms.Session.AUTO_ACKNOWLEDGE;
import static jakarta.jms.Session.SESSION_TRANSACTED;
import static org.junit.jupiter.api.Assertions.assertEquals;

import com.ibm.mq.jakarta.jms.MQConnectionFactory;
import com.ibm.msg.client.jakarta.wmq.WMQConstants;
import io.github.waybillmq.interop.Worker.Job;
import io.github.waybillmq.interop.Worker.Step;
import jakarta.jms.JMSException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.TreeMap;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/**
 * Faults in a group of three, under load from both clients, which keep their connections and reconnect by themselves.
 * Some messages make a round trip through channels to another queue manager. -Dgroup.rounds and -Dgroup.seed change
 * the run, and -Dgroup.fault keeps to one kind of fault.
 */
class GroupFaultTest {
    private static final int ROUNDS = Integer.getInteger("group.rounds", 3);
    private static final long SEED = Long.getLong("group.seed", 1);
    private static final String ONLY = System.getProperty("group.fault");
    private static final String DEEP = " MAXDEPTH(999999999)";
    /** Keeps the senders from outrunning the movers, and the ledger small. */
    private static final int SENDER_PAUSE_MS = 25;

    private enum Fault { KILL_LEADER, KILL, STOP, PAUSE, ISOLATE, MUTE, DEAFEN, CUT_ONE_WAY, KILL_ALL, WIPE, FLIP_BIT }

    private final SplittableRandom random = new SplittableRandom(SEED);
    private final CrashLedger ledger = new CrashLedger(true);
    private final Job direct = new Job(ledger, "WORK", "WORK", "RECEIPTS");
    private final Job roundTrip = new Job(ledger, "ABROAD", "WORK", "RECEIPTS");
    private final ExecutorService threads = Executors.newCachedThreadPool();
    private final List<Loop> loops = new ArrayList<>();
    private final Map<Client, Loop> singleSenders = new TreeMap<>();
    private final Map<String, List<Long>> resumeMillis = new TreeMap<>();
    @AutoClose
    private Group group;
    @AutoClose
    private Waybill partner;
    private volatile boolean stopping;

    @BeforeEach
    void startServers() throws Exception {
        group = new Group();
        partner = new Waybill("QM2", 0, 0, List.of());
        Waybill leader = group.awaitWhole();
        leader.mqsc("DEFINE QLOCAL(WORK)" + DEEP, "DEFINE QLOCAL(RECEIPTS)" + DEEP, "DEFINE CHANNEL(FROM.QM2) CHLTYPE(RCVR)",
                "DEFINE QREMOTE(ABROAD) RNAME(BACK) RQMNAME(QM2)", "DEFINE QLOCAL('ActiveMQ.DLQ')");
        partner.mqsc("DEFINE QREMOTE(BACK) RNAME(WORK) RQMNAME(QM1)", "DEFINE CHANNEL(FROM.QM1) CHLTYPE(RCVR)");
        Group.startSender(leader, "FROM.QM1", "QM2", Waybill.HOST + "(" + partner.mqPort() + ")");
        Group.startSender(partner, "FROM.QM2", "QM1", group.connectionNames());
    }

    @AfterEach
    void stopClients() {
        stopping = true;
        threads.shutdownNow();
    }

    @Test
    @Timeout(value = 2, unit = TimeUnit.HOURS) // Each wait below has its own, much shorter, limit.
    void nothingConfirmedIsLostOrDoubled() throws Exception {
        for (Client client : EachClientTest.clients().toList()) {
            singleSenders.put(client, new Loop(direct, client, AUTO_ACKNOWLEDGE, Worker::sendOne, SENDER_PAUSE_MS));
            new Loop(direct, client, SESSION_TRANSACTED, Worker::sendSome, 4 * SENDER_PAUSE_MS);
            new Loop(roundTrip, client, SESSION_TRANSACTED, Worker::sendSome, 4 * SENDER_PAUSE_MS);
            new Loop(direct, client, SESSION_TRANSACTED, Worker::moveSome, 0);
        }
        try {
            runRounds();
            audit();
        } catch (AssertionError | Exception failure) {
            for (Waybill server : servers()) {
                System.out.println("--- " + server.home() + "\n" + server.log());
            }
            throw failure;
        }
    }

    private void runRounds() throws Exception {
        List<Fault> faults = new ArrayList<>();
        for (int round = 1; round <= ROUNDS; round++) {
            if (faults.isEmpty()) {
                faults.addAll(ONLY == null ? List.of(Fault.values()) : List.of(Fault.valueOf(ONLY)));
            }
            Fault fault = faults.remove(round == 1 ? 0 : random.nextInt(faults.size()));
            awaitProgress();
            Waybill leader = group.awaitWhole();
            Waybill victim = random.nextInt(3) > 0 ? leader : anyNode();
            System.out.println("round " + round + ": " + fault + ", leader " + group.nodes().indexOf(leader)
                    + ", victim " + group.nodes().indexOf(victim));
            inject(fault, leader, victim);
            group.heal();
        }
        awaitProgress();
    }

    private Waybill anyNode() {
        return group.nodes().get(random.nextInt(group.nodes().size()));
    }

    private void inject(Fault fault, Waybill leader, Waybill victim) throws Exception {
        switch (fault) {
            case KILL_LEADER -> killAndTime(leader);
            case KILL -> victim.kill();
            case STOP -> victim.stop();
            case PAUSE -> {
                victim.signal("STOP");
                awaitOtherLeader(victim);
                victim.signal("CONT");
            }
            case ISOLATE, MUTE, DEAFEN -> {
                for (Waybill other : group.nodes()) {
                    if (fault != Fault.DEAFEN) {
                        group.block(victim, other);
                    }
                    if (fault != Fault.MUTE) {
                        group.block(other, victim);
                    }
                }
                awaitOtherLeader(victim);
            }
            case CUT_ONE_WAY -> {
                group.block(victim, group.nodes().get((group.nodes().indexOf(victim) + 1) % 3));
                Thread.sleep(random.nextInt(2000));
            }
            case KILL_ALL -> {
                for (Waybill node : group.nodes()) {
                    node.kill();
                }
            }
            case WIPE -> {
                victim.kill();
                Group.assertNoSequenceError(victim);
                Waybill.delete(victim.home());
            }
            case FLIP_BIT -> {
                // Always the same node, as damage may lie unnoticed and must stay with a minority.
                Waybill fragile = group.nodes().get(Math.floorMod(SEED, 3));
                fragile.kill();
                Group.flipBit(fragile, random);
            }
        }
    }

    /** Lets a fault last until another node serves, and a little longer. */
    private void awaitOtherLeader(Waybill victim) throws Exception {
        await("another node serves", () -> group.servingOtherThan(victim).isPresent());
        Thread.sleep(random.nextInt(1000));
    }

    /** Measures the time to each client's first confirmed send that began after the kill. */
    private void killAndTime(Waybill leader) throws Exception {
        long before = System.nanoTime();
        leader.kill();
        long dead = System.nanoTime();
        Future<Long> fresh = threads.submit(this::sendOnANewConnection);
        Map<Client, Loop> waiting = new TreeMap<>(singleSenders);
        await("both clients send again", () -> {
            for (Client client : List.copyOf(waiting.keySet())) {
                if (waiting.get(client).succeededSince(dead)) {
                    waiting.remove(client);
                    noteResume(client.name(), System.nanoTime() - before);
                }
            }
            return waiting.isEmpty();
        });
        noteResume("IBM on a new connection", fresh.get() - before);
    }

    /** Does as a framework that reconnects by itself, and returns when the send was confirmed. */
    private long sendOnANewConnection() throws Exception {
        MQConnectionFactory factory = (MQConnectionFactory) group.factory(Client.IBM);
        factory.setClientReconnectOptions(WMQConstants.WMQ_CLIENT_RECONNECT_DISABLED);
        try (Worker worker = new Worker(direct, Client.IBM, factory, AUTO_ACKNOWLEDGE, new SplittableRandom())) {
            worker.sendOne();
            return System.nanoTime();
        }
    }

    private void noteResume(String who, long nanos) {
        resumeMillis.computeIfAbsent(who, none -> new ArrayList<>()).add(TimeUnit.NANOSECONDS.toMillis(nanos));
    }

    private void awaitProgress() throws Exception {
        long start = System.nanoTime();
        await("every client works", () -> loops.stream().allMatch(loop -> loop.succeededSince(start)));
        long returned = ledger.takenFrom(roundTrip.entrance());
        await("messages come back through the channels", () -> ledger.takenFrom(roundTrip.entrance()) > returned);
    }

    /** Waits, but fails at once if a client has found a fault. */
    private void await(String description, Callable<Boolean> condition) throws Exception {
        Await.until(description, () -> {
            for (Loop loop : loops) {
                if (loop.running.isDone()) {
                    loop.running.get();
                }
            }
            return condition.call();
        });
    }

    private void audit() throws Exception {
        Waybill leader = group.awaitWhole();
        stopping = true;
        for (Loop loop : loops) {
            loop.running.get(Await.PATIENCE_MS, TimeUnit.MILLISECONDS);
        }
        Await.until("the channels have drained", () -> leader.depth("QM2") == 0 && partner.depth("QM1") == 0);
        for (Waybill server : servers()) {
            Group.assertNoSequenceError(server);
        }
        assertEquals(0, leader.depth("ActiveMQ.DLQ"), "dead letters");
        Client auditor = EachClientTest.clients().reduce((first, last) -> last).orElseThrow();
        try (Worker worker = new Worker(direct, auditor, auditor.factory(leader), SESSION_TRANSACTED, random)) {
            worker.moveTheRest(leader);
            System.out.println(ROUNDS + " faults, seed " + SEED + ": " + ledger.audit(worker.takeReceipts(leader))
                    + ", of which " + ledger.takenFrom(roundTrip.entrance()) + " through the channels");
        }
        resumeMillis.values().forEach(Collections::sort);
        System.out.println("ms from the leader's kill to the next confirmed send: " + resumeMillis);
    }

    private List<Waybill> servers() {
        List<Waybill> servers = new ArrayList<>(group.nodes());
        servers.add(partner);
        return servers;
    }

    /** Repeats a step on one connection for the whole test. */
    private final class Loop {
        private final Future<?> running;
        /** When the latest step that succeeded began. */
        private volatile long lastGoodStart = System.nanoTime();

        Loop(Job job, Client client, int mode, Step step, int pauseMillis) throws JMSException {
            Worker worker = new Worker(job, client, group.factory(client), mode, random.split());
            running = threads.submit(() -> {
                try (worker) {
                    while (!stopping) {
                        attempt(worker, step);
                        Thread.sleep(pauseMillis);
                    }
                }
                return null;
            });
            loops.add(this);
        }

        private void attempt(Worker worker, Step step) throws InterruptedException {
            long start = System.nanoTime();
            try {
                step.run(worker);
                lastGoodStart = start;
            } catch (JMSException interrupted) {
                while (!stopping && !abandoned(worker)) {
                    Thread.sleep(SENDER_PAUSE_MS);
                }
            }
        }

        private boolean abandoned(Worker worker) {
            try {
                worker.abandon();
                return true;
            } catch (JMSException interruptedAgain) {
                return false;
            }
        }

        boolean succeededSince(long time) {
            return lastGoodStart - time > 0;
        }
    }
}
