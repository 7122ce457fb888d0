package io.github.waybillmq.bench;

/** The loads. A transaction size of 0 means AUTO_ACKNOWLEDGE; messages are persistent unless said. */
enum Load {
    single(Shape.QUEUE, 1, 1, 1024, 0, true, 500),
    many(Shape.QUEUE, 16, 16, 1024, 0, true, 1000),
    batch(Shape.QUEUE, 4, 4, 1024, 100, true, 2000),
    commit(Shape.QUEUE, 8, 8, 2048, 1, true, 1000),
    nonpersistent(Shape.QUEUE, 4, 4, 1024, 0, false, 10000),
    large(Shape.QUEUE, 4, 4, 65536, 0, true, 300),
    selectors(Shape.SELECTORS, 4, 4, 1024, 0, true, 1000),
    fanout(Shape.FAN_OUT, 4, 10, 1024, 0, true, 200),
    reply(Shape.REQUEST_REPLY, 4, 4, 1024, 0, true, 300),
    tls(Shape.QUEUE, 16, 16, 1024, 0, true, 1000);

    /** How messages get from producers to consumers. */
    enum Shape {
        QUEUE("one queue"),
        SELECTORS("one queue, a selector for each consumer"),
        FAN_OUT("durable subscribers, counting deliveries"),
        REQUEST_REPLY("request and reply, counting round trips");

        private final String description;

        Shape(String description) {
            this.description = description;
        }
    }

    final Shape shape;
    final int producers;
    final int consumers;
    final int bodyBytes;
    final int transactionSize;
    final boolean persistent;
    /** Messages a second while latency is measured: low enough for every peer to keep up. */
    final int offeredRate;

    Load(Shape shape, int producers, int consumers, int bodyBytes, int transactionSize, boolean persistent,
            int offeredRate) {
        this.shape = shape;
        this.producers = producers;
        this.consumers = consumers;
        this.bodyBytes = bodyBytes;
        this.transactionSize = transactionSize;
        this.persistent = persistent;
        this.offeredRate = offeredRate;
    }

    /** Returns how many times each message is delivered. */
    int copies() {
        return shape == Shape.FAN_OUT ? consumers : 1;
    }

    /** Returns how many messages are sent, or received, between commits. */
    int batchSize() {
        return Math.max(1, transactionSize);
    }

    boolean encrypted() {
        return this == tls;
    }

    String describe() {
        return String.format("%d producing, %d consuming, %d KB, %s, %s, %s%s",
                producers, consumers, bodyBytes / 1024, persistent ? "persistent" : "non-persistent",
                transactionSize == 0 ? "auto-acknowledge" : "transactions of " + transactionSize, shape.description,
                encrypted() ? ", TLS" : "");
    }
}
