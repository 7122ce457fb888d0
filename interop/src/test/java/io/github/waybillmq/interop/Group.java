package io.github.waybillmq.interop;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.ibm.mq.jakarta.jms.MQConnectionFactory;
import jakarta.jms.ConnectionFactory;
import jakarta.jms.JMSException;
import java.io.IOException;
import java.net.BindException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SplittableRandom;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Function;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.activemq.ActiveMQConnectionFactory;

/** One queue manager on three nodes, each a real process. The nodes reach each other through relays. */
final class Group implements AutoCloseable {
    private static final List<String> NAMES = List.of("a", "b", "c");
    private static final Pattern LEADER = Pattern.compile("Node (\\w) leads, at \\S+ (\\d) of 3 nodes vote");
    private static final Pattern BODY = Pattern.compile(" (IBM|ACTIVEMQ)-");
    /** Below the ports that outgoing connections take, as a node's ports are often closed. */
    private static final AtomicInteger PORTS = new AtomicInteger(ThreadLocalRandom.current().nextInt(20_000, 30_000));

    private final List<Waybill> nodes = new ArrayList<>();
    /** By caller and called. */
    private final Map<List<Integer>, Relay> relays = new HashMap<>();

    Group() throws Exception {
        List<Integer> ports = List.of(freePort(), freePort(), freePort());
        for (int from = 0; from < NAMES.size(); from++) {
            List<String> peers = new ArrayList<>();
            for (int to = 0; to < NAMES.size(); to++) {
                int port = ports.get(to);
                if (to != from) {
                    Relay relay = new Relay(port);
                    relays.put(List.of(from, to), relay);
                    port = relay.port();
                }
                peers.add(NAMES.get(to) + "=" + Waybill.HOST + ":" + port);
            }
            List<String> flags = List.of("--node", NAMES.get(from), "--peers", String.join(",", peers));
            nodes.add(new Waybill(Waybill.QMGR, freePort(), freePort(), flags));
        }
        nodes.get(0).tool("", "group", "init");
    }

    private static int freePort() throws IOException {
        while (true) {
            try (ServerSocket trial = new ServerSocket(PORTS.incrementAndGet(), 0, InetAddress.getByName(Waybill.HOST))) {
                return trial.getLocalPort();
            } catch (BindException taken) {
                // The next may be free.
            }
        }
    }

    List<Waybill> nodes() {
        return nodes;
    }

    /** Returns every node's MQ address, as CONNAME and IBM's connection name list spell them. */
    String connectionNames() {
        return addresses(node -> Waybill.HOST + "(" + node.mqPort() + ")");
    }

    /** Returns a factory whose connections find the leader by themselves. */
    ConnectionFactory factory(Client client) throws JMSException {
        if (client == Client.ACTIVEMQ) {
            return new ActiveMQConnectionFactory("failover:(" + addresses(Client::activeMqUrl) + ")");
        }
        MQConnectionFactory factory = (MQConnectionFactory) client.reconnectingFactory(nodes.get(0));
        factory.setConnectionNameList(connectionNames());
        return factory;
    }

    private String addresses(Function<Waybill, String> spelling) {
        return nodes.stream().map(spelling).collect(Collectors.joining(","));
    }

    /** Waits until all three nodes vote and one serves, and returns that one. */
    Waybill awaitWhole() throws Exception {
        AtomicReference<Waybill> leader = new AtomicReference<>();
        Await.until("all three nodes vote", () -> {
            for (Waybill node : nodes) {
                assertTrue(node.isRunning(), "a node ended by itself:\n" + node.log());
            }
            Matcher verdict = LEADER.matcher(nodes.get(0).run(new byte[0], "group", "status").text());
            if (verdict.find() && verdict.group(2).equals("3")) {
                leader.set(nodes.get(NAMES.indexOf(verdict.group(1))));
                return serves(leader.get());
            }
            Thread.sleep(100);
            return false;
        });
        return leader.get();
    }

    /** Tells from its log whether a node has last taken the lead, or given it up. */
    static boolean serves(Waybill node) throws IOException {
        String log = node.log();
        return node.isRunning() && log.lastIndexOf("AMQ5026I") > log.lastIndexOf("AMQ3204I");
    }

    Optional<Waybill> servingOtherThan(Waybill excluded) throws IOException {
        for (Waybill node : nodes) {
            if (node != excluded && serves(node)) {
                return Optional.of(node);
            }
        }
        return Optional.empty();
    }

    /** Defines and starts a sender channel that retries every second, with a transmission queue named for its partner. */
    static void startSender(Waybill at, String channel, String partner, String connectionName) throws Exception {
        at.mqsc("DEFINE QLOCAL(" + partner + ") USAGE(XMITQ) MAXDEPTH(999999999)",
                "DEFINE CHANNEL(" + channel + ") CHLTYPE(SDR) XMITQ(" + partner + ") CONNAME('" + connectionName + "')"
                        + " SHORTTMR(1) SHORTRTY(9999)",
                "START CHANNEL(" + channel + ")");
    }

    /** Stops all that one node sends to another. */
    void block(Waybill from, Waybill to) {
        if (from != to) {
            relays.get(List.of(nodes.indexOf(from), nodes.indexOf(to))).holdRequests(true);
            relays.get(List.of(nodes.indexOf(to), nodes.indexOf(from))).holdAnswers(true);
        }
    }

    /** Mends the network, and starts the nodes that are down. */
    void heal() throws Exception {
        for (Relay relay : relays.values()) {
            relay.holdRequests(false);
            relay.holdAnswers(false);
        }
        for (Waybill node : nodes) {
            if (!node.isRunning()) {
                node.start();
            }
        }
    }

    /** Fails if a channel has ever logged a sequence error at this queue manager or node. */
    static void assertNoSequenceError(Waybill server) throws IOException {
        for (Path log : files(server, "errors")) {
            assertFalse(Files.readString(log, ISO_8859_1).contains("AMQ9526"), "a sequence error is in " + log);
        }
    }

    /** Flips one bit of a stopped node's data: in a message, or else near the start of any of its files. */
    static void flipBit(Waybill node, SplittableRandom random) throws IOException {
        List<Path> files = files(node, "group|store.*");
        Path file = files.get(random.nextInt(files.size()));
        byte[] bytes = Files.readAllBytes(file);
        List<Integer> bodies = BODY.matcher(new String(bytes, ISO_8859_1)).results().map(MatchResult::start).toList();
        int at = bodies.isEmpty()
                ? random.nextInt(Math.min(bytes.length, 4096))
                : bodies.get(bodies.size() - 1 - random.nextInt(Math.min(bodies.size(), 200)));
        bytes[at] ^= (byte) (1 << random.nextInt(8));
        Files.write(file, bytes, StandardOpenOption.WRITE);
    }

    private static List<Path> files(Waybill server, String folders) throws IOException {
        try (Stream<Path> all = Files.walk(server.home(), 3)) {
            return all.filter(folder -> folder.getFileName().toString().matches(folders))
                    .flatMap(folder -> Stream.of(folder.toFile().listFiles(file -> file.length() > 0)))
                    .map(file -> file.toPath())
                    .sorted()
                    .toList();
        }
    }

    @Override
    public void close() throws IOException {
        nodes.forEach(Waybill::close);
        for (Relay relay : relays.values()) {
            relay.close();
        }
    }
}
