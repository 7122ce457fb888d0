package io.github.waybillmq.interop;

import com.ibm.mq.jakarta.jms.MQConnectionFactory;
import com.ibm.mq.jakarta.jms.MQQueue;
import com.ibm.mq.jakarta.jms.MQXAConnectionFactory;
import com.ibm.msg.client.jakarta.wmq.WMQConstants;
import jakarta.jms.ConnectionFactory;
import jakarta.jms.JMSException;
import jakarta.jms.Queue;
import jakarta.jms.XAConnectionFactory;
import java.util.List;
import org.apache.activemq.ActiveMQConnectionFactory;
import org.apache.activemq.ActiveMQXAConnectionFactory;
import org.apache.activemq.command.ActiveMQQueue;

/** A vendor's client. Its factories keep their default settings, apart from the address. */
public enum Client {
    IBM {
        @Override
        public int port(Waybill server) {
            return server.mqPort();
        }

        @Override
        public MQConnectionFactory factory(int port) throws JMSException {
            return addressed(new MQConnectionFactory(), port);
        }

        @Override
        public XAConnectionFactory xaFactory(int port) throws JMSException {
            return addressed(new MQXAConnectionFactory(), port);
        }

        @Override
        public ConnectionFactory reconnectingFactory(int port) throws JMSException {
            MQConnectionFactory factory = factory(port);
            factory.setClientReconnectOptions(WMQConstants.WMQ_CLIENT_RECONNECT);
            return factory;
        }

        @Override
        public Queue queue(String name) throws JMSException {
            return new MQQueue(name);
        }

        @Override
        public String topic(String... levels) {
            return String.join("/", levels);
        }
    },

    ACTIVEMQ {
        @Override
        public int port(Waybill server) {
            return server.openWirePort();
        }

        @Override
        public ActiveMQConnectionFactory factory(int port) {
            ActiveMQConnectionFactory factory = new ActiveMQConnectionFactory(url(port));
            // The client refuses to read an ObjectMessage unless the application names its packages.
            factory.setTrustedPackages(List.of("java.lang", "java.util"));
            return factory;
        }

        @Override
        public XAConnectionFactory xaFactory(int port) {
            return new ActiveMQXAConnectionFactory(url(port));
        }

        @Override
        public ConnectionFactory reconnectingFactory(int port) {
            return new ActiveMQConnectionFactory("failover:(" + url(port) + ")");
        }

        @Override
        public Queue queue(String name) {
            return new ActiveMQQueue(name);
        }

        @Override
        public String topic(String... levels) {
            return String.join(".", levels).replace('+', '*').replace('#', '>');
        }
    };

    /** Returns the server's port for this client's protocol. */
    public abstract int port(Waybill server);

    public abstract ConnectionFactory factory(int port) throws JMSException;

    public abstract XAConnectionFactory xaFactory(int port) throws JMSException;

    /** Returns a factory whose connections come back by themselves after a break. */
    public abstract ConnectionFactory reconnectingFactory(int port) throws JMSException;

    public abstract Queue queue(String name) throws JMSException;

    /** Spells a topic in this client's way. The level "+" matches any one level, and "#" all the rest. */
    public abstract String topic(String... levels);

    public ConnectionFactory factory(Waybill server) throws JMSException {
        return factory(port(server));
    }

    public ConnectionFactory reconnectingFactory(Waybill server) throws JMSException {
        return reconnectingFactory(port(server));
    }

    /** Returns the other vendor's client. */
    public Client other() {
        return this == IBM ? ACTIVEMQ : IBM;
    }

    public static MQConnectionFactory ibmFactory(Waybill server) throws JMSException {
        return (MQConnectionFactory) IBM.factory(server);
    }

    public static ActiveMQConnectionFactory activeMqFactory(Waybill server) throws JMSException {
        return (ActiveMQConnectionFactory) ACTIVEMQ.factory(server);
    }

    public static String activeMqUrl(Waybill server) {
        return url(server.openWirePort());
    }

    private static String url(int port) {
        return "tcp://" + Waybill.HOST + ":" + port;
    }

    static <F extends MQConnectionFactory> F addressed(F factory, int port) throws JMSException {
        factory.setTransportType(WMQConstants.WMQ_CM_CLIENT);
        factory.setHostName(Waybill.HOST);
        factory.setPort(port);
        factory.setQueueManager(Waybill.QMGR);
        factory.setChannel("DEV.APP.SVRCONN");
        return factory;
    }
}
