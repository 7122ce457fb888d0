package io.github.waybillmq.interop.ibm;

import static com.ibm.mq.constants.CMQC.*;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNotEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.ibm.mq.MQAsyncStatus;
import com.ibm.mq.MQException;
import com.ibm.mq.MQGetMessageOptions;
import com.ibm.mq.MQMessage;
import com.ibm.mq.MQPutMessageOptions;
import com.ibm.mq.MQQueue;
import com.ibm.mq.MQQueueManager;
import io.github.waybillmq.interop.Waybill;
import java.util.List;
import org.junit.jupiter.api.Test;

/** The MQI on queues. */
class MqiTest extends BaseClassesTest {
    @Test
    void putFillsInTheDescriptor() throws Exception {
        MQQueue queue = openNew("DEFPRTY(6) DEFPSIST(NO)");
        MQMessage sent = put(queue, "a", MQPMO_NEW_MSG_ID | MQPMO_NEW_CORREL_ID);
        MQMessage got = get(queue, MQGMO_NO_WAIT);
        assertArrayEquals(sent.messageId, got.messageId);
        assertArrayEquals(sent.correlationId, got.correlationId);
        assertNotEquals(0, got.correlationId[0]);
        assertEquals(6, got.priority);
        assertEquals(MQPER_NOT_PERSISTENT, got.persistence);
        assertEquals("app", got.userId.trim());
        assertEquals(sent.putDateTime, got.putDateTime);
        assertEquals("a", body(got));
    }

    @Test
    void aliasLeadsToItsTarget() throws Exception {
        String target = server.defineQueue();
        String alias = Waybill.uniqueName("ALIAS");
        server.mqsc("DEFINE QALIAS(" + alias + ") TARGET(" + target + ")");
        MQQueue queue = open(alias);
        put(queue, "a", MQPMO_NONE);
        assertEquals(MQQT_ALIAS, queue.getQueueType());
        assertEquals(target, queue.getResolvedQName().trim());
        assertEquals("a", body(get(open(target), MQGMO_NO_WAIT)));
    }

    @Test
    void modelMakesAQueueThatEndsWithItsHandle() throws Exception {
        MQQueueManager manager = manager();
        MQQueue queue = manager.accessQueue("SYSTEM.DEFAULT.MODEL.QUEUE", ANY_USE, null, "REPLY.*", null);
        String name = queue.getName().trim();
        assertTrue(name.startsWith("REPLY."), name);
        manager().put(name, textMessage("a"));
        assertEquals("a", body(get(queue, MQGMO_NO_WAIT)));
        queue.close();
        assertReason(MQRC_UNKNOWN_OBJECT_NAME, () -> open(name));
    }

    @Test
    void matchesByMessageCorrelationAndGroupId() throws Exception {
        MQQueue queue = openNew();
        for (String name : List.of("a", "b", "c", "d")) {
            MQMessage message = textMessage(name);
            message.messageId = id("message " + name);
            message.correlationId = id("correlation " + name);
            message.groupId = id("group " + name);
            message.messageFlags = MQMF_LAST_MSG_IN_GROUP;
            queue.put(message);
        }
        assertEquals("d", matching(queue, MQMO_MATCH_MSG_ID));
        assertEquals("c", matching(queue, MQMO_MATCH_CORREL_ID));
        assertEquals("b", matching(queue, MQMO_MATCH_GROUP_ID));
        assertReason(MQRC_NO_MSG_AVAILABLE, () -> matching(queue, MQMO_MATCH_CORREL_ID));
        assertEquals("a", matching(queue, MQMO_NONE));
    }

    private static String matching(MQQueue queue, int match) throws Exception {
        MQMessage message = new MQMessage();
        message.messageId = id("message d");
        message.correlationId = id("correlation c");
        message.groupId = id("group b");
        MQGetMessageOptions options = getOptions(MQGMO_NO_WAIT);
        options.matchOptions = match;
        queue.get(message, options);
        return body(message);
    }

