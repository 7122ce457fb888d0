package io.github.waybillmq.bench;

import static jakarta.jms.Session.SESSION_TRANSACTED;

import jakarta.jms.BytesMessage;
import jakarta.jms.Connection;
import jakarta.jms.JMSException;
import jakarta.jms.MessageConsumer;
import jakarta.jms.MessageProducer;
import jakarta.jms.Session;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Random;
import java.util.stream.Stream;
import org.apache.activemq.ActiveMQConnectionFactory;

/** Two brokers, of which the near one forwards a queue to the far one. ActiveMQ's client drives both kinds. */
final class SitePair implements AutoCloseable {
    private static final String QUEUE = "BENCH";
    private static final int BODY_BYTES = 1024;
    private static final int TRANSACTION = 100;
    private static final int PATIENCE_MS = 120_000;

    private final List<Process> processes = new ArrayList<>();
    private final Thread stopAtExit = new Thread(this::stop);
    private final Path folder;
    private final int nearPort = freePort();
    private final int farPort = freePort();
    private final int linePort = freePort();
    private final int farLinkPort;

    /** Messages a second, and the two brokers' CPU time for each. */
    record Result(double rate, double brokerMicros) {}

    SitePair(boolean waybill, Path bench, Path parent) throws IOException {
        folder = Files.createTempDirectory(parent, "sites");
        Runtime.getRuntime().addShutdownHook(stopAtExit);
        farLinkPort = waybill ? freePort() : farPort;
        if (waybill) {
            String deep = " MAXDEPTH(999999999)";
            startWaybill(bench, "FAR", farPort, Integer.toString(farLinkPort),
                    "DEFINE QLOCAL(" + QUEUE + ")" + deep, "DEFINE CHANNEL(LINK) CHLTYPE(RCVR)");
            startWaybill(bench, "NEAR", nearPort, "off",
                    "DEFINE QLOCAL(FAR) USAGE(XMITQ)" + deep,
                    "DEFINE QREMOTE(" + QUEUE + ") RNAME(" + QUEUE + ") RQMNAME(FAR)",
                    "DEFINE CHANNEL(LINK) CHLTYPE(SDR) XMITQ(FAR) SHORTTMR(1) SHORTRTY(999999) CONNAME('"
                            + Broker.HOST + "(" + linePort + ")')",
                    "START CHANNEL(LINK)");
        } else {
            startClassic("FAR", Broker.url(farPort));
            startClassic("NEAR", Broker.url(nearPort), Broker.url(linePort), QUEUE);
        }
    }

    /** Fills the near queue while the line is down, opens the line, and times the messages' arrival. */
    Result measure(int count, Duration roundTrip) throws Exception {
        fill(count);
        try (Connection connection = connect(farPort)) {
            Session session = connection.createSession(true, SESSION_TRANSACTED);
            MessageConsumer consumer = session.createConsumer(session.createQueue(QUEUE));
            try (Line line = new Line(linePort, farLinkPort, roundTrip)) {
                expect(consumer, 0);
                long start = System.nanoTime();
                long cpu = cpuNanos();
                for (int number = 1; number < count; number++) {
                    expect(consumer, number);
                    if (number % TRANSACTION == 0) {
                        session.commit();
                    }
                }
                session.commit();
                Result result = new Result(count * 1e9 / (System.nanoTime() - start), (cpuNanos() - cpu) / 1e3 / count);
                // The wait also lets the last confirmations cross before the line goes down.
                if (consumer.receive(1000) != null) {
                    throw new IllegalStateException("more messages arrived than were sent");
                }
                return result;
            }
        }
    }

    @Override
    public void close() throws IOException {
        Runtime.getRuntime().removeShutdownHook(stopAtExit);
        stop();
        try (Stream<Path> files = Files.walk(folder)) {
            files.sorted(Comparator.reverseOrder()).forEach(file -> file.toFile().delete());
        }
    }

    private void fill(int count) throws JMSException {
        byte[] padding = new byte[BODY_BYTES - Integer.BYTES];
        new Random(count).nextBytes(padding);
        try (Connection connection = connect(nearPort)) {
            Session session = connection.createSession(true, SESSION_TRANSACTED);
            MessageProducer producer = session.createProducer(session.createQueue(QUEUE));
            for (int number = 0; number < count; number++) {
                BytesMessage message = session.createBytesMessage();
                message.writeInt(number);
                message.writeBytes(padding);
                producer.send(message);
                if (number % TRANSACTION == 0) {
                    session.commit();
                }
            }
            session.commit();
        }
    }

    private static void expect(MessageConsumer consumer, int number) throws JMSException {
        BytesMessage message = (BytesMessage) consumer.receive(PATIENCE_MS);
        if (message == null || message.getBodyLength() != BODY_BYTES || message.readInt() != number) {
            throw new IllegalStateException("message " + number + " did not arrive whole and in its turn");
        }
    }

    /** The failover transport waits for a broker that is still starting. */
    private static Connection connect(int port) throws JMSException {
        String url = "failover:(" + Broker.url(port) + ")?useExponentialBackOff=false&initialReconnectDelay=200"
                + "&maxReconnectAttempts=0&startupMaxReconnectAttempts=300";
        Connection connection = new ActiveMQConnectionFactory(url).createConnection();
        connection.start();
        return connection;
    }

    private void startWaybill(Path bench, String name, int port, String mqPort, String... mqsc) throws IOException {
        Path script = Files.write(folder.resolve(name + ".mqsc"), List.of(mqsc));
        start(name, List.of(bench.resolve("target/waybill").toString(), "serve", name, "--home", folder.toString(),
                "--mqsc", script.toString(), "--openwire-port", Integer.toString(port), "--mq-port", mqPort,
                "--http-port", "off"));
    }

    private void startClassic(String name, String... arguments) throws IOException {
        List<String> command = new ArrayList<>(List.of("java", "-Xmx2g", "-XX:+UseParallelGC",
                "-cp", System.getProperty("java.class.path"), ClassicBroker.class.getName(),
                folder.resolve(name).toString()));
        command.addAll(List.of(arguments));
        start(name, command);
    }

    private void start(String name, List<String> command) throws IOException {
        processes.add(new ProcessBuilder(command)
                .redirectErrorStream(true)
                .redirectOutput(folder.resolve(name + ".log").toFile())
                .start());
    }

    private void stop() {
        processes.forEach(process -> process.destroyForcibly().onExit().join());
    }

    private long cpuNanos() {
        return processes.stream().mapToLong(process -> process.info().totalCpuDuration().orElseThrow().toNanos()).sum();
    }

    private static int freePort() throws IOException {
        try (ServerSocket socket = new ServerSocket(0, 1, InetAddress.getByName(Broker.HOST))) {
            return socket.getLocalPort();
        }
    }
}
