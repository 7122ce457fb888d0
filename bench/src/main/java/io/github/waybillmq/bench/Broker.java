package io.github.waybillmq.bench;

import java.io.BufferedReader;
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
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** A target's broker, in a process of its own, with an empty store. */
final class Broker implements AutoCloseable {
    static final String HOST = "127.0.0.1";

    private static final int START_SECONDS = 180;

    final Launch launch;
    private final Process process;
    private final Thread stopAtExit = new Thread(this::stop);

    Broker(Target target, Path bench, Path parent) throws Exception {
        launch = new Launch(bench, Files.createTempDirectory(parent, target.name()), target);
        Path log = launch.folder.resolve("log");
        process = target.command.of(launch).redirectErrorStream(true).redirectOutput(log.toFile()).start();
        Runtime.getRuntime().addShutdownHook(stopAtExit);
        try {
            awaitListening(launch.port, log);
            awaitListening(launch.tlsPort, log);
        } catch (IOException failure) {
            close();
            throw failure;
        }
    }

    static String address(int port) {
        return HOST + ":" + port;
    }

    static String url(int port) {
        return "tcp://" + address(port);
    }

    int port(Load load) {
        return load.encrypted() ? launch.tlsPort : launch.port;
    }

    List<ProcessHandle> processes() {
        return Stream.concat(Stream.of(process.toHandle()), process.descendants()).toList();
    }

    double residentMegabytes() throws IOException {
        String ids = processes().stream().map(each -> Long.toString(each.pid())).collect(Collectors.joining(","));
        try (BufferedReader sizes = new ProcessBuilder("ps", "-o", "rss=", "-p", ids).start().inputReader()) {
            return sizes.lines().mapToLong(kilobytes -> Long.parseLong(kilobytes.trim())).sum() / 1024.0;
        }
    }

    @Override
    public void close() {
        Runtime.getRuntime().removeShutdownHook(stopAtExit);
        stop();
    }

    private void awaitListening(int port, Path log) throws Exception {
        long deadline = System.nanoTime() + TimeUnit.SECONDS.toNanos(START_SECONDS);
        while (launch.readyFile != null && !Files.exists(launch.readyFile) || !isListening(port)) {
            if (process.waitFor(50, TimeUnit.MILLISECONDS) || System.nanoTime() - deadline > 0) {
                throw new IOException("the broker did not start: " + Files.readString(log));
            }
        }
    }

    private static boolean isListening(int port) throws IOException {
        try {
            new Socket(HOST, port).close();
            return true;
        } catch (ConnectException notYet) {
            return false;
        }
    }

    private void stop() {
        processes().forEach(ProcessHandle::destroyForcibly);
        process.onExit().join();
        delete(launch.folder.toFile());
    }

    private static void delete(File file) {
        for (File child : Objects.requireNonNullElse(file.listFiles(), new File[0])) {
            delete(child);
        }
        file.delete();
    }

    static int freePort() throws IOException {
        try (ServerSocket socket = new ServerSocket(0, 1, InetAddress.getByName(HOST))) {
            return socket.getLocalPort();
        }
    }
}
