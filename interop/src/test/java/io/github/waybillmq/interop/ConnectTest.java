package io.github.waybillmq.interop;

import static jakarta.jms.Session.AUTO_ACKNOWLEDGE;

import com.ibm.mq.jakarta.jms.MQConnectionFactory;
import jakarta.jms.Connection;
import jakarta.jms.ConnectionFactory;
import jakarta.jms.JMSException;
import jakarta.jms.Queue;
import jakarta.jms.Session;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Getting into a new queue manager on loopback, without TLS. */
class ConnectTest extends EachClientTest {
    @ParameterizedTest
    @CsvSource({",", "app,anything", "admin,passw0rd"})
    void anyCredentialsOrNoneAreAdmitted(String user, String password) throws Exception {
        Queue queue = newQueue();
        for (ConnectionFactory factory : factoryForEachChannel()) {
            try (Connection connection =
                    user == null ? factory.createConnection() : factory.createConnection(user, password)) {
                connection.start();
                Session session = session(connection, AUTO_ACKNOWLEDGE);
                send(session, queue, "hello");
                expect(session.createConsumer(queue), "hello");
            }
        }
    }

    @Test
    void developerQueueIsReadyToUse() throws Exception {
        useOwnServer();
        Queue queue = client().queue("DEV.QUEUE.1");
        put(queue, "hello");
        expectOnly(queue, "hello");
    }

    @Test
    void exceptionListenerHearsOfACrash() throws Exception {
        useOwnServer();
        Connection connection = connect();
        BlockingQueue<JMSException> failures = new LinkedBlockingQueue<>();
        connection.setExceptionListener(failures::add);
        listen(session(connection, AUTO_ACKNOWLEDGE).createConsumer(newQueue()));
        server.kill();
        Await.next(failures);
    }

    private List<ConnectionFactory> factoryForEachChannel() throws JMSException {
        if (client() != Client.IBM) {
            return List.of(client().factory(server));
        }
        MQConnectionFactory admin = Client.ibmFactory(server);
        admin.setChannel("DEV.ADMIN.SVRCONN");
        return List.of(Client.ibmFactory(server), admin);
    }
}
