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
        public MQConnectionFactory factory(Waybill server) throws JMSException {
            return ibmFactory(server);
        }

        @Override
        public XAConnectionFactory xaFactory(Waybill server) throws JMSException {
            return addressed(new MQXAConnectionFactory(), server);
        }

        @Override
        public ConnectionFactory reconnectingFactory(Waybill server) throws JMSException {
            MQConnectionFactory factory = ibmFactory(server);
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
        public ActiveMQConnectionFactory factory(Waybill server) {
            return activeMqFactory(server);
        }

        @Override
        public XAConnectionFactory xaFactory(Waybill server) {
            return new ActiveMQXAConnectionFactory(activeMqUrl(server));
        }

        @Override
        public ConnectionFactory reconnectingFactory(Waybill server) {
            return new ActiveMQConnectionFactory("failover:(" + activeMqUrl(server) + ")");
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

    public abstract ConnectionFactory factory(Waybill server) throws JMSException;

    public abstract XAConnectionFactory xaFactory(Waybill server) throws JMSException;

    /** Returns a factory whose connections come back by themselves after the server restarts. */
    public abstract ConnectionFactory reconnectingFactory(Waybill server) throws JMSException;

    public abstract Queue queue(String name) throws JMSException;

    /** Spells a topic in this client's way. The level "+" matches any one level, and "#" all the rest. */
    public abstract String topic(String... levels);

    /** Returns the other vendor's client. */
    public Client other() {
        return this == IBM ? ACTIVEMQ : IBM;
    }

    public static MQConnectionFactory ibmFactory(Waybill server) throws JMSException {
        return addressed(new MQConnectionFactory(), server);
    }

    public static ActiveMQConnectionFactory activeMqFactory(Waybill server) {
        ActiveMQConnectionFactory factory = new ActiveMQConnectionFactory(activeMqUrl(server));
        // The client refuses to read an ObjectMessage unless the application names its packages.
        factory.setTrustedPackages(List.of("java.lang", "java.util"));
        return factory;
    }

    public static String activeMqUrl(Waybill server) {
        return "tcp://" + Waybill.HOST + ":" + server.openWirePort();
    }

    static <F extends MQConnectionFactory> F addressed(F factory, Waybill server) throws JMSException {
        factory.setTransportType(WMQConstants.WMQ_CM_CLIENT);
        factory.setHostName(Waybill.HOST);
        factory.setPort(server.mqPort());
        factory.setQueueManager(Waybill.QMGR);
        factory.setChannel("DEV.APP.SVRCONN");
        return factory;
    }
}
