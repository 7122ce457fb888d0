package io.github.waybillmq.bench;

import java.io.File;
import org.apache.activemq.broker.BrokerService;
import org.apache.activemq.command.ActiveMQQueue;
import org.apache.activemq.store.kahadb.KahaDBPersistenceAdapter;

/** Runs ActiveMQ Classic, given a data folder and a URL to listen on. README.md explains the settings. */
public final class ClassicBroker {
    private ClassicBroker() {}

    public static void main(String[] arguments) throws Exception {
        File folder = new File(arguments[0]);
        System.setProperty("org.apache.activemq.kahaDB.files.skipMetadataUpdate", "true");
        KahaDBPersistenceAdapter store = new KahaDBPersistenceAdapter();
        store.setDirectory(new File(folder, "kahadb"));
        store.setJournalDiskSyncStrategy("always");
        store.setPreallocationStrategy("zeros");

        BrokerService broker = new BrokerService();
        broker.setDataDirectoryFile(folder);
        broker.setPersistenceAdapter(store);
        broker.setUseJmx(false);
        broker.setAdvisorySupport(false);
        broker.getSystemUsage().getMemoryUsage().setPercentOfJvmHeap(70);
        broker.addConnector(arguments[1]);
        String tlsAddress = System.getProperty("bench.tls");
        if (tlsAddress != null) {
            broker.addConnector("ssl://" + tlsAddress);
        }
        if (arguments.length > 2) {
            // bench/sites adds the URL of a second broker, and a queue to forward to it.
            broker.setBrokerName("near");
            broker.addNetworkConnector("static:(" + arguments[2] + ")?useExponentialBackOff=false")
                    .addStaticallyIncludedDestination(new ActiveMQQueue(arguments[3]));
        }
        broker.start();
        broker.waitUntilStopped();
    }
}
