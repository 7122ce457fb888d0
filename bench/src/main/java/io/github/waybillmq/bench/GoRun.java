package io.github.waybillmq.bench;

import java.io.BufferedReader;
import java.io.IOException;
import java.time.Duration;
import java.util.Arrays;

/** One run of bench/goload, whose documentation gives the lines that it prints. */
final class GoRun {
    private GoRun() {}

    static Result measure(Broker broker, Load load, Duration duration, int offeredRate) throws Exception {
        Process process = new ProcessBuilder(broker.launch.built("goload"),
                "-address=" + Broker.address(broker.port(load)), "-channel=" + Launch.channel(load),
                "-trust=" + (load.encrypted() ? broker.launch.built("tls/tls.crt") : ""),
                "-shape=" + load.shape, "-producers=" + load.producers, "-consumers=" + load.consumers,
                "-bytes=" + load.bodyBytes, "-transaction=" + load.transactionSize, "-persistent=" + load.persistent,
                "-duration=" + duration.toMillis() + "ms", "-rate=" + offeredRate).redirectErrorStream(true).start();
        try (BufferedReader output = process.inputReader()) {
            expect(output, "ready");
            Meter meter = new Meter(broker, process.toHandle());
            double[] figures = Arrays.stream(expect(output, "done ").split(" ")).mapToDouble(Double::parseDouble).toArray();
            meter.stop();
            process.getOutputStream().close();
            process.waitFor();
            return meter.result(figures[0], figures[1], figures[2], figures[3]);
        } finally {
            process.destroyForcibly();
        }
    }

    private static String expect(BufferedReader output, String prefix) throws IOException {
        String line = output.readLine();
        if (line == null || !line.startsWith(prefix)) {
            throw new IOException("goload said: " + line);
        }
        return line.substring(prefix.length());
    }
}
