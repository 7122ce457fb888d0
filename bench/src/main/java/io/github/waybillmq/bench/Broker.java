package io.github.waybillmq.bench;

import static java.nio.charset.StandardCharsets.UTF_8;

import jakarta.jms.ConnectionFactory;
import java.io.File;
import java.io.IOException;
import java.net.ConnectException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.TimeUnit;

/** A target's broker, in a process of its own, with an empty store. */
final class Broker implements AutoCloseable {
    static final String HOST = "127.0.0.1";

    private static final int START_SECONDS = 60;

    final Target target;
    final ConnectionFactory factory;
    private final Path folder;
    private final Process process;
    private final Thread stopAtExit = new Thread(this::stop);

    Broker(Target target, Path bench, Path parent, List<String> queues) throws Exception {
        this.target = target;
        folder = Files.createTempDirectory(parent, target.name());
        int port = freePort();
        factory = target.client.factory(port);
        Path log = folder.resolve("log");
        process = new ProcessBuilder(target.isPeer() ? peerCommand(bench, port) : waybillCommand(bench, port, queues))
                .redirectErrorStream(true)
                .redirectOutput(log.toFile())
                .start();
        Runtime.getRuntime().addShutdownHook(stopAtExit);
        awaitListening(port, log);
    }

    static String url(int port) {
        return "tcp://" + HOST + ":" + port;
    }

    ProcessHandle process() {
        return process.toHandle();
    }

    double residentMegabytes() throws IOException {
        Process ps = new ProcessBuilder("ps", "-o", "rss=", "-p", Long.toString(process.pid())).start();
        return Long.parseLong(new String(ps.getInputStream().readAllBytes(), UTF_8).trim()) / 1024.0;
    }

    @Override
    public void close() {
        Runtime.getRuntime().removeShutdownHook(stopAtExit);
        stop();
    }

    private List<String> peerCommand(Path bench, int port) throws IOException {
        Path built = bench.resolve(target.peer.project).resolve("target");
        String classpath = built.resolve("classes") + File.pathSeparator + Files.readString(built.resolve("classpath"));
        return List.of("java", "-Xmx2g", "-XX:+UseParallelGC", "-cp", classpath,
                target.peer.mainClass, folder.toString(), url(port));
    }

    private List<String> waybillCommand(Path bench, int port, List<String> queues) throws IOException {
        Path script = Files.write(folder.resolve("queues.mqsc"),
                queues.stream().map(name -> "DEFINE QLOCAL(" + name + ") MAXDEPTH(999999999)").toList());
        boolean ibm = target == Target.waybill_ibm;
        return List.of(bench.resolve("target/waybill").toString(), "serve",
                "--home", folder.toString(), "--mqsc", script.toString(), "--http-port", "off",
                "--mq-port", ibm ? Integer.toString(port) : "off",
                "--openwire-port", ibm ? "off" : Integer.toString(port));
    }

    private void awaitListening(int port, Path log) throws Exception {
        long deadline = System.nanoTime() + TimeUnit.SECONDS.toNanos(START_SECONDS);
        while (true) {
            try {
                new Socket(HOST, port).close();
                return;
            } catch (ConnectException notYet) {
                if (process.waitFor(50, TimeUnit.MILLISECONDS) || System.nanoTime() - deadline > 0) {
                    throw new IOException(target + " did not start:\n" + Files.readString(log), notYet);
                }
            }
        }
    }

    private void stop() {
        process.destroyForcibly().onExit().join();
        delete(folder.toFile());
    }

    private static void delete(File file) {
        for (File child : Objects.requireNonNullElse(file.listFiles(), new File[0])) {
            delete(child);
        }
        file.delete();
    }

    private static int freePort() throws IOException {
        try (ServerSocket socket = new ServerSocket(0, 1, InetAddress.getByName(HOST))) {
            return socket.getLocalPort();
        }
    }
}
