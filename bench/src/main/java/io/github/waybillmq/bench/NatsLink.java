package io.github.waybillmq.bench;

import io.github.waybillmq.bench.Load.Shape;
import io.nats.client.Connection;
import io.nats.client.ErrorListener;
import io.nats.client.IterableConsumer;
import io.nats.client.JetStream;
import io.nats.client.Message;
import io.nats.client.Nats;
import io.nats.client.Options;
import io.nats.client.api.AckPolicy;
import io.nats.client.api.ConsumerConfiguration;
import io.nats.client.api.RetentionPolicy;
import io.nats.client.api.StorageType;
import io.nats.client.api.StreamConfiguration;
import io.nats.client.impl.Headers;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Future;

/** NATS's own client, with a JetStream stream for each load. README.md says how each is expressed. */
final class NatsLink implements Link {
    private static final String REPLY_TO = "Reply-To";

    private final Load load;
    private final Connection connection;
    private final JetStream jetStream;
    private final List<Future<?>> unconfirmed = new ArrayList<>();
    private final List<Message> unacknowledged = new ArrayList<>();
    private IterableConsumer consumer;
    private Headers headers;

    NatsLink(int port, Load load) throws Exception {
        this.load = load;
        connection = Nats.connect(Options.builder()
                .server((load.encrypted() ? "tls://" : "nats://") + Broker.address(port))
                .connectionTimeout(Duration.ofSeconds(10)).noReconnect().errorListener(new ErrorListener() {}).build());
        jetStream = connection.jetStream();
    }

    @Override
    public void produce(int index) throws Exception {
        if (load.shape == Shape.REQUEST_REPLY) {
            String subject = load + ".reply" + index;
            headers = new Headers().put(REPLY_TO, subject);
            listen("producer" + index, subject);
        }
    }

    @Override
    public void consume(int index) throws Exception {
        if (index == 0) {
            connection.jetStreamManagement().addStream(StreamConfiguration.builder()
                    .name(load.name()).subjects(load + ".*")
                    .retentionPolicy(load.shape == Shape.FAN_OUT ? RetentionPolicy.Interest : RetentionPolicy.WorkQueue)
                    .storageType(load.persistent ? StorageType.File : StorageType.Memory).build());
        }
        boolean shared = load.shape == Shape.QUEUE || load.shape == Shape.REQUEST_REPLY;
        listen(shared ? "shared" : "consumer" + index, subject(index));
    }

    @Override
    public void send(byte[] body, int lane) {
        if (load.persistent) {
            unconfirmed.add(jetStream.publishAsync(subject(lane), headers, body));
        } else {
            connection.publish(subject(lane), body);
        }
    }

    @Override
    public byte[] receive(int millis) throws Exception {
        Message message = consumer.nextMessage(millis);
        if (message == null) {
            return null;
        }
        unacknowledged.add(message);
        return message.getData();
    }

    @Override
    public void reply(byte[] body) {
        unconfirmed.add(jetStream.publishAsync(unacknowledged.get(0).getHeaders().getFirst(REPLY_TO), body));
    }

    @Override
    public void commit() throws Exception {
        for (Future<?> confirmation : unconfirmed) {
            confirmation.get();
        }
        unconfirmed.clear();
        unacknowledged.forEach(Message::ack);
        unacknowledged.clear();
    }

    /** Waits for the server to work off the acknowledgements, which it would otherwise do during another's run. */
    @Override
    public void close() throws Exception {
        connection.flush(Duration.ofSeconds(5));
        while (connection.jetStreamManagement().getStreamInfo(load.name()).getStreamState().getMsgCount() > 0) {
            Thread.sleep(10);
        }
        connection.close();
    }

    private String subject(int lane) {
        return load + "." + (load.shape == Shape.SELECTORS ? lane : 0);
    }

    private void listen(String durable, String subject) throws Exception {
        consumer = connection.getStreamContext(load.name()).createOrUpdateConsumer(ConsumerConfiguration.builder()
                .durable(durable).filterSubject(subject).ackPolicy(AckPolicy.Explicit)
                .maxAckPending((long) PREFETCH * load.consumers).build()).iterate();
    }
}