    @Test
    void logicalOrderNumbersAGroupAndReadsItWhole() throws Exception {
        String name = server.defineQueue();
        MQQueue first = open(name);
        MQQueue second = open(name);
        putInGroup(first, "a1", MQMF_MSG_IN_GROUP);
        putInGroup(second, "b1", MQMF_LAST_MSG_IN_GROUP);
        putInGroup(first, "a2", MQMF_LAST_MSG_IN_GROUP);
        for (String text : List.of("a1", "a2", "b1")) {
            MQMessage message = get(first, MQGMO_LOGICAL_ORDER);
            assertEquals(text, body(message));
            assertEquals(text.charAt(1) - '0', message.messageSequenceNumber);
        }
    }

    private static void putInGroup(MQQueue queue, String text, int flags) throws Exception {
        MQMessage message = textMessage(text);
        message.messageFlags = flags;
        queue.put(message, putOptions(MQPMO_LOGICAL_ORDER));
    }

    @Test
    void browseCursorMovesAndTakes() throws Exception {
        MQQueue queue = openNew();
        for (String text : List.of("a", "b", "c")) {
            put(queue, text, MQPMO_NONE);
        }
        assertReason(MQRC_NO_MSG_UNDER_CURSOR, () -> get(queue, MQGMO_MSG_UNDER_CURSOR));
        assertEquals("a", body(get(queue, MQGMO_BROWSE_FIRST)));
        assertEquals("b", body(get(queue, MQGMO_BROWSE_NEXT)));
        assertEquals("b", body(get(queue, MQGMO_BROWSE_MSG_UNDER_CURSOR)));
        assertEquals("b", body(get(queue, MQGMO_MSG_UNDER_CURSOR)));
        assertEquals("c", body(get(queue, MQGMO_BROWSE_NEXT)));
        assertReason(MQRC_NO_MSG_AVAILABLE, () -> get(queue, MQGMO_BROWSE_NEXT));
        assertEquals("a", body(get(queue, MQGMO_BROWSE_FIRST)));
        assertEquals(2, queue.getCurrentDepth());
    }

    @Test
    void lockKeepsABrowsedMessageFromOtherReaders() throws Exception {
        String name = server.defineQueue();
        MQQueue queue = open(name);
        MQQueue other = open(name);
        put(queue, "a", MQPMO_NONE);
        assertEquals("a", body(get(queue, MQGMO_BROWSE_FIRST | MQGMO_LOCK)));
        assertEmpty(other);
        get(queue, MQGMO_UNLOCK);
        assertEquals("a", body(get(other, MQGMO_BROWSE_FIRST | MQGMO_LOCK)));
        assertEquals("a", body(get(other, MQGMO_MSG_UNDER_CURSOR)));
        assertEmpty(queue);
    }

    @Test
    void browsesMessagesLongerThanTheFirstBuffer() throws Exception {
        MQQueue queue = openNew();
        List<String> texts = List.of("a".repeat(5_000), "b".repeat(70_001), "c");
        for (String text : texts) {
            put(queue, text, MQPMO_NONE);
        }
        for (String text : texts) {
            assertEquals(text, body(get(queue, MQGMO_BROWSE_NEXT)));
        }
    }

    @Test
    void inquiresAndSets() throws Exception {
        MQQueueManager manager = manager();
        String name = server.defineQueue("MAXDEPTH(7) DESCR('Orders')");
        MQQueue queue = manager.accessQueue(name, ANY_USE | MQOO_SET);
        put(queue, "a", MQPMO_NONE);
        assertEquals(1, queue.getCurrentDepth());
        assertEquals(7, queue.getMaximumDepth());
        assertEquals(1, queue.getOpenInputCount());
        assertEquals("Orders", queue.getDescription().trim());
        assertEquals(1208, manager.getCharacterSet());
        queue.setInhibitPut(MQQA_PUT_INHIBITED);
        assertReason(MQRC_PUT_INHIBITED, () -> put(queue, "b", MQPMO_NONE));
        assertReason(MQRC_NOT_OPEN_FOR_SET, () -> open(name).setInhibitPut(MQQA_PUT_ALLOWED));
        assertReason(MQRC_SELECTOR_ERROR, () -> queue.inquire(new int[] {1999}, new int[1], new byte[0]));
    }

