package io.github.waybillmq.bench;

import java.io.File;
import org.apache.activemq.broker.BrokerService;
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
        broker.start();
        broker.waitUntilStopped();
    }
}
