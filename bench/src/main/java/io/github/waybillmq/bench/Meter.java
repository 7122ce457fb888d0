package io.github.waybillmq.bench;

import java.io.IOException;
import java.util.List;

/** Counts the CPU time of a broker and its client, from when it is made until it is stopped. */
final class Meter {
    private final Broker broker;
    private final ProcessHandle client;
    private final List<ProcessHandle> brokerProcesses;
    private long brokerNanos;
    private long clientNanos;

    Meter(Broker broker, ProcessHandle client) {
        this.broker = broker;
        this.client = client;
        brokerProcesses = broker.processes();
        brokerNanos = -cpuNanos(brokerProcesses);
        clientNanos = -cpuNanos(List.of(client));
    }

    void stop() {
        brokerNanos += cpuNanos(brokerProcesses);
        clientNanos += cpuNanos(List.of(client));
    }

    double brokerMillis() {
        return brokerNanos / 1e6;
    }

    Result result(double messages, double elapsedNanos, double p50Nanos, double p99Nanos) throws IOException {
        return new Result(messages * 1e9 / elapsedNanos, brokerNanos / 1e3 / messages, clientNanos / 1e3 / messages,
                broker.residentMegabytes(), p50Nanos / 1e6, p99Nanos / 1e6);
    }

    private static long cpuNanos(List<ProcessHandle> processes) {
        return processes.stream().flatMap(process -> process.info().totalCpuDuration().stream())
                .mapToLong(time -> time.toNanos()).sum();
    }
}
