package io.github.waybillmq.bench;

import io.github.waybillmq.bench.Target.Role;
import java.util.List;
import java.util.stream.Stream;

/** The median rates as an SVG: a panel of bars for each load, each panel on its own scale from zero. */
final class Chart {
    private static final int COLUMNS = 2;
    private static final int MARGIN = 16;
    private static final int TITLE_HEIGHT = 48;
    private static final int ROW_HEIGHT = 16;
    private static final int LABEL_WIDTH = 116;
    private static final int BAR_WIDTH = 230;
    private static final int PANEL_WIDTH = 420;

    private Chart() {}

    static String svg(Results results) {
        List<Target> targets = Stream.of(Role.OURS, Role.PEER).flatMap(role -> Report.targets(role).stream())
                .filter(target -> Stream.of(Load.values()).anyMatch(load -> Double.isFinite(rate(results, load, target))))
                .toList();
        int panelHeight = (targets.size() + 2) * ROW_HEIGHT;
        int rows = (Load.values().length + COLUMNS - 1) / COLUMNS;
        StringBuilder svg = new StringBuilder("""
                <svg xmlns="http://www.w3.org/2000/svg" width="%d" height="%d" font-family="sans-serif" font-size="12">
                <rect width="100%%" height="100%%" fill="white"/>
                <text x="%d" y="24" font-size="15">Messages a second. Each load has its own scale.</text>
                """.formatted(MARGIN + COLUMNS * PANEL_WIDTH, TITLE_HEIGHT + rows * panelHeight, MARGIN));
        for (Load load : Load.values()) {
            svg.append("<g transform=\"translate(%d %d)\">\n<text y=\"4\" font-weight=\"bold\">%s</text>\n".formatted(
                    MARGIN + load.ordinal() % COLUMNS * PANEL_WIDTH,
                    TITLE_HEIGHT + load.ordinal() / COLUMNS * panelHeight, load));
            bars(svg, targets, targets.stream().map(target -> rate(results, load, target)).toList());
            svg.append("</g>\n");
        }
        return svg.append("</svg>\n").toString();
    }

    private static double rate(Results results, Load load, Target target) {
        return results.rates(load, target).median(Result::rate);
    }

    private static void bars(StringBuilder svg, List<Target> targets, List<Double> rates) {
        double highest = rates.stream().filter(Double::isFinite).max(Double::compare).orElse(1.0);
        for (int i = 0; i < targets.size(); i++) {
            double rate = rates.get(i);
            long width = Math.round(rate / highest * BAR_WIDTH);
            int baseline = (i + 1) * ROW_HEIGHT + 6;
            svg.append("""
                    <text y="%d">%s</text><rect x="%d" y="%d" width="%d" height="12" fill="%s"/><text x="%d" y="%d">%s</text>
                    """.formatted(baseline, targets.get(i), LABEL_WIDTH, baseline - 10, width,
                    targets.get(i).role == Role.OURS ? "#1f6feb" : "#9aa4af", LABEL_WIDTH + width + 4, baseline,
                    Double.isFinite(rate) ? Report.number("%,.0f", rate) : "not measured"));
        }
    }
}
