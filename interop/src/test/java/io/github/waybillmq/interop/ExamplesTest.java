package io.github.waybillmq.interop;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNotEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import jakarta.jms.Connection;
import jakarta.jms.ConnectionFactory;
import jakarta.jms.DeliveryMode;
import jakarta.jms.Message;
import jakarta.jms.Queue;
import jakarta.jms.Session;
import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import javax.tools.ToolProvider;
import org.apache.activemq.ActiveMQConnectionFactory;
import org.apache.activemq.broker.BrokerService;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Runs the programs in examples/jms as processes. The relay drains ActiveMQ Classic. */
class ExamplesTest extends JmsTest {
    private static final Path SOURCES = Path.of(System.getProperty("basedir"), "../examples/jms/src/main/java");
    private static final String CLIENTS = System.getProperty("java.class.path");
    private static final long HOUR_MS = 3_600_000;

    @TempDir
    Path folder;

    @TempDir
    static Path classes;

    @BeforeAll
    static void compile() throws Exception {
        List<String> arguments = new ArrayList<>(List.of("-proc:none", "-cp", CLIENTS, "-d", classes.toString()));
        try (Stream<Path> sources = Files.list(SOURCES)) {
            sources.forEach(source -> arguments.add(source.toString()));
        }
        assertEquals(0, ToolProvider.getSystemJavaCompiler().run(null, null, null, arguments.toArray(String[]::new)));
    }

    @Override
    protected Client client() {
        return Client.ACTIVEMQ;
    }

    @Test
    void quickStartsReceiveWhatTheySend() throws Exception {
        useOwnServer();
        assertEquals("Received: hello from IBM's client", succeed("HelloIbm", Waybill.HOST + "(" + server.mqPort() + ")"));
        assertEquals("Received: hello from ActiveMQ's client", succeed("HelloActiveMq", Client.activeMqUrl(server)));
    }

    @Test
    void relayDrainsClassicAndLosesNothingWhenWaybillRefuses() throws Exception {
        String classic = startClassic();
        ConnectionFactory old = new ActiveMQConnectionFactory(classic);
        String name = server.defineQueue("MAXDEPTH(150)");
        Queue queue = client().queue(name);
        String[] texts = IntStream.range(0, 250).mapToObj(Integer::toString).toArray(String[]::new);
        try (Connection connection = connect(old)) {
            send(session(connection, Session.AUTO_ACKNOWLEDGE), queue, texts);
        }

        assertNotEquals(0, run("Relay", classic, Client.activeMqUrl(server), name));
        int left = browse(session(connect(old), Session.AUTO_ACKNOWLEDGE).createBrowser(queue)).size();
        assertEquals(texts.length, left + server.depth(name));

        server.mqsc("ALTER QLOCAL(" + name + ") MAXDEPTH(250)");
        assertEquals("Moved " + left + " messages.", succeed("Relay", classic, Client.activeMqUrl(server), name));
        expectOnly(queue, texts);
        assertEquals(List.of(), browse(session(connect(old), Session.AUTO_ACKNOWLEDGE).createBrowser(queue)));
    }

    @Test
    void relayKeepsHeadersFromClassic() throws Exception {
        String classic = startClassic();
        relayOne(Client.ACTIVEMQ, new ActiveMQConnectionFactory(classic), classic, Client.activeMqUrl(server));
    }

    /** Waybill stands in for the old queue manager here. */
    @Test
    void relayKeepsHeadersThroughIbmsClient() throws Exception {
        String address = "mq://" + Waybill.HOST + ":" + server.mqPort() + "/QM1/DEV.APP.SVRCONN";
        relayOne(Client.IBM, Client.IBM.factory(server), address, address);
    }

    private void relayOne(Client client, ConnectionFactory old, String from, String to) throws Exception {
        String source = server.defineQueue();
        String target = server.defineQueue();
        Session session = session(connect(old), Session.AUTO_ACKNOWLEDGE);
        Message sent = session.createTextMessage("two teas");
        sent.setJMSCorrelationID("order 7");
        sent.setJMSType("order");
        sent.setJMSReplyTo(client.queue("REPLIES"));
        sent.setIntProperty("table", 7);
        sent.setStringProperty("JMSXGroupID", "window");
        session.createProducer(client.queue(source)).send(sent, DeliveryMode.NON_PERSISTENT, 8, HOUR_MS);

        assertEquals("Moved 1 messages.", succeed("Relay", from, to, source, target));

        Message got = receive(session(connect(client.factory(server)), Session.AUTO_ACKNOWLEDGE).createConsumer(client.queue(target)));
        assertEquals("two teas", text(got));
        assertEquals("order 7", got.getJMSCorrelationID());
        assertEquals("order", got.getJMSType());
        assertEquals("REPLIES", baseName(got.getJMSReplyTo()));
        assertEquals(7, got.getObjectProperty("table"));
        assertEquals("window", got.getStringProperty("JMSXGroupID"));
        assertEquals(DeliveryMode.NON_PERSISTENT, got.getJMSDeliveryMode());
        assertEquals(8, got.getJMSPriority());
        assertEquals(sent.getJMSExpiration(), got.getJMSExpiration(), Await.PATIENCE_MS);
        assertEquals(sent.getJMSMessageID(), got.getStringProperty("relayedMessageId"));
    }

    private String startClassic() throws Exception {
        BrokerService broker = new BrokerService();
        broker.setBrokerName(Waybill.uniqueName("classic"));
        broker.setDataDirectoryFile(folder.toFile());
        broker.setPersistent(false);
        broker.setUseJmx(false);
        broker.setUseShutdownHook(false);
        var connector = broker.addConnector("tcp://" + Waybill.HOST + ":0");
        broker.start();
        closeLater((AutoCloseable) broker::stop);
        return "tcp://" + Waybill.HOST + ":" + connector.getConnectUri().getPort();
    }

    private String succeed(String program, String... arguments) throws Exception {
        int exitCode = run(program, arguments);
        assertEquals(0, exitCode, Files.readString(folder.resolve("errors")));
        return Files.readString(folder.resolve("output")).strip();
    }

    private int run(String program, String... arguments) throws Exception {
        List<String> command = new ArrayList<>(List.of(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(), "-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC",
                "-cp", classes + File.pathSeparator + CLIENTS, program));
        command.addAll(List.of(arguments));
        Process process = new ProcessBuilder(command)
                .directory(folder.toFile())
                .redirectOutput(folder.resolve("output").toFile())
                .redirectError(folder.resolve("errors").toFile())
                .start();
        try {
            assertTrue(process.waitFor(2 * Await.PATIENCE_MS, TimeUnit.MILLISECONDS), program + " did not end");
            return process.exitValue();
        } finally {
            process.destroyForcibly();
        }
    }
}
