package io.github.waybillmq.bench;

import com.rabbitmq.client.AMQP.BasicProperties;
import com.rabbitmq.client.Channel;
import com.rabbitmq.client.Connection;
import com.rabbitmq.client.ConnectionFactory;
import com.rabbitmq.client.Delivery;
import com.rabbitmq.client.MessageProperties;
import io.github.waybillmq.bench.Load.Shape;
import java.io.IOException;
import java.util.Map;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import javax.net.ssl.SSLContext;

/** RabbitMQ's own client, with publisher confirms and quorum queues. README.md says how each load is expressed. */
final class RabbitLink implements Link {
    private final Load load;
    private final Connection connection;
    private final Channel channel;
    private final String exchange;
    private final BlockingQueue<Delivery> inbox = new LinkedBlockingQueue<>();
    private BasicProperties properties;
    private Delivery unacknowledged;

    RabbitLink(int port, Load load) throws Exception {
        this.load = load;
        ConnectionFactory factory = new ConnectionFactory();
        factory.setHost(Broker.HOST);
        factory.setPort(port);
        factory.setAutomaticRecoveryEnabled(false);
        if (load.encrypted()) {
            factory.useSslProtocol(SSLContext.getDefault());
        }
        connection = factory.newConnection();
        channel = connection.createChannel();
        exchange = load.shape == Shape.FAN_OUT ? "amq.fanout" : "";
        properties = load.persistent ? MessageProperties.MINIMAL_PERSISTENT_BASIC : MessageProperties.MINIMAL_BASIC;
        if (load.persistent) {
            channel.confirmSelect();
        }
    }

    @Override
    public void produce(int index) throws IOException {
        if (load.shape == Shape.REQUEST_REPLY) {
            properties = properties.builder().replyTo(Link.replyQueue(index)).build();
            listen(Link.replyQueue(index));
        }
    }

    @Override
    public void consume(int index) throws IOException {
        listen(queue(index));
        if (load.shape == Shape.FAN_OUT) {
            channel.queueBind(queue(index), exchange, "");
        }
    }

    @Override
    public void send(byte[] body, int lane) throws IOException {
        channel.basicPublish(exchange, queue(lane), properties, body);
    }

    @Override
    public byte[] receive(int millis) throws InterruptedException {
        Delivery delivery = inbox.poll(millis, TimeUnit.MILLISECONDS);
        if (delivery == null) {
            return null;
        }
        unacknowledged = delivery;
        return delivery.getBody();
    }

    @Override
    public void reply(byte[] body) throws IOException {
        channel.basicPublish("", unacknowledged.getProperties().getReplyTo(), properties, body);
    }

    @Override
    public void commit() throws Exception {
        if (load.persistent) {
            channel.waitForConfirmsOrDie();
            if (unacknowledged != null) {
                channel.basicAck(unacknowledged.getEnvelope().getDeliveryTag(), true);
                unacknowledged = null;
            }
        }
    }

    @Override
    public void close() throws Exception {
        channel.close();
        connection.close();
    }

    private String queue(int consumer) {
        return load.shape == Shape.FAN_OUT || load.shape == Shape.SELECTORS ? load.name() + consumer : load.name();
    }

    private void listen(String queue) throws IOException {
        channel.queueDeclare(queue, true, false, false, Map.of("x-queue-type", load.persistent ? "quorum" : "classic"));
        channel.basicQos(PREFETCH);
        channel.basicConsume(queue, !load.persistent, (tag, delivery) -> inbox.add(delivery), tag -> {});
    }
}
