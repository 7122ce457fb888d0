package io.github.waybillmq.bench;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.stream.Stream;
import java.util.concurrent.ExecutionException;
import java.util.stream.DoubleStream;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine;

/** The command behind bench/run. */
@Command(name = "bench/run", showDefaultValues = true, sortOptions = false,
        description = "Runs loads against Waybill and its peers, side by side on loopback.")
public final class Bench implements Callable<Integer> {
    @Option(names = "--loads", split = ",", paramLabel = "LOAD")
    private List<Load> loads = List.of(Load.values());

    @Option(names = "--targets", split = ",", paramLabel = "TARGET")
    private List<Target> targets = Stream.of(Target.values()).filter(target -> !target.isReplicated()).toList();

    @Option(names = "--warmup", description = "Seconds of unmeasured load when a broker starts.")
    private double warmup = 8;

    @Option(names = "--load-warmup", description = "Seconds of each load before it is measured.")
    private double loadWarmup = 1;

    @Option(names = "--runs", description = "Runs flat out, for each load and target.")
    private int runs = 3;

    @Option(names = "--latency-runs", description = "Runs at the load's offered rate.")
    private int latencyRuns = 1;

    @Option(names = "--seconds", description = "How long producers send in each run.")
    private double seconds = 1.5;

    @Option(names = "--dir", description = "Where the brokers keep their stores: an absolute path on a real disk.")
    private Path dir = Path.of("data").toAbsolutePath();

    @Option(names = "--out", description = "The folder, as an absolute path, for runs.tsv, table.md and chart.svg.")
    private Path out = Path.of("results").toAbsolutePath();

    @Option(names = "--report", description = "Measure nothing: only write the table and chart from runs.tsv.")
    private boolean reportOnly;

    @Option(names = "--bench-folder", required = true, hidden = true)
    private Path bench;

    @Option(names = {"-h", "--help"}, usageHelp = true, description = "Show this text.")
    private boolean help;

    private Results results;
    private boolean failed;

    public static void main(String[] arguments) {
        System.exit(new CommandLine(new Bench()).execute(arguments));
    }

    @Override
    public Integer call() throws Exception {
        if (seconds <= 0 || DoubleStream.of(warmup, loadWarmup, runs, latencyRuns).anyMatch(value -> value < 0)) {
            System.err.println("--seconds must be above 0, and no other number below 0");
            return CommandLine.ExitCode.USAGE;
        }
        Files.createDirectories(dir);
        Files.createDirectories(out);
        results = new Results(out.resolve("runs.tsv"));
        if (!reportOnly) {
            measureAll();
        }
        Files.writeString(out.resolve("table.md"), Report.markdown(results));
        Files.writeString(out.resolve("chart.svg"), Chart.svg(results));
        System.out.println("Wrote table.md and chart.svg in " + out);
        return failed ? CommandLine.ExitCode.SOFTWARE : CommandLine.ExitCode.OK;
    }

    private void measureAll() throws IOException {
        System.out.printf("%d cores, %s %s, Java %s%n", Runtime.getRuntime().availableProcessors(),
                System.getProperty("os.name"), System.getProperty("os.arch"), Runtime.version());
        List<Contender> contenders =
                targets.stream().map(target -> new Contender(target, bench, dir, duration(warmup))).toList();
        try {
            for (Load load : loads) {
                System.out.printf("%n%s: %s%n", load, load.describe());
                compare(load, new ArrayList<>(contenders));
            }
        } finally {
            contenders.forEach(Contender::close);
        }
    }

    private enum Phase { WARMUP, RATE, LATENCY }

    /** A contender that fails sits out the rest of the load. */
    private void compare(Load load, List<Contender> field) throws IOException {
        field.removeIf(contender -> contender.target == Target.sync_loop && !load.persistent);
        round(load, field, Phase.WARMUP, loadWarmup > 0 ? 1 : 0);
        round(load, field, Phase.RATE, runs);
        field.removeIf(contender -> contender.target.role == Target.Role.CAP && contender.target != Target.sync_loop);
        round(load, field, Phase.LATENCY, latencyRuns);
    }

    private void round(Load load, List<Contender> field, Phase phase, int times) throws IOException {
        for (int i = 0; i < times; i++) {
            for (Contender contender : List.copyOf(field)) {
                if (!measure(load, contender, phase)) {
                    field.remove(contender);
                }
            }
            // No broker always runs just after the same other, whose writes may still be reaching the disk.
            Collections.reverse(field);
        }
    }

    private boolean measure(Load load, Contender contender, Phase phase) throws IOException {
        boolean paced = phase == Phase.LATENCY;
        Result result;
        try {
            result = contender.measure(load, duration(phase == Phase.WARMUP ? loadWarmup : seconds), paced ? load.offeredRate : 0);
        } catch (Exception wrapped) {
            Throwable failure = wrapped;
            while (failure instanceof ExecutionException) {
                failure = failure.getCause();
            }
            String cause = failure.toString().lines().findFirst().orElseThrow();
            System.out.printf("  %-17s FAILED: %s%n", contender.target, failure);
            results.add(load, contender.target, paced, Result.rateOnly(Double.NaN), cause);
            failed = true;
            return false;
        }
        if (phase != Phase.WARMUP) {
            results.add(load, contender.target, paced, result, "");
            System.out.printf("  %-17s %,9.0f/s  %s%n", contender.target, result.rate(), paced
                    ? "p50 %.2f ms, p99 %.2f ms".formatted(result.p50Millis(), result.p99Millis())
                    : Report.number("broker %.1f us", result.brokerMicros()) + Report.number(", client %.1f us", result.clientMicros()));
        }
        return true;
    }

    private static Duration duration(double seconds) {
        return Duration.ofMillis(Math.round(seconds * 1000));
    }
}
