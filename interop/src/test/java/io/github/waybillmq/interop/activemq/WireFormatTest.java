package io.github.waybillmq.interop.activemq;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNull;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.github.waybillmq.interop.Client;
import io.github.waybillmq.interop.Waybill;
import jakarta.jms.BytesMessage;
import jakarta.jms.Connection;
import jakarta.jms.DeliveryMode;
import jakarta.jms.InvalidClientIDException;
import jakarta.jms.InvalidDestinationException;
import jakarta.jms.JMSException;
import jakarta.jms.MapMessage;
import jakarta.jms.Message;
import jakarta.jms.MessageConsumer;
import jakarta.jms.MessageProducer;
import jakarta.jms.ObjectMessage;
import jakarta.jms.Queue;
import jakarta.jms.Session;
import jakarta.jms.StreamMessage;
import jakarta.jms.TextMessage;
import java.net.URI;
import java.util.List;
import java.util.Map;
import org.apache.activemq.ActiveMQSession;
import org.apache.activemq.command.ActiveMQQueue;
import org.apache.activemq.command.ActiveMQTopic;
import org.apache.activemq.openwire.OpenWireFormat;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Negotiation, the encodings, and what a message keeps on its way through. */
class WireFormatTest extends ActiveMqTest {
    private static final String AWKWARD = "nul\0 é € \uD83D\uDE00";

    @ParameterizedTest
    @ValueSource(strings = {
        "tightEncodingEnabled=true&wireFormat.cacheEnabled=true",
        "tightEncodingEnabled=true&wireFormat.cacheEnabled=false",
        "tightEncodingEnabled=false&wireFormat.cacheEnabled=true",
        "tightEncodingEnabled=false&wireFormat.cacheEnabled=false",
        "cacheSize=110",
        "sizePrefixDisabled=true",
        "version=9",
        "version=10",
        "version=11",
    })
    void everyWireFormatCarriesMessagesTransactionsAndErrors(String option) throws Exception {
        Session session = session(connectWith("wireFormat." + option), Session.SESSION_TRANSACTED);
        Queue queue = undefinedQueue();
        MessageConsumer consumer = session.createConsumer(queue);
        for (int round = 0; round < 20; round++) { // each takes a new slot or two in the cache
            TextMessage sent = session.createTextMessage(AWKWARD);
            sent.setJMSCorrelationID(AWKWARD);
            sent.setJMSReplyTo(new ActiveMQTopic("replies." + round));
            session.createProducer(queue).send(sent, DeliveryMode.PERSISTENT, 7, 600_000);
            session.commit();
            Message got = expect(consumer, AWKWARD).get(0);
            assertEquals(headers(sent), headers(got));
            session.commit();
        }
        assertThrows(InvalidDestinationException.class, () -> session.unsubscribe("unknown"));
    }

    @Test
    void tightEncodingAndTheCacheAreOnByDefault() throws Exception {
        OpenWireFormat agreed = (OpenWireFormat) connectWith("").getTransport().getWireFormat();
        assertEquals(12, agreed.getVersion());
        assertTrue(agreed.isTightEncodingEnabled() && agreed.isCacheEnabled());
    }

    @Test
    void keepAlivesHoldAnIdleConnectionOpen() throws Exception {
        Session session = sessionWith("wireFormat.maxInactivityDuration=1500&wireFormat.maxInactivityDurationInitalDelay=100");
        Queue queue = undefinedQueue();
        MessageConsumer consumer = session.createConsumer(queue);
        assertNull(consumer.receive(4000));
        send(session, queue, "still here");
        expect(consumer, "still here");
    }

    @Test
    void compressedBodiesReachBothFamilies() throws Exception {
        Session session = sessionWith("jms.useCompression=true");
        String text = AWKWARD.repeat(2000);
        for (Client reader : Client.values()) {
            String queue = server.defineQueue();
            MessageProducer producer = session.createProducer(new ActiveMQQueue(queue));
            producer.send(session.createTextMessage(text));
            BytesMessage bytes = session.createBytesMessage();
            bytes.writeLong(42);
            producer.send(bytes);
            MapMessage map = session.createMapMessage();
            map.setInt("n", 7);
            producer.send(map);
            StreamMessage stream = session.createStreamMessage();
            stream.writeString("s");
            producer.send(stream);
            producer.send(session.createObjectMessage("object"));

            MessageConsumer consumer = session(connect(reader.factory(server)), Session.AUTO_ACKNOWLEDGE)
                    .createConsumer(reader.queue(queue));
            expect(consumer, text);
            assertEquals(42, ((BytesMessage) receive(consumer)).readLong());
            assertEquals(7, ((MapMessage) receive(consumer)).getInt("n"));
            assertEquals("s", ((StreamMessage) receive(consumer)).readString());
            assertEquals("object", ((ObjectMessage) receive(consumer)).getObject());
        }
    }

    @Test
    void nestedPropertiesSurvive() throws Exception {
        Session session = session();
        Queue queue = undefinedQueue();
        Object nested = Map.of("list", List.of(1, 2L, 'c'), "flag", true);
        Message sent = session.createMessage();
        sent.setObjectProperty("nested", nested);
        session.createProducer(queue).send(sent);
        assertEquals(nested, receive(session.createConsumer(queue)).getObjectProperty("nested"));
    }

    @Test
    void blobMessagesAreRefusedByName() throws Exception {
        ActiveMQSession session = (ActiveMQSession) session();
        Message blob = session.createBlobMessage(URI.create("file:/nowhere").toURL());
        JMSException refusal = assertThrows(JMSException.class, () -> session.createProducer(undefinedQueue()).send(blob));
        assertTrue(refusal.getMessage().contains("BlobMessage"), refusal.getMessage());
    }

    @Test
    void clientIdInUseIsRefused() throws Exception {
        String id = Waybill.uniqueName("client");
        connectWith("jms.clientID=" + id);
        Connection second = closeLater(client().factory(server).createConnection());
        assertThrows(InvalidClientIDException.class, () -> second.setClientID(id));
    }

    private static List<Object> headers(Message m) throws JMSException {
        return List.of(m.getJMSMessageID(), m.getJMSCorrelationID(), m.getJMSReplyTo(), m.getJMSDestination(),
                m.getJMSTimestamp(), m.getJMSExpiration(), m.getJMSPriority(), m.getJMSDeliveryMode());
    }
}
