package io.github.waybillmq.bench;

/** What a run measured. A figure that does not apply is NaN, as the latencies are unless a rate was offered. */
record Result(double rate, double brokerMicros, double clientMicros, double residentMegabytes,
        double p50Millis, double p99Millis) {

    static Result rateOnly(double rate) {
        return new Result(rate, Double.NaN, Double.NaN, Double.NaN, Double.NaN, Double.NaN);
    }

    /** Returns how many cores the client kept busy. */
    double clientCores() {
        return rate * clientMicros / 1e6;
    }
}
