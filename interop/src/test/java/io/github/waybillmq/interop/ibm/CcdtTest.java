package io.github.waybillmq.interop.ibm;

import static org.junit.jupiter.api.Assertions.assertTrue;

import com.ibm.mq.jakarta.jms.MQConnectionFactory;
import com.ibm.msg.client.jakarta.wmq.WMQConstants;
import io.github.waybillmq.interop.Waybill;
import jakarta.jms.Queue;
import jakarta.jms.Session;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The JSON channel table that {@code waybill ccdt} exports. */
class CcdtTest extends IbmTest {
    @Test
    void clientConnectsThroughTheExportedTable(@TempDir Path folder) throws Exception {
        useOwnServer();
        server.mqsc(
                "DEFINE CHANNEL(SALES) CHLTYPE(SVRCONN)",
                "DEFINE CHANNEL(SALES) CHLTYPE(CLNTCONN) DESCR('It''s \"quoted\"') QMNAME(" + Waybill.QMGR + ") +",
                "CONNAME('" + Waybill.HOST + "(" + server.mqPort() + ")')");
        Path table = Files.writeString(folder.resolve("ccdt.json"), server.tool("", "ccdt"));

        MQConnectionFactory factory = new MQConnectionFactory();
        factory.setTransportType(WMQConstants.WMQ_CM_CLIENT);
        factory.setQueueManager(Waybill.QMGR);
        factory.setCCDTURL(table.toUri().toURL());
        Queue queue = newQueue();
        send(session(connect(factory), Session.AUTO_ACKNOWLEDGE), queue, "by table");

        expectOnly(queue, "by table");
        String status = server.mqsc("DISPLAY CHSTATUS(SALES)");
        assertTrue(status.contains("STATUS(RUNNING)"), status);
    }
}
