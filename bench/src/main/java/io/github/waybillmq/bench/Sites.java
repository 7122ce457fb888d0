package io.github.waybillmq.bench;

import io.github.waybillmq.bench.SitePair.Result;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.concurrent.Callable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** The command behind bench/sites. */
@Command(name = "bench/sites", showDefaultValues = true, sortOptions = false,
        description = "Moves a backlog of persistent 1 KB messages between two sites: over a Waybill channel, "
                + "and over a network bridge between two ActiveMQ Classic brokers.")
public final class Sites implements Callable<Integer> {
    @Option(names = "--round-trip", split = ",", paramLabel = "MS", defaultValue = "0,20",
            description = "Delays to add between the sites, in milliseconds there and back.")
    private List<Integer> roundTrips;

    @Option(names = "--messages", description = "Messages in each run.")
    private int messages = 100_000;

    @Option(names = "--runs", description = "Measured runs for each delay, after one warm-up in all.")
    private int runs = 3;

    @Option(names = "--bench-folder", required = true, hidden = true)
    private Path bench;

    @Option(names = {"-h", "--help"}, usageHelp = true, description = "Show this text.")
    private boolean help;

    public static void main(String[] arguments) {
        System.exit(new CommandLine(new Sites()).execute(arguments));
    }

    @Override
    public Integer call() throws Exception {
        if (runs < 1 || messages < 2) {
            System.err.println("--runs must be at least 1, and --messages at least 2");
            return CommandLine.ExitCode.USAGE;
        }
        Path dir = Files.createDirectories(Path.of("data").toAbsolutePath());
        try (SitePair waybill = new SitePair(true, bench, dir); SitePair classic = new SitePair(false, bench, dir)) {
            waybill.measure(messages, Duration.ZERO);
            classic.measure(messages, Duration.ZERO);
            for (int roundTrip : roundTrips) {
                List<Result> ours = new ArrayList<>();
                List<Result> theirs = new ArrayList<>();
                for (int run = 0; run < runs; run++) {
                    ours.add(waybill.measure(messages, Duration.ofMillis(roundTrip)));
                    theirs.add(classic.measure(messages, Duration.ofMillis(roundTrip)));
                }
                System.out.printf("%n%,d messages, %d ms round trip; the median of %d runs%n", messages, roundTrip, runs);
                System.out.printf("  waybill / classic: rate %.2fx%n", print("waybill", ours) / print("classic", theirs));
            }
        }
        return CommandLine.ExitCode.OK;
    }

    /** Prints the run with the median rate, and returns that rate. */
    private static double print(String name, List<Result> results) {
        results.sort(Comparator.comparingDouble(Result::rate));
        Result median = results.get(results.size() / 2);
        System.out.printf("  %s  %,.0f messages/s (%,.0f-%,.0f), %.1f us/msg in the two brokers%n", name,
                median.rate(), results.get(0).rate(), results.get(results.size() - 1).rate(), median.brokerMicros());
        return median.rate();
    }
}
