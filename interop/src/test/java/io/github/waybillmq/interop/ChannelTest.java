package io.github.waybillmq.interop;

import static jakarta.jms.Session.AUTO_ACKNOWLEDGE;
import static org.junit.jupiter.api.Assertions.assertEquals;

import jakarta.jms.Connection;
import jakarta.jms.Destination;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import jakarta.jms.MessageConsumer;
import jakarta.jms.Session;
import jakarta.jms.TextMessage;
import java.util.List;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/** IBM's client on one queue manager and ActiveMQ's on another, with a channel each way. */
class ChannelTest {
    private static Waybill ibmSite;
    private static Waybill activeMqSite;

    @BeforeAll
    static void joinSites() throws Exception {
        ibmSite = new Waybill();
        activeMqSite = new Waybill("QM2", 0, 0, List.of());
        join(ibmSite, "QM1", activeMqSite, "QM2");
        join(activeMqSite, "QM2", ibmSite, "QM1");
    }

    private static void join(Waybill from, String fromName, Waybill to, String toName) throws Exception {
        String channel = fromName + "." + toName;
        to.mqsc("DEFINE CHANNEL(" + channel + ") CHLTYPE(RCVR)");
        from.mqsc("DEFINE QLOCAL(" + toName + ") USAGE(XMITQ) TRIGGER INITQ(SYSTEM.CHANNEL.INITQ)",
                "DEFINE CHANNEL(" + channel + ") CHLTYPE(SDR) XMITQ(" + toName + ") CONNAME('"
                        + Waybill.HOST + "(" + to.mqPort() + ")')");
    }

    @AfterAll
    static void closeSites() {
        ibmSite.close();
        activeMqSite.close();
    }

    @Test
    void ibmAsksAndActiveMqAnswersToANamedQueue() throws Exception {
        exchange(Client.IBM, Client.ACTIVEMQ, false);
    }

    @Test
    void ibmAsksAndActiveMqAnswersToATemporaryQueue() throws Exception {
        exchange(Client.IBM, Client.ACTIVEMQ, true);
    }

    @Test
    void activeMqAsksAndIbmAnswersToANamedQueue() throws Exception {
        exchange(Client.ACTIVEMQ, Client.IBM, false);
    }

    @Test
    void activeMqAsksAndIbmAnswersToATemporaryQueue() throws Exception {
        exchange(Client.ACTIVEMQ, Client.IBM, true);
    }

    @Test
    void activeMqAsksAndAnswersToATemporaryQueue() throws Exception {
        exchange(Client.ACTIVEMQ, Client.ACTIVEMQ, true);
    }

    private static void exchange(Client asker, Client answerer, boolean temporary) throws Exception {
        Waybill near = asker == Client.IBM ? ibmSite : activeMqSite;
        Waybill far = asker == Client.IBM ? activeMqSite : ibmSite;
        String requests = far.defineQueue();
        near.mqsc("DEFINE QREMOTE(" + requests + ") RNAME(" + requests + ") RQMNAME("
                + (far == ibmSite ? "QM1" : "QM2") + ")");
        try (Connection asking = asker.factory(near).createConnection();
                Connection answering = answerer.factory(far).createConnection()) {
            Session client = session(asking);
            Destination replies = temporary ? client.createTemporaryQueue() : client.createQueue(near.defineQueue());
            TextMessage question = client.createTextMessage("price of tea?");
            question.setStringProperty("region", "EU");
            question.setJMSReplyTo(replies);
            client.createProducer(client.createQueue(requests)).send(question);

            Session service = session(answering);
            Message request = service.createConsumer(service.createQueue(requests)).receive(Await.PATIENCE_MS);
            assertEquals("price of tea?", ((TextMessage) request).getText());
            assertEquals("EU", request.getStringProperty("region"));
            TextMessage answer = service.createTextMessage("three");
            answer.setJMSCorrelationID(request.getJMSMessageID());
            service.createProducer(request.getJMSReplyTo()).send(answer);

            MessageConsumer consumer = client.createConsumer(replies);
            TextMessage reply = (TextMessage) consumer.receive(Await.PATIENCE_MS);
            assertEquals("three", reply.getText());
            assertEquals(question.getJMSMessageID(), reply.getJMSCorrelationID());
        }
    }

    private static Session session(Connection connection) throws JMSException {
        connection.start();
        return connection.createSession(false, AUTO_ACKNOWLEDGE);
    }
}
