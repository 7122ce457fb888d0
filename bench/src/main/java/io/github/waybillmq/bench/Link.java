package io.github.waybillmq.bench;

/** One connection of a vendor's client, which either produces or consumes a load. One thread uses it at a time. */
interface Link {
    /** The queue or topic of every load. */
    String DESTINATION = "BENCH";
    /** How many messages a consumer may be sent ahead, where the client leaves it open. It is ActiveMQ's default. */
    int PREFETCH = 1000;

    /** Connects to a port on loopback. */
    interface Opener {
        Link open(int port, Load load) throws Exception;
    }

    static String replyQueue(int producer) {
        return DESTINATION + ".REPLY" + producer;
    }

    /** Becomes the load's producer of this index. Consumers are opened first. */
    void produce(int index) throws Exception;

    void consume(int index) throws Exception;

    /** In a load with selectors, the lane is the index of the consumer that must get the message. */
    void send(byte[] body, int lane) throws Exception;

    /** Returns the next body, which for a producer is a reply, or null if none came in time. */
    byte[] receive(int millis) throws Exception;

    /** Answers the message last received. */
    void reply(byte[] body) throws Exception;

    /** Acknowledges what was received, and waits until the broker has confirmed every persistent send. */
    void commit() throws Exception;

    void close() throws Exception;
}
