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

/** The disk's cap on a load: one write and one sync for all that the producers can have waiting, over and over. */
final class SyncLoop {
    private static final int FILE_BYTES = 32 << 20;

    private SyncLoop() {}

    static Result measure(Path folder, Load load, Duration duration) throws IOException {
        int messages = load.producers * load.batchSize();
        byte[] bodies = new byte[messages * load.bodyBytes];
        new Random(0).nextBytes(bodies);
        ByteBuffer block = ByteBuffer.allocateDirect(bodies.length).put(bodies);
        // Overwriting a file that is already on disk spares each sync the file's metadata.
        Path path = Files.write(Files.createTempFile(folder, "sync", null), new byte[FILE_BYTES]);
        try (FileChannel file = FileChannel.open(path, WRITE, DELETE_ON_CLOSE)) {
            file.force(true);
            long start = System.nanoTime();
            long syncs = 0;
            for (; System.nanoTime() - start < duration.toNanos(); syncs++) {
                file.write(block.rewind(), syncs % (FILE_BYTES / bodies.length) * bodies.length);
                file.force(false);
            }
            double rate = syncs * messages * load.copies() * 1e9 / (System.nanoTime() - start);
            return Result.rateOnly(load.shape == Load.Shape.REQUEST_REPLY ? rate / 2 : rate);
        }
    }
}
