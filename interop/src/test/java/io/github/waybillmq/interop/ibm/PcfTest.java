package io.github.waybillmq.interop.ibm;

import static com.ibm.mq.constants.MQConstants.*;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.ibm.mq.MQException;
import com.ibm.mq.MQQueueManager;
import com.ibm.mq.headers.MQDataException;
import com.ibm.mq.headers.pcf.PCFException;
import com.ibm.mq.headers.pcf.PCFMessage;
import com.ibm.mq.headers.pcf.PCFMessageAgent;
import io.github.waybillmq.interop.Waybill;
import jakarta.jms.Queue;
import jakarta.jms.Session;
import java.util.Arrays;
import java.util.Hashtable;
import java.util.List;
import org.junit.jupiter.api.Test;

/** Administration through IBM's PCFMessageAgent. */
class PcfTest extends IbmTest {
    private static final String CHANNEL = "DEV.ADMIN.SVRCONN";
    private static final String PASSWORD = "correct-horse";

    @Test
    void createsInspectsClearsAndDeletesAQueue() throws Exception {
        PCFMessageAgent agent = administrator();
        PCFMessage create = about(MQCMD_CREATE_Q, "ORDERS");
        create.addParameter(MQIA_Q_TYPE, MQQT_LOCAL);
        create.addParameter(MQIA_MAX_Q_DEPTH, 7);
        create.addParameter(MQCA_Q_DESC, "Köln");
        agent.send(create);
        assertFails(MQRCCF_OBJECT_ALREADY_EXISTS, agent, create);
        put(client().queue("ORDERS"), "a", "b");

        PCFMessage queue = agent.send(about(MQCMD_INQUIRE_Q, "ORDERS"))[0];
        assertEquals(7, queue.getIntParameterValue(MQIA_MAX_Q_DEPTH));
        assertEquals(2, queue.getIntParameterValue(MQIA_CURRENT_Q_DEPTH));
        assertEquals("Köln", queue.getStringParameterValue(MQCA_Q_DESC).trim());
        assertFails(MQRC_Q_NOT_EMPTY, agent, about(MQCMD_DELETE_Q, "ORDERS"));

        agent.send(about(MQCMD_CLEAR_Q, "ORDERS"));
        assertEquals(0, server.depth("ORDERS"));
        agent.send(about(MQCMD_DELETE_Q, "ORDERS"));
        assertFails(MQRC_UNKNOWN_OBJECT_NAME, agent, about(MQCMD_INQUIRE_Q, "ORDERS"));
    }

    @Test
    void listsQueueAndChannelStatus() throws Exception {
        PCFMessageAgent agent = administrator();
        Queue queue = client().queue("DEV.QUEUE.2");
        send(session(Session.SESSION_TRANSACTED), queue, "uncommitted");

        String[] names = agent.send(about(MQCMD_INQUIRE_Q_NAMES, "DEV.QUEUE.*"))[0].getStringListParameterValue(MQCACF_Q_NAMES);
        assertEquals(List.of("DEV.QUEUE.1", "DEV.QUEUE.2", "DEV.QUEUE.3"), Arrays.stream(names).map(String::trim).toList());

        PCFMessage busy = about(MQCMD_INQUIRE_Q_STATUS, "DEV.*");
        busy.addFilterParameter(MQIACF_UNCOMMITTED_MSGS, MQCFOP_GREATER, 0);
        PCFMessage[] queues = agent.send(busy);
        assertEquals(1, queues.length);
        assertEquals("DEV.QUEUE.2", queues[0].getStringParameterValue(MQCA_Q_NAME).trim());

        PCFMessage inquiry = new PCFMessage(MQCMD_INQUIRE_CHANNEL_STATUS);
        inquiry.addParameter(MQCACH_CHANNEL_NAME, "DEV.*");
        inquiry.addParameter(MQIACH_CHANNEL_INSTANCE_TYPE, MQOT_CURRENT_CHANNEL);
        PCFMessage channel = agent.send(inquiry)[0];
        assertEquals(CHANNEL, channel.getStringParameterValue(MQCACH_CHANNEL_NAME).trim());
        assertEquals(MQCHS_RUNNING, channel.getIntParameterValue(MQIACH_CHANNEL_STATUS));
        assertTrue(channel.getIntParameterValue(MQIACH_BYTES_RECEIVED) > 0);
    }

