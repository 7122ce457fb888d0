package io.github.waybillmq.interop;

import static jakarta.jms.Session.AUTO_ACKNOWLEDGE;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertInstanceOf;
import static org.junit.jupiter.api.Assertions.assertNotEquals;
import static org.junit.jupiter.api.Assertions.assertNull;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.junit.jupiter.api.Assumptions.assumeFalse;

import jakarta.jms.BytesMessage;
import jakarta.jms.Connection;
import jakarta.jms.DeliveryMode;
import jakarta.jms.JMSException;
import jakarta.jms.MapMessage;
import jakarta.jms.Message;
import jakarta.jms.MessageEOFException;
import jakarta.jms.MessageProducer;
import jakarta.jms.ObjectMessage;
import jakarta.jms.Queue;
import jakarta.jms.Session;
import jakarta.jms.StreamMessage;
import jakarta.jms.TextMessage;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Bodies, properties and headers arrive as they were sent. */
class MessageTest extends EachClientTest {
    private static final String AWKWARD_TEXT = " <a b='c'>&amp; \"é\" 消息 ";
    private static final Map<String, Object> TYPED_VALUES = Map.of(
            "aBoolean", true,
            "aByte", Byte.MIN_VALUE,
            "aShort", Short.MIN_VALUE,
            "anInt", Integer.MIN_VALUE,
            "aLong", Long.MAX_VALUE,
            "aFloat", 0.1f,
            "aDouble", -1.0e-300,
            "aString", AWKWARD_TEXT,
            "anEmptyString", "",
            "aNumericString", "7");
    private static final byte[] SOME_BYTES = {0, 1, -1, 127};

    private Session session;
    private Queue queue;
    private MessageProducer producer;

    /** Returns the client that receives. */
    Client peer() {
        return client();
    }

    @BeforeEach
    void openProducer() throws Exception {
        queue = newQueue();
        session = session();
        producer = session.createProducer(queue);
    }

    @Test
    void textBody() throws Exception {
        String text = AWKWARD_TEXT + "\uD83D\uDE9A\r\n";
        assertEquals(text, text(pass(session.createTextMessage(text))));
    }

