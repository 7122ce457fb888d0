package io.github.waybillmq.interop.ibm;

import static com.ibm.mq.constants.CMQC.*;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertNotNull;
import static org.junit.jupiter.api.Assertions.assertNull;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.ibm.mq.MQDestination;
import com.ibm.mq.MQMessage;
import com.ibm.mq.jakarta.jms.MQConnectionFactory;
import com.ibm.mq.jakarta.jms.MQQueue;
import com.ibm.mq.jakarta.jms.MQQueueConnectionFactory;
import com.ibm.mq.jakarta.jms.MQTopic;
import com.ibm.msg.client.jakarta.wmq.WMQConstants;
import io.github.waybillmq.interop.Client;
import io.github.waybillmq.interop.Waybill;
import jakarta.jms.Destination;
import jakarta.jms.MapMessage;
import jakarta.jms.Message;
import jakarta.jms.MessageConsumer;
import jakarta.jms.Queue;
import jakarta.jms.Session;
import javax.naming.spi.NamingManager;
import org.junit.jupiter.api.Test;
import org.springframework.beans.factory.BeanCreationException;
import org.springframework.beans.factory.support.BeanDefinitionBuilder;
import org.springframework.beans.factory.support.DefaultListableBeanFactory;

/** Every way to keep the RFH2 from a non-JMS reader, and what each one costs. */
class Rfh2Test extends BaseClassesTest {
    private static final String PAYLOAD = "{\"orderId\":1001}";

    private Message sendOrder(Destination destination) throws Exception {
        return sendOrder(session(), destination);
    }

    private static Message sendOrder(Session session, Destination destination) throws Exception {
        Message message = session.createTextMessage(PAYLOAD);
        message.setStringProperty("region", "north");
        message.setJMSType("order");
        message.setJMSCorrelationID("a correlation id of more than 24 bytes");
        session.createProducer(destination).send(message);
        return message;
    }

    private static void assertClean(MQMessage message) throws Exception {
        assertEquals(MQFMT_STRING, message.format);
        assertEquals(PAYLOAD, body(message));
    }

    /** Checks that there is no RFH2 even for a reader that asks for one. */
    private void assertSentClean(String queue) throws Exception {
        assertClean(get(open(queue), MQGMO_PROPERTIES_FORCE_MQRFH2));
    }

    /** Returns what amqsbcg shows, which is what a C program gets by default. */
    private String dump(String queue) throws Exception {
        return server.tool("", "amqsbcg", queue, Waybill.QMGR);
    }

    private void assertDumpFormat(String format, String queue) throws Exception {
        String dump = dump(queue);
        assertTrue(dump.contains("Format : '" + format + "'"), dump);
    }

    private MQDestination subscribe(String topic) throws Exception {
        return manager().accessTopic(topic, "", MQTOPIC_OPEN_AS_SUBSCRIPTION, MQSO_CREATE);
    }

    @Test
    void jmsAddsAHeaderThatLacksTheMessageId() throws Exception {
        String queue = server.defineQueue();
        Message sent = sendOrder(new MQQueue(queue));
        assertDumpFormat(MQFMT_RF_HEADER_2, queue);
        String data = body(get(open(queue), MQGMO_PROPERTIES_FORCE_MQRFH2));
        assertTrue(data.startsWith("RFH ") && data.contains("north</region>") && data.endsWith(PAYLOAD), data);
        assertFalse(data.contains(sent.getJMSMessageID().substring("ID:".length())), data);
    }

    @Test
    void uriOptionDropsIt() throws Exception {
        String queue = server.defineQueue();
        sendOrder(session().createQueue("queue:///" + queue + "?targetClient=1"));
        assertDumpFormat(MQFMT_STRING, queue);
        assertSentClean(queue);
    }

    private MQQueue newQueueForMq() throws Exception {
        MQQueue queue = new MQQueue(server.defineQueue());
        queue.setTargetClient(WMQConstants.WMQ_CLIENT_NONJMS_MQ);
        return queue;
    }

    @Test
    void queuePropertyDropsIt() throws Exception {
        MQQueue queue = newQueueForMq();
        sendOrder(queue);
        assertSentClean(queue.getBaseQueueName());
    }

