package io.github.waybillmq.bench;

import com.ibm.mq.jakarta.jms.MQConnectionFactory;
import com.ibm.msg.client.jakarta.wmq.WMQConstants;
import io.github.waybillmq.bench.Load.Shape;
import jakarta.jms.BytesMessage;
import jakarta.jms.Connection;
import jakarta.jms.ConnectionFactory;
import jakarta.jms.DeliveryMode;
import jakarta.jms.Destination;
import jakarta.jms.JMSException;
import jakarta.jms.MessageConsumer;
import jakarta.jms.MessageProducer;
import jakarta.jms.Session;
import java.util.HashMap;
import java.util.Map;

/** A JMS client, with its default settings. */
final class JmsLink implements Link {
    private final int port;
    private final Load load;
    private final Connection connection;
    /** Without a producer for each reply queue, IBM's client opens and closes the queue for every reply. */
    private final Map<Destination, MessageProducer> repliers = new HashMap<>();
    private Session session;
    private MessageProducer producer;
    private MessageConsumer consumer;
    private Destination replyTo;
    private BytesMessage received;

    private JmsLink(ConnectionFactory factory, int port, Load load) throws JMSException {
        this.port = port;
        this.load = load;
        connection = factory.createConnection();
    }

    static Link openWire(int port, Load load) throws JMSException {
        String url = (load.encrypted() ? "ssl://" : "tcp://") + Broker.address(port);
        return new JmsLink(new org.apache.activemq.ActiveMQConnectionFactory(url), port, load);
    }

    static Link artemisCore(int port, Load load) throws JMSException {
        String url = Broker.url(port) + "?sslEnabled=" + load.encrypted();
        return new JmsLink(new org.apache.activemq.artemis.jms.client.ActiveMQConnectionFactory(url), port, load);
    }

    static Link ibm(int port, Load load) throws JMSException {
        MQConnectionFactory factory = addressed(new MQConnectionFactory(), port, Launch.channel(load));
        if (load.encrypted()) {
            factory.setSSLCipherSuite("*TLS13");
        }
        return new JmsLink(factory, port, load);
    }

    static <F extends MQConnectionFactory> F addressed(F factory, int port, String channel) throws JMSException {
        factory.setTransportType(WMQConstants.WMQ_CM_CLIENT);
        factory.setConnectionNameList(Broker.HOST + "(" + port + ")");
        factory.setChannel(channel);
        return factory;
    }

    @Override
    public void produce(int index) throws JMSException {
        start("producer" + index);
        producer = session.createProducer(
                load.shape == Shape.FAN_OUT ? session.createTopic(DESTINATION) : session.createQueue(DESTINATION));
        producer.setDeliveryMode(load.persistent ? DeliveryMode.PERSISTENT : DeliveryMode.NON_PERSISTENT);
        if (load.shape == Shape.REQUEST_REPLY) {
            replyTo = session.createQueue(Link.replyQueue(index));
            consumer = session.createConsumer(replyTo);
        }
    }

    @Override
    public void consume(int index) throws JMSException {
        start("consumer" + index);
        consumer = switch (load.shape) {
            case QUEUE, REQUEST_REPLY -> session.createConsumer(session.createQueue(DESTINATION));
            case SELECTORS -> session.createConsumer(session.createQueue(DESTINATION), "lane = " + index);
            case FAN_OUT -> session.createDurableSubscriber(session.createTopic(DESTINATION), "bench");
        };
    }

    @Override
    public void send(byte[] body, int lane) throws JMSException {
        BytesMessage message = message(body);
        message.setJMSReplyTo(replyTo);
        if (load.shape == Shape.SELECTORS) {
            message.setIntProperty("lane", lane);
        }
        producer.send(message);
    }

    @Override
    public byte[] receive(int millis) throws JMSException {
        received = (BytesMessage) consumer.receive(millis);
        if (received == null) {
            return null;
        }
        byte[] body = new byte[(int) received.getBodyLength()];
        received.readBytes(body);
        return body;
    }

    @Override
    public void reply(byte[] body) throws JMSException {
        Destination to = received.getJMSReplyTo();
        if (!repliers.containsKey(to)) {
            repliers.put(to, session.createProducer(to));
        }
        repliers.get(to).send(message(body));
    }

    @Override
    public void commit() throws JMSException {
        if (load.transactionSize > 0) {
            session.commit();
        }
    }

    @Override
    public void close() throws JMSException {
        connection.close();
    }

    private void start(String name) throws JMSException {
        // IBM's client refuses an id that any connection in the process has, even one to a broker that failed.
        connection.setClientID(name + "-" + port);
        connection.start();
        boolean transacted = load.transactionSize > 0;
        session = connection.createSession(transacted, transacted ? Session.SESSION_TRANSACTED : Session.AUTO_ACKNOWLEDGE);
    }

    private BytesMessage message(byte[] body) throws JMSException {
        BytesMessage message = session.createBytesMessage();
        message.writeBytes(body);
        return message;
    }
}
