package io.github.waybillmq.bench;

import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine;

/** The command behind bench/run. */
@Command(name = "bench/run", showDefaultValues = true, sortOptions = false,
        description = "Runs JMS loads against Waybill and its peers, side by side on loopback.")
public final class Bench implements Callable<Integer> {
    @Option(names = "--loads", split = ",", paramLabel = "LOAD", defaultValue = "batch",
            description = "Any of ${COMPLETION-CANDIDATES}.")
    private List<Load> loads;

    @Option(names = "--targets", split = ",", paramLabel = "TARGET",
            defaultValue = "waybill_openwire,waybill_ibm,classic", description = "Any of ${COMPLETION-CANDIDATES}.")
    private List<Target> targets;

    @Option(names = "--runs", description = "Measured runs for each load and target.")
    private int runs = 5;

    @Option(names = "--seconds", description = "How long producers send in each run.")
    private int seconds = 5;

    @Option(names = "--warmup", description = "Seconds of unmeasured load before the first run.")
    private int warmup = 20;

    @Option(names = "--rate", description = "Offer this many messages a second and report latency. 0 is flat out.")
    private int rate;

    @Option(names = "--dir", description = "Where the brokers keep their stores: an absolute path on a real disk.")
    private Path dir = Path.of("data").toAbsolutePath();

    @Option(names = "--bench-folder", required = true, hidden = true)
    private Path bench;

    @Option(names = {"-h", "--help"}, usageHelp = true, description = "Show this text.")
    private boolean help;

    public static void main(String[] arguments) {
        System.exit(new CommandLine(new Bench()).execute(arguments));
    }

    @Override
    public Integer call() throws Exception {
        if (runs < 1 || seconds < 1 || warmup < 0 || rate < 0) {
            System.err.println("--runs and --seconds must be at least 1, and --warmup and --rate at least 0");
            return CommandLine.ExitCode.USAGE;
        }
        Files.createDirectories(dir);
        System.out.printf("%d cores, %s %s, Java %s; medians of %d runs of %d s%s%n",
                Runtime.getRuntime().availableProcessors(), System.getProperty("os.name"),
                System.getProperty("os.arch"), Runtime.version(), runs, seconds,
                rate > 0 ? " at " + rate + " messages/s" : "");
        for (Load load : loads) {
            System.out.printf("%n%s%n", load.describe());
            compare(load).print();
        }
        return CommandLine.ExitCode.OK;
    }

    private Report compare(Load load) throws Exception {
        List<Broker> brokers = new ArrayList<>();
        try {
            for (Target target : targets) {
                Broker broker = new Broker(target, bench, dir, Run.queues(load));
                brokers.add(broker);
                if (warmup > 0) {
                    new Run(broker, load, Duration.ofSeconds(warmup), 0).measure();
                }
            }
            Report report = new Report(rate > 0);
            for (int run = 0; run < runs; run++) {
                for (Broker broker : brokers) {
                    report.add(broker.target, new Run(broker, load, Duration.ofSeconds(seconds), rate).measure());
                }
                // No broker always runs just after the same other, whose writes may still be reaching the disk.
                Collections.reverse(brokers);
            }
            return report;
        } finally {
            brokers.forEach(Broker::close);
        }
    }
}