    @Test
    void jndiReferenceKeepsTheProperty() throws Exception {
        MQQueue bound = newQueueForMq();
        sendOrder((Queue) NamingManager.getObjectInstance(bound.getReference(), null, null, null));
        assertSentClean(bound.getBaseQueueName());
    }

    private static Object bean(BeanDefinitionBuilder definition) {
        DefaultListableBeanFactory beans = new DefaultListableBeanFactory();
        beans.registerBeanDefinition("bean", definition.getBeanDefinition());
        return beans.getBean("bean");
    }

    @Test
    void springQueueBeanDropsIt() throws Exception {
        String queue = server.defineQueue();
        sendOrder((Queue) bean(BeanDefinitionBuilder.rootBeanDefinition(MQQueue.class)
                .addPropertyValue("baseQueueName", queue)
                .addPropertyValue("targetClient", "1")));
        assertSentClean(queue);
    }

    @Test
    void connectionFactoryHasNoTargetClient() {
        BeanDefinitionBuilder factory =
                BeanDefinitionBuilder.rootBeanDefinition(MQQueueConnectionFactory.class).addPropertyValue("targetClient", "1");
        assertThrows(BeanCreationException.class, () -> bean(factory));
    }

    @Test
    void replyMatchesARequestWithoutAHeader() throws Exception {
        assertClean(replyToPlainRequest(true));
        assertEquals(MQFMT_RF_HEADER_2, replyToPlainRequest(false).format);
    }

    private MQMessage replyToPlainRequest(boolean targetClientMatching) throws Exception {
        String requests = server.defineQueue();
        MQMessage request = textMessage("request");
        request.replyToQueueName = server.defineQueue();
        open(requests).put(request);

        MQConnectionFactory factory = Client.ibmFactory(server);
        factory.setTargetClientMatching(targetClientMatching);
        Session session = session(connect(factory), Session.AUTO_ACKNOWLEDGE);
        sendOrder(session, expect(session.createConsumer(new MQQueue(requests)), "request").get(0).getJMSReplyTo());
        return get(open(request.replyToQueueName), MQGMO_PROPERTIES_FORCE_MQRFH2);
    }

    @Test
    void topicUriAndPropertyDropIt() throws Exception {
        String topic = Waybill.uniqueName("PRICE.UPDATES");
        MQDestination subscriber = subscribe(topic);
        sendOrder(session().createTopic("topic://" + topic + "?targetClient=1"));
        assertClean(get(subscriber, MQGMO_WAIT | MQGMO_PROPERTIES_COMPATIBILITY));
        MQTopic withProperty = new MQTopic(topic);
        withProperty.setTargetClient(WMQConstants.WMQ_CLIENT_NONJMS_MQ);
        sendOrder(withProperty);
        assertClean(get(subscriber, MQGMO_WAIT | MQGMO_PROPERTIES_COMPATIBILITY));
    }

    @Test
    void threeSlashesNameAnotherTopic() throws Exception {
        String topic = Waybill.uniqueName("PRICE.UPDATES");
        MQDestination plain = subscribe(topic);
        MQDestination slashed = subscribe("/" + topic);
        sendOrder(session().createTopic("topic:///" + topic + "?targetClient=1"));
        assertClean(get(slashed, MQGMO_WAIT | MQGMO_PROPERTIES_COMPATIBILITY));
        assertEmpty(plain);
    }

    @Test
    void mapMessageArrivesAsXmlText() throws Exception {
        MQQueue queue = newQueueForMq();
        Session session = session();
        MapMessage map = session.createMapMessage();
        map.setString("symbol", "ACME");
        session.createProducer(queue).send(map);
        String xml = text(receive(session.createConsumer(queue)));
        assertTrue(xml.startsWith("<map>") && xml.contains("ACME"), xml);
    }

    @Test
    void droppingAtTheSenderLosesApplicationPropertiesOnly() throws Exception {
        MQQueue queue = newQueueForMq();
        Message sent = sendOrder(queue);
        Message got = expectOnly(queue, PAYLOAD).get(0);
        assertNull(got.getStringProperty("region"));
        assertNull(got.getJMSType());
        assertNotNull(got.getStringProperty("JMS_IBM_Format"));
        assertEquals(sent.getJMSMessageID(), got.getJMSMessageID());
        assertEquals("a correlation id of more", new String(got.getJMSCorrelationIDAsBytes()));
        assertEquals(0, got.getJMSTimestamp() % 10);
    }