    @Test
    void nullTextBody() throws Exception {
        assertNull(text(pass(session.createTextMessage())));
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 1, 4097, 3_000_001})
    void bytesBody(int size) throws Exception {
        byte[] body = new byte[size];
        new Random(size).nextBytes(body);
        BytesMessage sent = session.createBytesMessage();
        sent.writeBytes(body);

        BytesMessage received = assertInstanceOf(BytesMessage.class, pass(sent));
        byte[] read = new byte[(int) received.getBodyLength()];
        received.readBytes(read);
        assertArrayEquals(body, read);
    }

    @Test
    void numbersInABytesBody() throws Exception {
        BytesMessage sent = session.createBytesMessage();
        sent.writeInt(0x01020304);
        sent.writeDouble(2.5);
        BytesMessage received = assertInstanceOf(BytesMessage.class, pass(sent));
        assertEquals(0x01020304, received.readInt());
        assertEquals(2.5, received.readDouble());
    }

    @Test
    void mapBody() throws Exception {
        MapMessage sent = session.createMapMessage();
        for (var entry : TYPED_VALUES.entrySet()) {
            sent.setObject(entry.getKey(), entry.getValue());
        }
        sent.setChar("not an <identifier> & more", 'é');
        sent.setBytes("bytes", SOME_BYTES);

        MapMessage received = assertInstanceOf(MapMessage.class, pass(sent));
        for (var entry : TYPED_VALUES.entrySet()) {
            assertEquals(entry.getValue(), received.getObject(entry.getKey()), entry.getKey());
        }
        assertEquals('é', received.getObject("not an <identifier> & more"));
        assertArrayEquals(SOME_BYTES, received.getBytes("bytes"));
    }

    @Test
    void streamBody() throws Exception {
        StreamMessage sent = session.createStreamMessage();
        for (Object value : TYPED_VALUES.values()) {
            sent.writeObject(value);
        }
        sent.writeChar('é');
        sent.writeBytes(SOME_BYTES);

        StreamMessage received = assertInstanceOf(StreamMessage.class, pass(sent));
        for (Object value : TYPED_VALUES.values()) {
            assertEquals(value, received.readObject());
        }
        assertEquals('é', received.readObject());
        assertArrayEquals(SOME_BYTES, (byte[]) received.readObject());
        assertThrows(MessageEOFException.class, received::readObject);
    }

    @Test
    void emptyBodies() throws Exception {
        assertEquals("", text(pass(session.createTextMessage(""))));
        MapMessage map = assertInstanceOf(MapMessage.class, pass(session.createMapMessage()));
        assertFalse(map.getMapNames().hasMoreElements());
        StreamMessage stream = assertInstanceOf(StreamMessage.class, pass(session.createStreamMessage()));
        assertThrows(MessageEOFException.class, stream::readObject);
        assertNull(assertInstanceOf(ObjectMessage.class, pass(session.createObjectMessage())).getObject());
    }

    @Test
    void objectBody() throws Exception {
        ArrayList<Object> object = new ArrayList<>(TYPED_VALUES.values());
        Message received = pass(session.createObjectMessage(object));
        assertEquals(object, assertInstanceOf(ObjectMessage.class, received).getObject());
    }

    @Test
    void noBody() throws Exception {
        Message received = pass(session.createMessage());
        for (Class<?> kind : List.of(
                TextMessage.class, BytesMessage.class, MapMessage.class, StreamMessage.class, ObjectMessage.class)) {
            assertFalse(kind.isInstance(received), "arrived as a " + kind.getSimpleName());
        }
    }

    @Test
    void propertiesKeepTheirTypes() throws Exception {
        Message sent = session.createTextMessage("body");
        for (var entry : TYPED_VALUES.entrySet()) {
            sent.setObjectProperty(entry.getKey(), entry.getValue());
        }
        Message received = pass(sent);
        for (var entry : TYPED_VALUES.entrySet()) {
            assertEquals(entry.getValue(), received.getObjectProperty(entry.getKey()), entry.getKey());
        }
        assertFalse(received.propertyExists("absent"));
    }

    @ParameterizedTest
    @ValueSource(strings = {"\uD83D\uDE9A", "a\0b", "line\r\nbreak\t"})
    void propertyThatXmlCannotHoldAsItIs(String value) throws Exception {
        assumeFalse(client() == Client.ACTIVEMQ && peer() == client(), "the client garbles the first two by itself");
        Message sent = session.createTextMessage("body");
        sent.setStringProperty("note", value);
        assertEquals(value, pass(sent).getStringProperty("note"));
    }

    @Test
    void headers() throws Exception {
        Queue replies = newQueue();
        Message sent = session.createTextMessage("body");
        sent.setJMSType("invoice");
        sent.setJMSReplyTo(replies);
        producer.setPriority(7);
        producer.setTimeToLive(TimeUnit.HOURS.toMillis(1));

        Message received = pass(sent);
        assertEquals("invoice", received.getJMSType());
        assertEquals(7, received.getJMSPriority());
        assertEquals(DeliveryMode.PERSISTENT, received.getJMSDeliveryMode());
        assertEquals(sent.getJMSTimestamp(), received.getJMSTimestamp());
        assertEquals(sent.getJMSExpiration(), received.getJMSExpiration());
        assertEquals(baseName(queue), baseName(received.getJMSDestination()));
        assertEquals(baseName(replies), baseName(received.getJMSReplyTo()));
        assertDeliveryCount(1, received);
    }

    @Test
    void unsetHeadersStayUnset() throws Exception {
        producer.setDeliveryMode(DeliveryMode.NON_PERSISTENT);
        Message received = pass(session.createTextMessage("body"));
        assertEquals(DeliveryMode.NON_PERSISTENT, received.getJMSDeliveryMode());
        assertEquals(Message.DEFAULT_PRIORITY, received.getJMSPriority());
        assertEquals(0, received.getJMSExpiration());
        assertNull(received.getJMSCorrelationID());
        assertNull(received.getJMSReplyTo());
        assertNull(received.getJMSType());
    }

    @Test
    void messageIdsAreUniqueAndKeptWithinAProtocol() throws Exception {
        Message sent = session.createTextMessage("body");
        String first = pass(sent).getJMSMessageID();
        assertTrue(first.startsWith("ID:"), first);
        if (peer() == client()) {
            assertEquals(sent.getJMSMessageID(), first);
        }
        assertNotEquals(first, pass(sent).getJMSMessageID());
    }

    @ParameterizedTest
    @ValueSource(strings = {
        "order-17",
        "a correlation id much longer than twenty-four bytes",
        "ID:0102030405060708090a0b0c0d0e0f101112131415161718"
    })
    void correlationId(String id) throws Exception {
        Message sent = session.createTextMessage("body");
        sent.setJMSCorrelationID(id);
        assertEquals(id, pass(sent).getJMSCorrelationID());
    }

    @Test
    void groupIdAndSequence() throws Exception {
        Message sent = session.createTextMessage("body");
        sent.setStringProperty("JMSXGroupID", "shipment-9");
        sent.setIntProperty("JMSXGroupSeq", 3);
        Message received = pass(sent);
        assertEquals("shipment-9", received.getStringProperty("JMSXGroupID"));
        assertEquals(3, received.getIntProperty("JMSXGroupSeq"));
    }

    /** Sends the message and returns it as the peer receives it. */
    private Message pass(Message message) throws JMSException {
        producer.send(message);
        try (Connection connection = connect(peer().factory(server))) {
            return receive(session(connection, AUTO_ACKNOWLEDGE).createConsumer(peer().queue(baseName(queue))));
        }
    }
}
