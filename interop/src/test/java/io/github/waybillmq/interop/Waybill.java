package io.github.waybillmq.interop;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** A queue manager run from the real binary, on loopback, with a data folder of its own. */
public final class Waybill implements AutoCloseable {
    public static final String HOST = "127.0.0.1";
    public static final String QMGR = "QM1";

    private static final String BINARY = System.getProperty("waybill.binary");
    private static final Pattern READY = Pattern.compile("AMQ5026I.*mq=\\S+:(\\d+) openwire=\\S+:(\\d+)");
    private static final AtomicInteger NAMES = new AtomicInteger();
    private static Waybill shared;

    private final Path folder = Files.createTempDirectory("waybill");
    private final String name;
    private final List<String> serveFlags;
    private final Thread closeAtExit = new Thread(this::destroy);
    private volatile Process process;
    private int mqPort;
    private int openWirePort;

    /** What a command printed, and how it ended. */
    public record Result(int exitCode, byte[] output, String errors) {
        public String text() {
            return new String(output, UTF_8);
        }
    }

    /** Starts a queue manager for a test that kills it or changes its settings. Others use {@link #shared}. */
    public Waybill(String... serveFlags) throws Exception {
        this(QMGR, 0, 0, List.of(serveFlags));
    }

    /** Starts a queue manager, or a node of one, on the given ports. A node needs fixed ones. */
    Waybill(String name, int mqPort, int openWirePort, List<String> serveFlags) throws Exception {
        this.name = name;
        this.mqPort = mqPort;
        this.openWirePort = openWirePort;
        this.serveFlags = serveFlags;
        Runtime.getRuntime().addShutdownHook(closeAtExit);
        start();
    }

    /** Returns the queue manager that lasts for the whole run. */
    public static synchronized Waybill shared() throws Exception {
        if (shared == null) {
            shared = new Waybill();
        }
        return shared;
    }

    /** Returns a name, valid for any object and unchanged by MQSC, that no other test uses. */
    public static String uniqueName(String prefix) {
        return prefix + NAMES.incrementAndGet();
    }

    public int mqPort() {
        return mqPort;
    }

    public int openWirePort() {
        return openWirePort;
    }

    /** Returns the folder given as --home. */
    public Path home() {
        return folder.resolve("home");
    }

    /** Returns what the queue manager has printed since it last started. */
    public String log() throws IOException {
        return new String(Files.readAllBytes(folder.resolve("log")), UTF_8);
    }

    /** Starts the queue manager again, on the same ports and data, and waits until it is ready. */
    public void start() throws Exception {
        List<String> arguments = new ArrayList<>(
                List.of(name, "--mq-port", "" + mqPort, "--openwire-port", "" + openWirePort, "--http-port", "0"));
        arguments.addAll(serveFlags);
        process = command("serve", arguments)
                .redirectErrorStream(true)
                .redirectOutput(folder.resolve("log").toFile())
                .start();
        if (serveFlags.contains("--node")) {
            Await.until("the node has started", () -> !isRunning() || log().contains("AMQ3203I"));
            assertTrue(isRunning(), "the node did not start:\n" + log());
            return;
        }
        Await.until("the queue manager is ready", () -> !process.isAlive() || READY.matcher(log()).find());
        Matcher ready = READY.matcher(log());
        assertTrue(ready.find(), "the queue manager did not start:\n" + log());
        mqPort = Integer.parseInt(ready.group(1));
        openWirePort = Integer.parseInt(ready.group(2));
    }

    boolean isRunning() {
        return process.isAlive();
    }

    /** Sends a signal such as STOP or CONT. */
    void signal(String signal) throws Exception {
        assertEquals(0, new ProcessBuilder("sh", "-c", "kill -" + signal + " " + process.pid()).start().waitFor());
    }

    /** Ends the queue manager with SIGKILL. */
    public void kill() throws Exception {
        assertTrue(process.isAlive(), "the queue manager had ended by itself:\n" + log());
        process.destroyForcibly().waitFor();
    }

    /** Ends the queue manager with SIGTERM and returns its exit code. */
    public int stop() throws InterruptedException {
        process.destroy();
        return process.waitFor();
    }

    /** Kills the queue manager and starts it again. */
    public void crashAndRestart() throws Exception {
        kill();
        start();
    }

    /** Runs a subcommand such as put, get, browse or amqsbcg against this queue manager. */
    public Result run(byte[] input, String subcommand, String... arguments) throws Exception {
        Path streams = Files.createTempDirectory(folder, subcommand);
        Path output = streams.resolve("output");
        Path errors = streams.resolve("errors");
        Process tool = command(subcommand, List.of(arguments))
                .redirectInput(Files.write(streams.resolve("input"), input).toFile())
                .redirectOutput(output.toFile())
                .redirectError(errors.toFile())
                .start();
        try {
            assertTrue(tool.waitFor(Await.PATIENCE_MS, TimeUnit.MILLISECONDS), subcommand + " did not end");
        } finally {
            tool.destroyForcibly();
        }
        return new Result(tool.exitValue(), Files.readAllBytes(output), Files.readString(errors));
    }

    /** Runs a subcommand that must succeed, and returns its output. */
    public String tool(String input, String subcommand, String... arguments) throws Exception {
        Result result = run(input.getBytes(UTF_8), subcommand, arguments);
        assertEquals(0, result.exitCode(), () -> subcommand + " failed:\n" + result.text() + result.errors());
        return result.text();
    }

    /** Runs MQSC commands that must succeed, and returns the report. */
    public String mqsc(String... commands) throws Exception {
        return tool(String.join("\n", commands) + "\n", "mqsc");
    }

    /** Defines a local queue with the given MQSC attributes, and returns its name. */
    public String defineQueue(String... attributes) throws Exception {
        String name = uniqueName("TEST.Q");
        mqsc("DEFINE QLOCAL(" + name + ") " + String.join(" ", attributes));
        return name;
    }

    /** Returns a queue's CURDEPTH. */
    public int depth(String queue) throws Exception {
        String report = mqsc("DISPLAY QLOCAL('" + queue + "') CURDEPTH");
        Matcher depth = Pattern.compile("CURDEPTH\\((\\d+)\\)").matcher(report);
        assertTrue(depth.find(), report);
        return Integer.parseInt(depth.group(1));
    }

    @Override
    public void close() {
        Runtime.getRuntime().removeShutdownHook(closeAtExit);
        destroy();
    }

    private ProcessBuilder command(String subcommand, List<String> arguments) {
        List<String> words = new ArrayList<>(List.of(BINARY, subcommand, "--home", home().toString()));
        words.addAll(arguments);
        return new ProcessBuilder(words);
    }

    private void destroy() {
        if (process != null) {
            process.destroyForcibly().onExit().join();
        }
        delete(folder);
    }

    static void delete(Path folder) {
        try (Stream<Path> files = Files.walk(folder)) {
            files.sorted(Comparator.reverseOrder()).forEach(file -> file.toFile().delete());
        } catch (IOException e) {
            throw new IllegalStateException("removing " + folder, e);
        }
    }
}