    @Test
    void syncpointCommitsAndBacksOut() throws Exception {
        MQQueueManager manager = manager();
        MQQueue queue = manager.accessQueue(server.defineQueue(), ANY_USE);
        put(queue, "dropped", MQPMO_SYNCPOINT);
        manager.backout();
        put(queue, "kept", MQPMO_SYNCPOINT);
        manager.commit();
        assertEquals(0, get(queue, MQGMO_SYNCPOINT).backoutCount);
        manager.backout();
        MQMessage again = get(queue, MQGMO_SYNCPOINT);
        assertEquals(1, again.backoutCount);
        assertEquals("kept", body(again));
        manager.commit();
        assertEmpty(queue);
    }

    @Test
    void contextIsSetAndPassedOn() throws Exception {
        MQQueue queue = manager().accessQueue(server.defineQueue(), ANY_USE | MQOO_SET_ALL_CONTEXT | MQOO_SAVE_ALL_CONTEXT);
        MQMessage message = textMessage("a");
        message.applicationIdData = "identity";
        message.putApplicationName = "origin";
        queue.put(message, putOptions(MQPMO_SET_ALL_CONTEXT));
        get(queue, MQGMO_NO_WAIT);
        MQPutMessageOptions passing = putOptions(MQPMO_PASS_ALL_CONTEXT);
        passing.contextReference = queue;
        queue.put(textMessage("b"), passing);
        MQMessage passed = get(queue, MQGMO_NO_WAIT);
        assertEquals("identity", passed.applicationIdData.trim());
        assertEquals("origin", passed.putApplicationName.trim());

        queue.put(message);
        assertEquals("", get(queue, MQGMO_NO_WAIT).applicationIdData.trim());
        assertReason(MQRC_NOT_OPEN_FOR_SET_ALL, () -> put(openNew(), "c", MQPMO_SET_ALL_CONTEXT));
    }

    @Test
    void reportsArrivalAndDelivery() throws Exception {
        MQQueue queue = openNew();
        MQQueue reports = openNew();
        MQMessage message = textMessage("a");
        message.report = MQRO_COA | MQRO_COD_WITH_FULL_DATA;
        assertReason(MQRC_MISSING_REPLY_TO_Q, () -> queue.put(message));
        message.replyToQueueName = reports.getName();
        queue.put(message);
        MQMessage arrival = get(reports, MQGMO_WAIT);
        assertEquals(MQFB_COA, arrival.feedback);
        assertArrayEquals(message.messageId, arrival.correlationId);
        get(queue, MQGMO_NO_WAIT);
        MQMessage delivery = get(reports, MQGMO_WAIT);
        assertEquals(MQFB_COD, delivery.feedback);
        assertEquals("a", body(delivery));
    }

    @Test
    void truncationLeavesTheMessageUnlessAccepted() throws Exception {
        MQQueue queue = openNew();
        put(queue, "0123456789", MQPMO_NONE);
        assertReason(MQRC_TRUNCATED_MSG_FAILED, () -> queue.get(new MQMessage(), getOptions(MQGMO_NO_WAIT), 4));
        assertEquals(1, queue.getCurrentDepth());
        MQMessage cut = new MQMessage();
        assertReason(MQRC_TRUNCATED_MSG_ACCEPTED, () -> queue.get(cut, getOptions(MQGMO_ACCEPT_TRUNCATED_MSG), 4));
        assertEquals(10, cut.getTotalMessageLength());
        assertEquals(0, cut.backoutCount);
        assertEquals("0123", body(cut));
        assertEquals(0, queue.getCurrentDepth());
    }

    @Test
    void convertsOnRequestOnly() throws Exception {
        MQQueue queue = openNew();
        put(queue, "Aé", MQPMO_NONE);
        assertEquals(1208, get(queue, MQGMO_BROWSE_FIRST).characterSet);
        MQMessage ebcdic = new MQMessage();
        ebcdic.characterSet = 37;
        queue.get(ebcdic, getOptions(MQGMO_CONVERT));
        assertEquals(37, ebcdic.characterSet);
        assertArrayEquals(new byte[] {(byte) 0xC1, 0x51}, data(ebcdic));
    }

