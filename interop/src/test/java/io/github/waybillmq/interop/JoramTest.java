package io.github.waybillmq.interop;

import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import junit.framework.TestCase;
import junit.framework.TestSuite;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import org.objectweb.jtests.jms.framework.PubSubTestCase;

/** The JORAM JMS conformance suite, unchanged, through each client. */
class JoramTest {
    private static final List<String> CLASSES = List.of(
            "connection.ConnectionTest",
            "connection.TopicConnectionTest",
            "message.MessageBodyTest",
            "message.MessageDefaultTest",
            "message.MessageTypeTest",
            "message.headers.MessageHeaderTest",
            "message.properties.JMSXPropertyTest",
            "message.properties.MessagePropertyConversionTest",
            "message.properties.MessagePropertyTest",
            "queue.QueueBrowserTest",
            "queue.TemporaryQueueTest",
            "selector.SelectorSyntaxTest",
            "selector.SelectorTest",
            "session.QueueSessionTest",
            "session.SessionTest",
            "session.TopicSessionTest",
            "session.UnifiedSessionTest",
            "topic.TemporaryTopicTest");

    /** Tests that no server can pass with this client, each with the reason. */
    private static final Map<String, String> EXCLUSIONS = Map.of(
            "IBM testJMSReplyTo_2",
            "the client presents a temporary reply queue as a plain Queue, though its header comes back unchanged",
            "IBM testCreateDurableConnectionConsumerOnQueueConnection",
            "the suite passes a null session pool, and the client refuses that before making the expected check");

    static List<Arguments> cases() throws ClassNotFoundException {
        List<Arguments> cases = new ArrayList<>();
        for (Client client : EachClientTest.clients().toList()) {
            for (String name : CLASSES) {
                TestSuite suite = new TestSuite(Class.forName("org.objectweb.jtests.jms.conform." + name));
                Collections.list(suite.tests()).forEach(test -> cases.add(Arguments.of(client, test)));
            }
        }
        return cases;
    }

    @ParameterizedTest(name = "{0} {1}")
    @MethodSource("cases")
    void conforms(Client client, TestCase test) throws Throwable {
        String exclusion = EXCLUSIONS.get(client + " " + test.getName());
        assumeTrue(exclusion == null, exclusion);
        JoramAdmin.CLIENT.set(client);
        // These tests all use the same client ids, which IBM's client allows only once in a JVM.
        boolean usesClientIds = client == Client.IBM && test instanceof PubSubTestCase;
        synchronized (usesClientIds ? PubSubTestCase.class : test) {
            test.runBare();
        }
    }
}
