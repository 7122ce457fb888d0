package io.github.waybillmq.bench;

import java.nio.file.Path;
import java.time.Duration;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;

/** A target whose broker is kept from load to load, so that it stays warm, and is replaced after a failure. */
final class Contender implements AutoCloseable {
    /** How long a run may spend connecting, draining and closing. */
    private static final Duration GRACE = Duration.ofSeconds(30);
    /** A broker that fails to start or warm up this often is not waited for again. */
    private static final int START_ATTEMPTS = 2;
    private static final Path MEMORY_DISK = Path.of("/dev/shm");

    final Target target;
    private final Path bench;
    private final Path stores;
    private final Duration warmup;
    private Broker broker;
    private int failedStarts;
    private Exception startFailure;

    Contender(Target target, Path bench, Path stores, Duration warmup) {
        this.target = target;
        this.bench = bench;
        this.stores = stores;
        this.warmup = warmup;
    }

    Result measure(Load load, Duration duration, int offeredRate) throws Exception {
        if (target == Target.sync_loop) {
            return SyncLoop.measure(stores, load, duration, offeredRate);
        }
        while (broker == null && failedStarts < START_ATTEMPTS) {
            start();
        }
        if (broker == null) {
            throw startFailure;
        }
        return run(load, duration, offeredRate);
    }

    @Override
    public void close() {
        if (broker != null) {
            broker.close();
            broker = null;
        }
    }

    private void start() {
        try {
            broker = new Broker(target, bench, target.role == Target.Role.CAP ? MEMORY_DISK : stores);
            if (!warmup.isZero()) {
                run(Load.batch, warmup.dividedBy(2), 0);
                run(Load.many, warmup.dividedBy(2), 0);
            }
        } catch (Exception failure) {
            startFailure = failure;
            failedStarts++;
        }
    }

    private Result run(Load load, Duration duration, int offeredRate) throws Exception {
        Broker running = broker;
        FutureTask<Result> task = new FutureTask<>(() -> target.client.measure(running, load, duration, offeredRate));
        new Thread(task).start();
        try {
            return task.get(duration.plus(GRACE).toMillis(), TimeUnit.MILLISECONDS);
        } catch (Exception failure) {
            // Ending the broker also frees every client thread that waits on it.
            task.cancel(true);
            close();
            throw failure;
        }
    }
}
