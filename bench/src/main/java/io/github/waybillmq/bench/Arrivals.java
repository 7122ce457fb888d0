package io.github.waybillmq.bench;

import java.util.BitSet;
import java.util.List;
import java.util.stream.LongStream;

/** The messages that one thread received, and how long each took. */
final class Arrivals {
    private final BitSet numbers = new BitSet();
    private final LongStream.Builder latencies = LongStream.builder();
    private long count;

    void add(int number) {
        numbers.set(number);
        count++;
    }

    void addLatency(long nanos) {
        latencies.add(nanos);
    }

    /** Fails unless these threads together received the numbers from 0 to sent - 1, each exactly once. */
    static void check(List<Arrivals> threads, int sent) {
        BitSet all = new BitSet();
        long count = 0;
        for (Arrivals arrivals : threads) {
            all.or(arrivals.numbers);
            count += arrivals.count;
        }
        if (count != sent || all.nextClearBit(0) != sent) {
            throw new IllegalStateException(sent + " messages were sent, and " + count + " arrived, "
                    + all.cardinality() + " of them distinct");
        }
    }

    static long[] sortedLatencies(List<Arrivals> threads) {
        return threads.stream().flatMapToLong(arrivals -> arrivals.latencies.build()).sorted().toArray();
    }
}
