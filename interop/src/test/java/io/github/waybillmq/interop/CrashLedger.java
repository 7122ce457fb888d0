package io.github.waybillmq.interop;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertNotEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;

/**
 * What the clients of a fault test were told, to hold against what the queue manager kept.
 *
 * <p>Whoever receives a message sends a receipt for it in the same transaction. So, wherever a crash fell, a
 * message that was stored ends as exactly one thing: itself, or its receipt.
 */
final class CrashLedger {
    /** How far a unit of work got. UNKNOWN is a commit, or a send outside a transaction, that had no answer. */
    enum Outcome { UNCOMMITTED, UNKNOWN, CONFIRMED }

    /** Messages sent, or received, as one unit of work. */
    static final class Unit {
        private final List<String> ids = new ArrayList<>();
        private Outcome outcome = Outcome.UNCOMMITTED;
    }

    private final Map<String, Unit> sends = new LinkedHashMap<>();
    private final Set<String> seen = new HashSet<>();
    private final Set<String> taken = new HashSet<>();
    private final Set<String> seenAsNew = new HashSet<>();
    private final boolean clientsOutliveFaults;

    /**
     * A client that outlives a fault may still hand over what it had fetched before, after another client has had
     * the same message. Its commit must then fail.
     */
    CrashLedger(boolean clientsOutliveFaults) {
        this.clientsOutliveFaults = clientsOutliveFaults;
    }

    synchronized void sending(Unit unit, String id) {
        unit.ids.add(id);
        sends.put(id, unit);
    }

    synchronized void received(Unit unit, String id, boolean redelivered) {
        assertNotEquals(Outcome.UNCOMMITTED, sendOutcome(id), id + " was delivered though never committed");
        assertTrue(redelivered || seenAsNew.add(id), id + " was delivered twice without JMSRedelivered");
        boolean firstDelivery = seen.add(id);
        if (!clientsOutliveFaults) {
            assertFalse(taken.contains(id), id + " came back after its receive was committed");
            assertTrue(firstDelivery || redelivered, id + " came back without JMSRedelivered");
        }
        unit.ids.add(id);
    }

    synchronized void committing(Unit unit) {
        unit.outcome = Outcome.UNKNOWN;
    }

    synchronized void rolledBack(Unit unit) {
        unit.outcome = Outcome.UNCOMMITTED;
    }

    /** Returns how many of the messages sent to an entrance have been taken. */
    synchronized long takenFrom(String entrance) {
        return taken.stream().filter(id -> id.contains("-" + entrance + "-")).count();
    }

    synchronized void sendsConfirmed(Unit unit) {
        unit.outcome = Outcome.CONFIRMED;
    }

    synchronized void receivesConfirmed(Unit unit) {
        for (String id : unit.ids) {
            assertTrue(taken.add(id), id + " was taken twice");
        }
    }

    /** Checks the ids on the receipt queue once every message has been received, and describes the run. */
    synchronized String audit(List<String> receipts) {
        Set<String> kept = new HashSet<>();
        for (String id : receipts) {
            assertTrue(kept.add(id), id + " was doubled");
            assertNotEquals(Outcome.UNCOMMITTED, sendOutcome(id), id + " was kept though never committed");
        }
        for (String id : taken) {
            assertTrue(kept.contains(id), "the confirmed receipt for " + id + " was lost");
        }
        for (String id : seen) {
            assertTrue(kept.contains(id), id + " was delivered and then lost");
        }
        sends.forEach((id, unit) -> {
            assertTrue(kept.contains(id) || unit.outcome != Outcome.CONFIRMED, id + " was confirmed and lost");
            assertEquals(kept.contains(unit.ids.get(0)), kept.contains(id), "only part of " + unit.ids + " was kept");
        });
        Map<Outcome, Long> counts = sends.values().stream()
                .collect(Collectors.groupingBy(unit -> unit.outcome, TreeMap::new, Collectors.counting()));
        return "sent " + counts + ", kept " + kept.size();
    }

    private Outcome sendOutcome(String id) {
        assertTrue(sends.containsKey(id), id + " was never sent");
        return sends.get(id).outcome;
    }
}
