package io.github.waybillmq.interop.activemq;

import io.github.waybillmq.interop.Client;
import io.github.waybillmq.interop.JmsTest;
import io.github.waybillmq.interop.Waybill;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import jakarta.jms.Queue;
import jakarta.jms.Session;
import java.util.stream.IntStream;
import org.apache.activemq.ActiveMQConnection;
import org.apache.activemq.ActiveMQConnectionFactory;
import org.apache.activemq.command.ActiveMQQueue;

/** The base of tests that only ActiveMQ's client can run. */
abstract class ActiveMqTest extends JmsTest {
    @Override
    protected Client client() {
        return Client.ACTIVEMQ;
    }

    /** Returns a started connection whose URL has these options. */
    protected ActiveMQConnection connectWith(String options) throws JMSException {
        return (ActiveMQConnection) connect(new ActiveMQConnectionFactory(Client.activeMqUrl(server) + "?" + options));
    }

    /** Returns an AUTO_ACKNOWLEDGE session on such a connection. */
    protected Session sessionWith(String options) throws JMSException {
        return session(connectWith(options), Session.AUTO_ACKNOWLEDGE);
    }

    /** Names a queue that nobody has defined. */
    protected static ActiveMQQueue undefinedQueue() {
        return new ActiveMQQueue(Waybill.uniqueName("auto"));
    }

    protected static String[] numbers(int count) {
        return IntStream.range(0, count).mapToObj(Integer::toString).toArray(String[]::new);
    }

    /** Takes the dead letter that a message became. */
    protected Message deadLetterOf(Message original) throws JMSException {
        Queue deadLetters = new ActiveMQQueue("ActiveMQ.DLQ");
        return receive(session().createConsumer(deadLetters, "JMSMessageID = '" + original.getJMSMessageID() + "'"));
    }
}
