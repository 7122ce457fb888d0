package io.github.waybillmq.interop;

import com.ibm.mq.jakarta.jms.MQQueueConnectionFactory;
import com.ibm.mq.jakarta.jms.MQTopic;
import com.ibm.mq.jakarta.jms.MQTopicConnectionFactory;
import jakarta.jms.ConnectionFactory;
import jakarta.jms.JMSException;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.Callable;
import javax.naming.Context;
import javax.naming.InitialContext;
import javax.naming.NamingException;
import org.apache.activemq.ActiveMQConnectionFactory;
import org.apache.activemq.command.ActiveMQTopic;
import org.objectweb.jtests.jms.admin.Admin;

/**
 * Gives a JORAM test its queue manager, factories and destinations. The suite makes one for each test, by the name
 * in provider.properties. Each test has its own queue manager because all use the same names and client ids.
 */
public final class JoramAdmin implements Admin {
    /** The client for the test that this thread runs. The suite offers no way to pass it in. */
    static final ThreadLocal<Client> CLIENT = new ThreadLocal<>();

    private final Client client = CLIENT.get();
    private final Map<String, Callable<Object>> bindings = new HashMap<>();
    private Waybill server;

    @Override
    public String getName() {
        return client.name();
    }

    @Override
    public void startServer() throws Exception {
        server = new Waybill();
    }

    @Override
    public void stopServer() {
        server.close();
    }

    @Override
    public Context createContext() throws NamingException {
        return new InitialContext(true) {
            @Override
            public Object lookup(String name) throws NamingException {
                try {
                    return bindings.get(name).call();
                } catch (Exception e) {
                    throw (NamingException) new NamingException(name).initCause(e);
                }
            }

            @Override
            public void close() {}
        };
    }

    @Override
    public void createConnectionFactory(String name) {
        bindings.put(name, this::factory);
    }

    @Override
    public void createQueueConnectionFactory(String name) {
        bindings.put(name, () -> client == Client.IBM
                ? Client.addressed(new MQQueueConnectionFactory(), server.mqPort())
                : factory());
    }

    @Override
    public void createTopicConnectionFactory(String name) {
        bindings.put(name, () -> client == Client.IBM
                ? Client.addressed(new MQTopicConnectionFactory(), server.mqPort())
                : factory());
    }

    @Override
    public void createQueue(String name) {
        bindings.put(name, () -> {
            server.mqsc("DEFINE QLOCAL('" + name + "') REPLACE");
            // IBM's client adds the queue manager to a reply queue's name, which the suite expects back unchanged.
            return client.queue(client == Client.IBM ? "queue://" + Waybill.QMGR + "/" + name : name);
        });
    }

    @Override
    public void createTopic(String name) {
        bindings.put(name, () -> client == Client.IBM ? new MQTopic(name) : new ActiveMQTopic(name));
    }

    private ConnectionFactory factory() throws JMSException {
        ConnectionFactory factory = client.factory(server);
        if (factory instanceof ActiveMQConnectionFactory activeMq) {
            // By default the client accepts lists as properties, which JMS and the suite forbid.
            activeMq.setNestedMapAndListEnabled(false);
        }
        return factory;
    }

    // Everything ends with the test's queue manager, so the remaining hooks have nothing to do.

    @Override
    public void start() {}

    @Override
    public void stop() {}

    @Override
    public void deleteQueue(String name) {}

    @Override
    public void deleteTopic(String name) {}

    @Override
    public void deleteConnectionFactory(String name) {}

    @Override
    public void deleteQueueConnectionFactory(String name) {}

    @Override
    public void deleteTopicConnectionFactory(String name) {}
}