    @Test
    void resetsResolvesAndPingsASenderChannel() throws Exception {
        PCFMessageAgent agent = administrator();
        server.mqsc("DEFINE QLOCAL(QM2) USAGE(XMITQ)",
                "DEFINE CHANNEL(C) CHLTYPE(SDR) XMITQ(QM2) CONNAME('" + Waybill.HOST + "(" + server.mqPort() + ")')");
        PCFMessage reset = aboutChannel(MQCMD_RESET_CHANNEL);
        reset.addParameter(MQIACH_MSG_SEQUENCE_NUMBER, 101);
        agent.send(reset);
        assertEquals(101, agent.send(aboutChannel(MQCMD_INQUIRE_CHANNEL))[0].getIntParameterValue(MQIACH_RESET_REQUESTED));

        PCFMessage resolve = aboutChannel(MQCMD_RESOLVE_CHANNEL);
        resolve.addParameter(MQIACH_IN_DOUBT, MQIDO_BACKOUT);
        agent.send(resolve);
        // The channel calls its own queue manager, where C is no receiver.
        assertFails(MQRC_CHANNEL_NOT_AVAILABLE, agent, aboutChannel(MQCMD_PING_CHANNEL));

        agent.send(aboutChannel(MQCMD_STOP_CHANNEL));
        PCFMessage status = agent.send(aboutChannel(MQCMD_INQUIRE_CHANNEL_STATUS))[0];
        assertEquals(MQCHS_STOPPED, status.getIntParameterValue(MQIACH_CHANNEL_STATUS));
    }

    private static PCFMessage aboutChannel(int command) {
        PCFMessage request = new PCFMessage(command);
        request.addParameter(MQCACH_CHANNEL_NAME, "C");
        return request;
    }

    @Test
    void escapeRunsMqsc() throws Exception {
        PCFMessage escape = new PCFMessage(MQCMD_ESCAPE);
        escape.addParameter(MQIACF_ESCAPE_TYPE, MQET_MQSC);
        escape.addParameter(MQCACF_ESCAPE_TEXT, "dis ql(dev.queue.1) maxdepth");
        String report = administrator().send(escape)[0].getStringParameterValue(MQCACF_ESCAPE_TEXT);
        assertTrue(report.contains("MAXDEPTH(5000)"), report);
    }

    @Test
    void anonymousClientCannotAdminister() throws Exception {
        MQQueueManager anonymous = connectWith(address());
        assertEquals(MQRC_NOT_AUTHORIZED, assertThrows(MQDataException.class, () -> new PCFMessageAgent(anonymous)).reasonCode);
    }

    private static PCFMessage about(int command, String queue) {
        PCFMessage request = new PCFMessage(command);
        request.addParameter(MQCA_Q_NAME, queue);
        return request;
    }

    private static void assertFails(int reason, PCFMessageAgent agent, PCFMessage request) {
        assertEquals(reason, assertThrows(PCFException.class, () -> agent.send(request)).getReason());
    }

    private PCFMessageAgent administrator() throws Exception {
        useOwnServer();
        server.tool(PASSWORD + "\n", "user", "add", "boss", "--group", "mqm");
        server.mqsc("ALTER QMGR ANONYMOUS(LOOPBACK)"); // for the JMS clients, which the first user shut out
        Hashtable<String, Object> properties = address();
        properties.put(USER_ID_PROPERTY, "boss");
        properties.put(PASSWORD_PROPERTY, PASSWORD);
        return new PCFMessageAgent(connectWith(properties));
    }

    private Hashtable<String, Object> address() {
        Hashtable<String, Object> properties = new Hashtable<>();
        properties.put(HOST_NAME_PROPERTY, Waybill.HOST);
        properties.put(PORT_PROPERTY, server.mqPort());
        properties.put(CHANNEL_PROPERTY, CHANNEL);
        return properties;
    }

    private MQQueueManager connectWith(Hashtable<String, Object> properties) throws MQException {
        MQQueueManager manager = new MQQueueManager(Waybill.QMGR, properties);
        closeLater(manager::disconnect);
        return manager;
    }
}
