package io.github.waybillmq.bench;

import static java.nio.file.StandardOpenOption.APPEND;
import static java.nio.file.StandardOpenOption.CREATE;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.ToDoubleFunction;

/**
 * The file of results, with a line of tab-separated values for each run. For each load and target, the runs of the
 * latest command replace those before.
 */
final class Results {
    /** The runs of one command on one load and target. The failure is empty if all went well. */
    static final class Cell {
        private final String started;
        private final List<Result> runs = new ArrayList<>();
        String failure = "";

        private Cell(String started) {
            this.started = started;
        }

        /** Returns the figure from each run that has it, in ascending order. */
        double[] sorted(ToDoubleFunction<Result> figure) {
            return runs.stream().mapToDouble(figure).filter(Double::isFinite).sorted().toArray();
        }

        double median(ToDoubleFunction<Result> figure) {
            double[] values = sorted(figure);
            return values.length == 0 ? Double.NaN : (values[(values.length - 1) / 2] + values[values.length / 2]) / 2;
        }
    }

    private record Key(Load load, Target target, boolean paced) {}

    private final Path file;
    private final String started = Instant.now().toString();
    private final Map<Key, Cell> cells = new HashMap<>();

    Results(Path file) throws IOException {
        this.file = file;
        if (Files.exists(file)) {
            Files.readAllLines(file).forEach(this::take);
        }
    }

    void add(Load load, Target target, boolean paced, Result result, String failure) throws IOException {
        String line = "%s\t%s\t%s\t%s\t%s\t%s\t%s\t%s\t%s\t%s\t%s".formatted(started, load, target, paced,
                result.rate(), result.brokerMicros(), result.clientMicros(), result.residentMegabytes(),
                result.p50Millis(), result.p99Millis(), failure.replaceAll("\\s+", " "));
        Files.write(file, List.of(line), CREATE, APPEND);
        take(line);
    }

    Cell rates(Load load, Target target) {
        return cells.getOrDefault(new Key(load, target, false), new Cell(started));
    }

    Cell latencies(Load load, Target target) {
        return cells.getOrDefault(new Key(load, target, true), new Cell(started));
    }

    private void take(String line) {
        String[] fields = line.split("\t", -1);
        Key key = new Key(Load.valueOf(fields[1]), Target.valueOf(fields[2]), Boolean.parseBoolean(fields[3]));
        Cell cell = cells.compute(key, (same, old) -> old != null && old.started.equals(fields[0]) ? old : new Cell(fields[0]));
        double[] figures = Arrays.stream(fields, 4, 10).mapToDouble(Double::parseDouble).toArray();
        cell.runs.add(new Result(figures[0], figures[1], figures[2], figures[3], figures[4], figures[5]));
        cell.failure += fields[10];
    }
}
