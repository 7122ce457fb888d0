import com.ibm.mq.jakarta.jms.MQConnectionFactory;
import com.ibm.msg.client.jakarta.wmq.WMQConstants;
import jakarta.jms.JMSContext;
import jakarta.jms.JMSException;
import jakarta.jms.Queue;

/** Sends a message and receives it through IBM's client. An argument replaces the address. */
public class HelloIbm {
    public static void main(String[] args) throws JMSException {
        MQConnectionFactory factory = new MQConnectionFactory();
        factory.setTransportType(WMQConstants.WMQ_CM_CLIENT);
        factory.setConnectionNameList(args.length > 0 ? args[0] : "localhost(1414)");
        factory.setQueueManager("QM1");
        factory.setChannel("DEV.APP.SVRCONN");

        try (JMSContext context = factory.createContext()) {
            Queue queue = context.createQueue("DEV.QUEUE.1");
            context.createProducer().send(queue, "hello from IBM's client");
            System.out.println("Received: " + context.createConsumer(queue).receiveBody(String.class, 5000));
        }
    }
}
