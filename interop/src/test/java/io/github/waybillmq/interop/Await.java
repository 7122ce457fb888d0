package io.github.waybillmq.interop;

import static org.junit.jupiter.api.Assertions.assertNotNull;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.util.concurrent.BlockingQueue;
import java.util.concurrent.Callable;
import java.util.concurrent.TimeUnit;

/** Bounded waits for things that must happen. */
public final class Await {
    /** How long anything may take on a busy machine. Only a failing test waits this long. */
    public static final long PATIENCE_MS = Long.getLong("patience", 30_000);

    private Await() {}

    /** Polls until the condition holds. */
    public static void until(String description, Callable<Boolean> condition) throws Exception {
        long deadline = System.nanoTime() + TimeUnit.MILLISECONDS.toNanos(PATIENCE_MS);
        while (!condition.call()) {
            assertTrue(System.nanoTime() - deadline < 0, "gave up waiting until " + description);
            Thread.sleep(10);
        }
    }

    /** Returns the next thing that another thread, such as a listener's, adds to the queue. */
    public static <T> T next(BlockingQueue<T> events) throws InterruptedException {
        T event = events.poll(PATIENCE_MS, TimeUnit.MILLISECONDS);
        assertNotNull(event, "nothing arrived");
        return event;
    }
}
