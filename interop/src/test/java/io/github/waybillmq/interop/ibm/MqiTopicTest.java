package io.github.waybillmq.interop.ibm;

import static com.ibm.mq.constants.CMQC.*;
import static org.junit.jupiter.api.Assertions.assertEquals;

import com.ibm.mq.MQException;
import com.ibm.mq.MQQueue;
import com.ibm.mq.MQQueueManager;
import com.ibm.mq.MQTopic;
import io.github.waybillmq.interop.Waybill;
import org.junit.jupiter.api.Test;

/** The MQI on topics. */
class MqiTopicTest extends BaseClassesTest {
    private final String topic = Waybill.uniqueName("mqi/topic");

    private void publish(String text, int options) throws Exception {
        put(manager().accessTopic(topic, "", MQTOPIC_OPEN_AS_PUBLICATION, MQOO_OUTPUT), text, options);
    }

    private MQTopic subscribe(int options) throws MQException {
        return manager().accessTopic(topic, "", MQTOPIC_OPEN_AS_SUBSCRIPTION, MQSO_CREATE | options);
    }

    @Test
    void lateSubscriberGetsTheRetainedPublication() throws Exception {
        publish("old", MQPMO_RETAIN);
        publish("current", MQPMO_RETAIN);
        MQTopic subscriber = subscribe(MQSO_NONE);
        assertEquals("current", body(get(subscriber, MQGMO_WAIT)));
        assertEmpty(subscriber);
        assertEmpty(subscribe(MQSO_NEW_PUBLICATIONS_ONLY));
    }

    @Test
    void retainedPublicationComesOnRequest() throws Exception {
        MQTopic subscriber = subscribe(MQSO_PUBLICATIONS_ON_REQUEST);
        publish("a", MQPMO_RETAIN);
        assertEmpty(subscriber);
        assertEquals(1, subscriber.getSubscriptionReference().requestPublicationUpdate(MQSRO_NONE));
        assertEquals("a", body(get(subscriber, MQGMO_WAIT)));
    }

    @Test
    void subscriptionFeedsAGivenQueue() throws Exception {
        MQQueueManager manager = manager();
        MQQueue queue = manager.accessQueue(server.defineQueue(), ANY_USE);
        manager.accessTopic(queue, topic, "", MQSO_CREATE);
        manager.put(MQOT_TOPIC, "", "", topic, textMessage("a"));
        assertEquals("a", body(get(queue, MQGMO_WAIT)));
    }

    @Test
    void topicObjectPrefixesTheString() throws Exception {
        String object = Waybill.uniqueName("TOPIC");
        server.mqsc("DEFINE TOPIC(" + object + ") TOPICSTR('" + topic + "')");
        MQTopic subscriber = manager().accessTopic(topic + "/+", "", MQTOPIC_OPEN_AS_SUBSCRIPTION, MQSO_CREATE);
        put(manager().accessTopic("leaf", object, MQTOPIC_OPEN_AS_PUBLICATION, MQOO_OUTPUT), "a", MQPMO_NONE);
        assertEquals("a", body(get(subscriber, MQGMO_WAIT)));
    }

    @Test
    void durableSubscriptionIsResumedAndRemoved() throws Exception {
        String name = Waybill.uniqueName("SUB");
        assertReason(MQRC_NO_SUBSCRIPTION, () -> durable(name, MQSO_RESUME));
        MQTopic first = durable(name, MQSO_CREATE);
        assertReason(MQRC_SUBSCRIPTION_IN_USE, () -> durable(name, MQSO_RESUME));
        first.close();
        assertReason(MQRC_SUB_ALREADY_EXISTS, () -> durable(name, MQSO_CREATE));
        publish("a", MQPMO_NONE);
        MQTopic second = durable(name, MQSO_RESUME);
        assertEquals("a", body(get(second, MQGMO_WAIT)));
        second.getSubscriptionReference().setCloseOptions(MQCO_REMOVE_SUB);
        second.close();
        assertReason(MQRC_NO_SUBSCRIPTION, () -> durable(name, MQSO_RESUME));
    }

    private MQTopic durable(String name, int options) throws MQException {
        return manager().accessTopic(topic, "", options | MQSO_DURABLE | MQSO_MANAGED, null, name);
    }
}