    @Test
    void queueAttributesDropItButJmsReadersKeepTheirProperties() throws Exception {
        for (String attribute : new String[] {"PROPCTL(NONE)", "TARGCLNT(1)"}) {
            Queue queue = newQueue(attribute);
            String name = baseName(queue);
            assertTrue(server.mqsc("DISPLAY QUEUE(" + name + ") TARGCLNT").contains("TARGCLNT(1)"));
            sendOrder(queue);
            assertDumpFormat(MQFMT_STRING, name);
            assertClean(get(open(name), MQGMO_BROWSE_FIRST));
            Message got = expectOnly(queue, PAYLOAD).get(0);
            assertEquals("north", got.getStringProperty("region"));
            assertEquals("order", got.getJMSType());
        }
    }

    @Test
    void targclntCoversOpenWireSenders() throws Exception {
        String queue = server.defineQueue("TARGCLNT(1)");
        Session session = session(connect(Client.activeMqFactory(server)), Session.AUTO_ACKNOWLEDGE);
        sendOrder(session, session.createQueue(queue));
        assertClean(get(open(queue), MQGMO_WAIT));
    }

    @Test
    void defaultQueueSetsItForNewQueuesAndEachCanOverride() throws Exception {
        useOwnServer();
        server.mqsc("ALTER QLOCAL(SYSTEM.DEFAULT.LOCAL.QUEUE) TARGCLNT(1)");
        String inheriting = server.defineQueue();
        String overriding = server.defineQueue("TARGCLNT(0)");
        sendOrder(new MQQueue(inheriting));
        sendOrder(new MQQueue(overriding));
        assertDumpFormat(MQFMT_STRING, inheriting);
        assertDumpFormat(MQFMT_RF_HEADER_2, overriding);
    }

    @Test
    void getOptionsOutrankTheQueue() throws Exception {
        Queue forcing = newQueue("PROPCTL(FORCE)");
        sendOrder(forcing);
        assertEquals(MQFMT_RF_HEADER_2, get(open(baseName(forcing)), MQGMO_BROWSE_FIRST).format);
        assertClean(get(open(baseName(forcing)), MQGMO_NO_PROPERTIES));

        Queue hiding = newQueue("PROPCTL(NONE)");
        sendOrder(hiding);
        MQMessage inHandle = get(open(baseName(hiding)), MQGMO_BROWSE_FIRST | MQGMO_PROPERTIES_IN_HANDLE);
        assertEquals("north", inHandle.getStringProperty("region"));
        assertClean(inHandle);
        assertEquals(MQFMT_RF_HEADER_2, get(open(baseName(hiding)), MQGMO_PROPERTIES_FORCE_MQRFH2).format);
    }

    @Test
    void subscriptionWithPspropNoneAddsNoTopicDetails() throws Exception {
        String topic = Waybill.uniqueName("PRICES");
        String bare = server.defineQueue();
        String detailed = server.defineQueue();
        server.mqsc(
                "DEFINE SUB(" + bare + ") TOPICSTR(" + topic + ") DEST(" + bare + ") PSPROP(NONE)",
                "DEFINE SUB(" + detailed + ") TOPICSTR(" + topic + ") DEST(" + detailed + ")");
        sendOrder(session().createTopic("topic://" + topic + "?targetClient=1"));
        assertSentClean(bare);
        assertTrue(body(get(open(detailed), MQGMO_PROPERTIES_FORCE_MQRFH2)).contains("<Top>" + topic + "</Top>"));
    }

    @Test
    void plainMessagesReachJmsByTheirFormat() throws Exception {
        String queue = server.defineQueue();
        MQMessage bytes = textMessage("bytes");
        bytes.format = MQFMT_NONE;
        open(queue).put(bytes);
        put(open(queue), "text", MQPMO_NONE);
        MessageConsumer consumer = session().createConsumer(new MQQueue(queue));
        assertEquals("bytes", new String(receive(consumer).getBody(byte[].class)));
        expect(consumer, "text");
    }
}
