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
    private static final Map<String, String> EXCLUSIONS = Map.of();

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
        test.runBare();
    }
}
