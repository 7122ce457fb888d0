import jakarta.jms.ConnectionFactory;
import jakarta.jms.JMSContext;
import jakarta.jms.JMSException;
import jakarta.jms.Queue;
import jakarta.jms.TextMessage;
import org.apache.activemq.ActiveMQConnectionFactory;

/** Sends a message and receives it through ActiveMQ's client. An argument replaces the address. */
public class HelloActiveMq {
    public static void main(String[] args) throws JMSException {
        ConnectionFactory factory = new ActiveMQConnectionFactory(args.length > 0 ? args[0] : "tcp://localhost:61616");

        try (JMSContext context = factory.createContext()) {
            Queue queue = context.createQueue("greetings");
            context.createProducer().send(queue, "hello from ActiveMQ's client");
            TextMessage received = (TextMessage) context.createConsumer(queue).receive(5000);
            System.out.println("Received: " + received.getText());
        }
    }
}
