package io.github.waybillmq.bench;

import io.github.waybillmq.bench.Run.Result;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.function.ToDoubleFunction;

/** The results of one load, as a table of medians and a line of ratios for each pairing of Waybill and a peer. */
final class Report {
    private final Map<Target, List<Result>> results = new EnumMap<>(Target.class);
    private final boolean withLatency;

    Report(boolean withLatency) {
        this.withLatency = withLatency;
    }

    void add(Target target, Result result) {
        results.computeIfAbsent(target, first -> new ArrayList<>()).add(result);
    }

    void print() {
        String row = "  %-17s %-28s %-24s %-14s %-12s" + (withLatency ? " %-8s %s%n" : "%n");
        System.out.printf(row, "", "messages/s (min-max)", "broker us/msg (min-max)", "client us/msg", "resident MB",
                "p50 ms", "p99 ms (min-max)");
        for (Target target : results.keySet()) {
            System.out.printf(row, target,
                    withSpread("%,.0f", target, Result::rate),
                    withSpread("%.1f", target, Result::brokerMicros),
                    String.format("%.1f", median(target, Result::clientMicros)),
                    String.format("%.0f", median(target, Result::residentMegabytes)),
                    String.format("%.2f", median(target, Result::p50Millis)),
                    withSpread("%.2f", target, Result::p99Millis));
        }
        for (Target ours : results.keySet()) {
            for (Target peer : results.keySet()) {
                if (!ours.isPeer() && peer.isPeer()) {
                    printRatios(ours, peer);
                }
            }
        }
    }

    private void printRatios(Target ours, Target peer) {
        System.out.printf(
                "  %s / %s: rate %.2fx, broker CPU per message %.2fx" + (withLatency ? ", p99 %.2fx%n" : "%n"),
                ours, peer,
                median(ours, Result::rate) / median(peer, Result::rate),
                median(ours, Result::brokerMicros) / median(peer, Result::brokerMicros),
                median(ours, Result::p99Millis) / median(peer, Result::p99Millis));
    }

    private String withSpread(String format, Target target, ToDoubleFunction<Result> figure) {
        double[] values = sorted(target, figure);
        return String.format(format + " (" + format + "-" + format + ")",
                median(target, figure), values[0], values[values.length - 1]);
    }

    private double median(Target target, ToDoubleFunction<Result> figure) {
        double[] values = sorted(target, figure);
        return (values[(values.length - 1) / 2] + values[values.length / 2]) / 2;
    }

    private double[] sorted(Target target, ToDoubleFunction<Result> figure) {
        return results.get(target).stream().mapToDouble(figure).sorted().toArray();
    }
}
