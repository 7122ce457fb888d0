package io.github.waybillmq.interop.activemq;

import static org.junit.jupiter.api.Assertions.assertEquals;

import io.github.waybillmq.interop.Client;
import jakarta.jms.Message;
import jakarta.jms.MessageConsumer;
import jakarta.jms.MessageProducer;
import jakarta.jms.Queue;
import jakarta.jms.Session;
import jakarta.jms.TemporaryQueue;
import java.util.Arrays;
import org.junit.jupiter.api.Test;

/** What a failover client replays and remembers. */
class FailoverTest extends ActiveMqTest {
    @Test
    void openTransactionOfSendsCommitsAfterACrash() throws Exception {
        useOwnServer();
        Queue queue = undefinedQueue();
        Session session = failoverSession(Session.SESSION_TRANSACTED);
        send(session, queue, "before");
        server.crashAndRestart();
        send(session, queue, "after");
        session.commit();
        expectOnly(queue, "before", "after");
    }

    @Test
    void temporaryQueueComesBack() throws Exception {
        useOwnServer();
        Session session = failoverSession(Session.AUTO_ACKNOWLEDGE);
        TemporaryQueue temporary = session.createTemporaryQueue();
        MessageConsumer consumer = session.createConsumer(temporary);
        server.crashAndRestart();
        send(session, temporary, "again");
        expect(consumer, "again");
    }

    @Test
    void mqMessagesThatShareAnIdAreAllDelivered() throws Exception {
        String name = server.defineQueue();
        Session ibm = session(connect(Client.ibmFactory(server)), Session.AUTO_ACKNOWLEDGE);
        MessageProducer producer = ibm.createProducer(ibm.createQueue("queue:///" + name + "?mdWriteEnabled=true"));
        byte[] id = new byte[24];
        Arrays.fill(id, (byte) 7);
        for (String text : numbers(3)) {
            Message message = ibm.createTextMessage(text);
            message.setObjectProperty("JMS_IBM_MQMD_MsgId", id);
            producer.send(message);
        }
        MessageConsumer consumer = failoverSession(Session.AUTO_ACKNOWLEDGE).createConsumer(client().queue(name));
        for (Message message : expect(consumer, numbers(3))) {
            assertEquals("ID:" + "07".repeat(24), message.getJMSMessageID());
        }
    }

    private Session failoverSession(int mode) throws Exception {
        return session(connect(client().reconnectingFactory(server)), mode);
    }
}
