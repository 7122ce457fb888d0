import com.ibm.mq.jakarta.jms.MQConnectionFactory;
import com.ibm.msg.client.jakarta.wmq.WMQConstants;
import jakarta.jms.Connection;
import jakarta.jms.ConnectionFactory;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import jakarta.jms.MessageConsumer;
import jakarta.jms.MessageProducer;
import jakarta.jms.Session;
import java.util.Enumeration;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.activemq.ActiveMQConnectionFactory;
import org.apache.activemq.RedeliveryPolicy;

/**
 * Drains a queue of an old broker into Waybill.
 *
 * <p>Each batch is committed at Waybill before it is committed at the old broker. A failure between
 * the two repeats that batch on the next run, and loses nothing.
 */
public class Relay {
    private static final String USAGE = """
            usage: Relay FROM TO QUEUE [NEW_QUEUE]
            FROM and TO are ActiveMQ URLs, such as tcp://HOST:61616, or else mq://HOST:PORT/QMGR/CHANNEL.
            Logins come from FROM_USER, FROM_PASSWORD, TO_USER and TO_PASSWORD.""";
    private static final Pattern MQ_ADDRESS = Pattern.compile("mq://([^/]+):(\\d+)/([^/]*)/(.+)");
    private static final Pattern SET_BY_BROKER = Pattern.compile(
            "JMSX(?!Group)|JMS_IBM_(?!Format|MsgType|Feedback|Encoding|Character_Set|Report_|Last_Msg_In_Group)");
    private static final int BATCH = 100;
    /** How long the old queue must give nothing before it counts as empty. */
    private static final long IDLE_MS = 5000;

    public static void main(String[] args) throws JMSException {
        if (args.length < 3 || args.length > 4) {
            System.err.println(USAGE);
            System.exit(2);
        }
        try (Connection from = connect(args[0], "FROM"); Connection to = connect(args[1], "TO")) {
            Session source = from.createSession(true, Session.SESSION_TRANSACTED);
            Session target = to.createSession(true, Session.SESSION_TRANSACTED);
            MessageProducer producer = target.createProducer(target.createQueue(args[args.length - 1]));
            MessageConsumer consumer = source.createConsumer(source.createQueue(args[2]));
            from.start();

            long moved = 0;
            for (int count; (count = forwardBatch(consumer, producer)) > 0; moved += count) {
                target.commit();
                source.commit();
            }
            System.out.println("Moved " + moved + " messages.");
        }
    }

    private static int forwardBatch(MessageConsumer consumer, MessageProducer producer) throws JMSException {
        for (int count = 0; count < BATCH; count++) {
            Message message = count == 0 ? consumer.receive(IDLE_MS) : consumer.receiveNoWait();
            if (message == null) {
                return count;
            }
            long expires = message.getJMSExpiration();
            long timeToLive = expires == 0 ? 0 : Math.max(1, expires - System.currentTimeMillis());
            recordOldId(message);
            producer.send(message, message.getJMSDeliveryMode(), message.getJMSPriority(), timeToLive);
        }
        return BATCH;
    }

    /** Sending gives a message a new id. The old one lets a reader recognise a repeat. */
    private static void recordOldId(Message message) throws JMSException {
        Map<String, Object> properties = new LinkedHashMap<>();
        for (Enumeration<?> names = message.getPropertyNames(); names.hasMoreElements(); ) {
            String name = (String) names.nextElement();
            if (!SET_BY_BROKER.matcher(name).lookingAt()) {
                properties.put(name, message.getObjectProperty(name));
            }
        }
        properties.put("relayedMessageId", message.getJMSMessageID());
        message.clearProperties(); // a received message's are read-only until then
        for (Map.Entry<String, Object> property : properties.entrySet()) {
            message.setObjectProperty(property.getKey(), property.getValue());
        }
    }

    private static Connection connect(String address, String side) throws JMSException {
        Matcher mq = MQ_ADDRESS.matcher(address);
        ConnectionFactory factory = mq.matches() ? ibmFactory(mq) : activeMqFactory(address);
        return factory.createConnection(System.getenv(side + "_USER"), System.getenv(side + "_PASSWORD"));
    }

    private static ConnectionFactory ibmFactory(Matcher address) throws JMSException {
        MQConnectionFactory factory = new MQConnectionFactory();
        factory.setTransportType(WMQConstants.WMQ_CM_CLIENT);
        factory.setHostName(address.group(1));
        factory.setPort(Integer.parseInt(address.group(2)));
        factory.setQueueManager(address.group(3));
        factory.setChannel(address.group(4));
        return factory;
    }

    private static ConnectionFactory activeMqFactory(String url) {
        ActiveMQConnectionFactory factory = new ActiveMQConnectionFactory(url);
        // Otherwise a few failed runs would dead-letter the first batch at the old broker.
        factory.getRedeliveryPolicy().setMaximumRedeliveries(RedeliveryPolicy.NO_MAXIMUM_REDELIVERIES);
        return factory;
    }
}