    @Test
    void failedConversionWarnsAndDelivers() throws Exception {
        MQQueue queue = openNew();
        put(queue, "中", MQPMO_NONE);
        MQMessage message = new MQMessage();
        message.characterSet = 819;
        assertReason(MQRC_NOT_CONVERTED, () -> queue.get(message, getOptions(MQGMO_CONVERT)));
        assertEquals("中", body(message));
        assertEmpty(queue);
    }

    @Test
    void asynchronousPutsReportLater() throws Exception {
        MQQueueManager manager = manager();
        MQQueue queue = manager.accessQueue(server.defineQueue("MAXDEPTH(2) DEFPSIST(NO)"), ANY_USE);
        for (String text : List.of("a", "b", "c")) {
            put(queue, text, MQPMO_ASYNC_RESPONSE);
        }
        MQAsyncStatus status = manager.getAsyncStatus();
        assertEquals(List.of(2, 1, MQRC_Q_FULL), List.of(status.putSuccessCount, status.putFailureCount, status.reasonCode));
        assertEquals("a", body(get(queue, MQGMO_NO_WAIT)));
    }

    @Test
    void failuresHaveTheirReasonCodes() throws Exception {
        assertReason(MQRC_UNKNOWN_CHANNEL_NAME, () -> manager(Waybill.QMGR, "NO.SUCH.CHANNEL"));
        assertReason(MQRC_Q_MGR_NAME_ERROR, () -> manager("OTHER", "DEV.APP.SVRCONN"));
        assertReason(MQRC_UNKNOWN_OBJECT_NAME, () -> open("NO.SUCH.QUEUE"));
        assertReason(MQRC_NOT_AUTHORIZED, () -> open("SYSTEM.DEFAULT.LOCAL.QUEUE"));
        assertReason(MQRC_Q_TYPE_ERROR, () -> manager().put("SYSTEM.DEFAULT.MODEL.QUEUE", textMessage("a")));
        assertReason(MQRC_MSG_TOO_BIG_FOR_Q, () -> put(openNew("MAXMSGL(4)"), "12345", MQPMO_NONE));
        assertReason(MQRC_Q_FULL, () -> put(openNew("MAXDEPTH(0)"), "a", MQPMO_NONE));
        MQException inhibited = assertThrows(MQException.class, () -> get(openNew("GET(DISABLED)"), MQGMO_NO_WAIT));
        assertEquals(MQRC_GET_INHIBITED, inhibited.reasonCode);
        assertEquals(MQCC_FAILED, inhibited.completionCode);
        assertReason(MQRC_GET_INHIBITED, () -> get(openNew("GET(DISABLED)"), MQGMO_WAIT));

        String name = server.defineQueue();
        MQQueue exclusive = manager().accessQueue(name, MQOO_INPUT_EXCLUSIVE);
        assertReason(MQRC_OBJECT_IN_USE, () -> open(name));
        assertReason(MQRC_NOT_OPEN_FOR_OUTPUT, () -> put(exclusive, "a", MQPMO_NONE));
        assertReason(MQRC_NOT_OPEN_FOR_BROWSE, () -> get(exclusive, MQGMO_BROWSE_FIRST));
    }

    @Test
    void worksWithoutSharedConversations() throws Exception {
        String channel = Waybill.uniqueName("UNSHARED");
        server.mqsc("DEFINE CHANNEL(" + channel + ") CHLTYPE(SVRCONN) SHARECNV(0)");
        MQQueue queue = manager(Waybill.QMGR, channel).accessQueue(server.defineQueue(), ANY_USE);
        for (String text : List.of("short", "long".repeat(20_001))) {
            put(queue, text, MQPMO_NONE);
            assertEquals(text, body(get(queue, MQGMO_WAIT)));
        }
        MQGetMessageOptions briefly = getOptions(MQGMO_WAIT);
        briefly.waitInterval = 50;
        assertReason(MQRC_NO_MSG_AVAILABLE, () -> queue.get(new MQMessage(), briefly));
    }
}
