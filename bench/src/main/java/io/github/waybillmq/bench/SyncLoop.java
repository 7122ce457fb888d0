package io.github.waybillmq.bench;

import static java.nio.file.StandardOpenOption.DELETE_ON_CLOSE;
import static java.nio.file.StandardOpenOption.WRITE;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Random;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.LongStream;

/**
 * The disk's cap on a load: one write and one sync for all that the producers can have waiting, over and over.
 * At an offered rate it syncs each message or batch, and the time that takes is the latency.
 */
final class SyncLoop {
    private static final int FILE_BYTES = 32 << 20;

    private SyncLoop() {}

    static Result measure(Path folder, Load load, Duration duration, int offeredRate) throws IOException {
        int messages = (offeredRate > 0 ? 1 : load.producers) * load.batchSize();
        byte[] bodies = new byte[messages * load.bodyBytes];
        new Random(0).nextBytes(bodies);
        ByteBuffer block = ByteBuffer.allocateDirect(bodies.length).put(bodies);
        // Overwriting a file that is already on disk spares each sync the file's metadata.
        Path path = Files.write(Files.createTempFile(folder, "sync", null), new byte[FILE_BYTES]);
        try (FileChannel file = FileChannel.open(path, WRITE, DELETE_ON_CLOSE)) {
            file.force(true);
            LongStream.Builder times = LongStream.builder();
            long start = System.nanoTime();
            long syncs = 0;
            for (; System.nanoTime() - start < duration.toNanos(); syncs++) {
                if (offeredRate > 0) {
                    LockSupport.parkNanos(start + syncs * messages * 1_000_000_000L / offeredRate - System.nanoTime());
                }
                long began = System.nanoTime();
                file.write(block.rewind(), syncs % (FILE_BYTES / bodies.length) * bodies.length);
                file.force(false);
                times.add(System.nanoTime() - began);
            }
            double rate = syncs * messages * load.copies() * 1e9 / (System.nanoTime() - start);
            int syncsInARow = load.shape == Load.Shape.REQUEST_REPLY ? 2 : 1;
            long[] sorted = times.build().map(time -> time * syncsInARow).sorted().toArray();
            return new Result(rate / syncsInARow, Double.NaN, Double.NaN, Double.NaN,
                    Run.percentile(sorted, 50) / 1e6, Run.percentile(sorted, 99) / 1e6);
        }
    }
}
