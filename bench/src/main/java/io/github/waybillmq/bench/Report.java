package io.github.waybillmq.bench;

import io.github.waybillmq.bench.Results.Cell;
import io.github.waybillmq.bench.Target.Role;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.function.ToDoubleFunction;
import java.util.stream.DoubleStream;

/** The results as Markdown: Waybill's ratios to the best peer, then a table of medians for each load. */
final class Report {
    private final Results results;
    private final StringBuilder text = new StringBuilder();

    private Report(Results results) {
        this.results = results;
    }

    static String markdown(Results results) {
        Report report = new Report(results);
        report.ratios();
        for (Load load : Load.values()) {
            report.table(load);
        }
        return report.text.toString();
    }

    static List<Target> targets(Role role) {
        return Arrays.stream(Target.values()).filter(target -> target.role == role).toList();
    }

    /** Returns an empty text for a figure that was not measured. */
    static String number(String format, double value) {
        return Double.isFinite(value) ? String.format(Locale.ROOT, format, value) : "";
    }

    private void ratios() {
        text.append("Each ratio is to the peer that is best at that figure on that load.\n\n");
        heading("Load", "Client", "Messages/s", "Rate", "Broker CPU", "p99");
        for (Load load : Load.values()) {
            ToDoubleFunction<Target> rate = target -> results.rates(load, target).median(Result::rate);
            ToDoubleFunction<Target> cpu = target -> results.rates(load, target).median(Result::brokerMicros);
            ToDoubleFunction<Target> p99 = target -> results.latencies(load, target).median(Result::p99Millis);
            for (Target ours : targets(Role.OURS)) {
                if (Double.isFinite(rate.applyAsDouble(ours))) {
                    row("`" + load + "`", "`" + ours + "`", number("%,.0f", rate.applyAsDouble(ours)),
                            number("%.2fx", rate.applyAsDouble(ours) / peers(rate).max().orElse(Double.NaN)),
                            number("%.2fx", cpu.applyAsDouble(ours) / peers(cpu).min().orElse(Double.NaN)),
                            number("%.2fx", p99.applyAsDouble(ours) / peers(p99).min().orElse(Double.NaN)));
                }
            }
        }
    }

    private static DoubleStream peers(ToDoubleFunction<Target> figure) {
        return targets(Role.PEER).stream().mapToDouble(figure).filter(Double::isFinite);
    }

    private void table(Load load) {
        text.append("\n### %s\n\n%s. Latency is at %d messages/s.\n\n".formatted(load, load.describe(), load.offeredRate));
        heading("Target", "Messages/s (lowest-highest)", "Broker µs", "Client µs", "Client cores", "Resident MB",
                "p50 ms", "p99 ms");
        StringBuilder failures = new StringBuilder();
        for (Target target : Target.values()) {
            Cell rates = results.rates(load, target);
            Cell latencies = results.latencies(load, target);
            if (rates.sorted(Result::rate).length + latencies.sorted(Result::rate).length > 0) {
                row("`" + target + "`", withSpread("%,.0f", rates, Result::rate),
                        number("%.1f", rates.median(Result::brokerMicros)),
                        number("%.1f", rates.median(Result::clientMicros)),
                        number("%.2f", rates.median(Result::clientCores)),
                        number("%.0f", rates.median(Result::residentMegabytes)),
                        number("%.2f", latencies.median(Result::p50Millis)),
                        withSpread("%.2f", latencies, Result::p99Millis));
            }
            String failure = rates.failure.isEmpty() ? latencies.failure : rates.failure;
            if (!failure.isEmpty()) {
                failures.append("\n`%s` failed: `%s`\n".formatted(target, failure.replace('`', '\'')));
            }
        }
        text.append(failures);
    }

    private static String withSpread(String format, Cell cell, ToDoubleFunction<Result> figure) {
        double[] values = cell.sorted(figure);
        return number(format, cell.median(figure)) + (values.length < 2 ? ""
                : " (" + number(format, values[0]) + "-" + number(format, values[values.length - 1]) + ")");
    }

    private void heading(String... names) {
        row(names);
        text.append("|---".repeat(names.length)).append("|\n");
    }

    private void row(String... cells) {
        text.append("| ").append(String.join(" | ", cells)).append(" |\n");
    }
}
