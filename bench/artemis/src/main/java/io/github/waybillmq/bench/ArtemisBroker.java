package io.github.waybillmq.bench;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import org.apache.activemq.artemis.core.config.Configuration;
import org.apache.activemq.artemis.core.config.impl.ConfigurationImpl;
import org.apache.activemq.artemis.core.server.JournalType;
import org.apache.activemq.artemis.core.server.embedded.EmbeddedActiveMQ;

/** Runs Artemis, given a data folder and a URL to listen on. README.md explains the settings. */
public final class ArtemisBroker {
    private static final int BLOCK_BYTES = 4096;
    private static final int PROBE_BLOCKS = 256;
    private static final String OPTIONS = "?protocols=CORE,OPENWIRE;supportAdvisory=false"
            + ";tcpSendBufferSize=1048576;tcpReceiveBufferSize=1048576";

    private ArtemisBroker() {}

    public static void main(String[] arguments) throws Exception {
        Path folder = Path.of(arguments[0]);
        Configuration configuration = new ConfigurationImpl()
                .setSecurityEnabled(false)
                .setJMXManagementEnabled(false)
                .setJournalType(JournalType.NIO)
                .setJournalDatasync(true)
                .setJournalSyncTransactional(true)
                .setJournalSyncNonTransactional(true)
                .setJournalPoolFiles(10)
                .setJournalBufferTimeout_NIO(syncNanos(folder.resolve("probe")))
                .setMaxDiskUsage(-1)
                .addAcceptorConfiguration("plain", arguments[1] + OPTIONS)
                .addAcceptorConfiguration("tls", "tcp://" + System.getProperty("bench.tls") + OPTIONS + ";sslEnabled=true"
                        + ";keyStorePath=" + System.getProperty("javax.net.ssl.keyStore")
                        + ";keyStorePassword=" + System.getProperty("javax.net.ssl.keyStorePassword"));
        configuration.setBrokerInstance(folder.toFile());
        new EmbeddedActiveMQ().setConfiguration(configuration).start();
        Thread.currentThread().join();
    }

    /** Times a synced write. Artemis's installer sets the journal's flush interval from the same measurement. */
    private static int syncNanos(Path probe) throws IOException {
        Files.write(probe, new byte[BLOCK_BYTES * PROBE_BLOCKS]);
        try (FileChannel file = FileChannel.open(probe, StandardOpenOption.WRITE, StandardOpenOption.DELETE_ON_CLOSE)) {
            file.force(true);
            long start = System.nanoTime();
            for (int i = 0; i < PROBE_BLOCKS; i++) {
                file.write(ByteBuffer.allocate(BLOCK_BYTES));
                file.force(false);
            }
            return (int) ((System.nanoTime() - start) / PROBE_BLOCKS);
        }
    }
}
