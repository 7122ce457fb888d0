package io.github.waybillmq.interop.ibm;

import static com.ibm.mq.constants.CMQC.*;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;

import com.ibm.mq.MQDestination;
import com.ibm.mq.MQException;
import com.ibm.mq.MQGetMessageOptions;
import com.ibm.mq.MQMessage;
import com.ibm.mq.MQPutMessageOptions;
import com.ibm.mq.MQQueue;
import com.ibm.mq.MQQueueManager;
import io.github.waybillmq.interop.Await;
import io.github.waybillmq.interop.Waybill;
import java.io.IOException;
import java.util.Arrays;
import java.util.Hashtable;
import java.util.Map;
import org.junit.jupiter.api.function.Executable;

/** The base of tests that make MQI calls through IBM's base Java classes, as a non-JMS program would. */
abstract class BaseClassesTest extends IbmTest {
    static final int ANY_USE = MQOO_INPUT_SHARED | MQOO_OUTPUT | MQOO_BROWSE | MQOO_INQUIRE;

    MQQueueManager manager() throws MQException {
        return manager(Waybill.QMGR, "DEV.APP.SVRCONN");
    }

    MQQueueManager manager(String name, String channel) throws MQException {
        MQQueueManager manager = new MQQueueManager(name, new Hashtable<String, Object>(
                Map.of(HOST_NAME_PROPERTY, Waybill.HOST, PORT_PROPERTY, server.mqPort(), CHANNEL_PROPERTY, channel)));
        closeLater(manager::disconnect);
        return manager;
    }

    /** Defines a queue and opens it for any use. */
    MQQueue openNew(String... attributes) throws Exception {
        return open(server.defineQueue(attributes));
    }

    MQQueue open(String name) throws MQException {
        return manager().accessQueue(name, ANY_USE);
    }

    static MQMessage textMessage(String text) throws IOException {
        MQMessage message = new MQMessage();
        message.format = MQFMT_STRING;
        message.characterSet = 1208;
        message.writeString(text);
        return message;
    }

    static MQMessage put(MQDestination destination, String text, int options) throws Exception {
        MQMessage message = textMessage(text);
        destination.put(message, putOptions(options));
        return message;
    }

    static MQPutMessageOptions putOptions(int options) {
        MQPutMessageOptions putOptions = new MQPutMessageOptions();
        putOptions.options = options;
        return putOptions;
    }

    static MQGetMessageOptions getOptions(int options) {
        MQGetMessageOptions getOptions = new MQGetMessageOptions();
        getOptions.options = options;
        getOptions.waitInterval = (int) Await.PATIENCE_MS;
        return getOptions;
    }

    static MQMessage get(MQDestination destination, int options) throws MQException {
        MQMessage message = new MQMessage();
        destination.get(message, getOptions(options));
        return message;
    }

    static byte[] data(MQMessage message) throws IOException {
        byte[] data = new byte[message.getDataLength()];
        message.readFully(data);
        return data;
    }

    static String body(MQMessage message) throws IOException {
        return new String(data(message), UTF_8);
    }

    static byte[] id(String text) {
        return Arrays.copyOf(text.getBytes(UTF_8), MQ_MSG_ID_LENGTH);
    }

    static void assertReason(int reason, Executable call) {
        assertEquals(reason, assertThrows(MQException.class, call).reasonCode);
    }

    static void assertEmpty(MQDestination destination) {
        assertReason(MQRC_NO_MSG_AVAILABLE, () -> get(destination, MQGMO_NO_WAIT));
    }
}
