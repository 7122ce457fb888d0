package io.github.waybillmq.bench;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;

/** Each broker's configuration and command, for a data folder and two ports. README.md explains the settings. */
final class Launch {
    static final String PLAIN_CHANNEL = "DEV.APP.SVRCONN";
    private static final String TLS_CHANNEL = "TLS";

    final Path folder;
    final int port = Broker.freePort();
    /** Brokers that take TLS on their plain port set this to it. */
    int tlsPort = Broker.freePort();
    /** If set, the broker is not ready before this file exists. */
    Path readyFile;
    private final Path bench;
    private final Target target;

    Launch(Path bench, Path folder, Target target) throws IOException {
        this.bench = bench;
        this.folder = folder;
        this.target = target;
    }

    /** Returns the launch of another node of the same broker. */
    Launch sibling(String name) throws IOException {
        return new Launch(bench, Files.createDirectory(folder.resolve(name)), target);
    }

    /** Returns Waybill's channel for MQ clients. */
    static String channel(Load load) {
        return load.encrypted() ? TLS_CHANNEL : PLAIN_CHANNEL;
    }

    /** Returns the path of a file that bench/run made. */
    String built(String name) {
        return bench.resolve("target").resolve(name).toString();
    }

    ProcessBuilder waybill() throws IOException {
        tlsPort = port;
        StringBuilder script = new StringBuilder("""
                ALTER QMGR SSLKEYR('%s') MAXMSGL(104857600) MAXUMSGS(999999999) MAXHANDS(999999)
                ALTER CHANNEL(%s) CHLTYPE(SVRCONN) MAXMSGL(104857600)
                DEFINE CHANNEL(%s) CHLTYPE(SVRCONN) SSLCIPH(ANY_TLS13) SSLCAUTH(OPTIONAL)
                DEFINE QLOCAL(%s) MAXDEPTH(999999999) MAXMSGL(104857600)
                """.formatted(built("tls"), PLAIN_CHANNEL, TLS_CHANNEL, Link.DESTINATION));
        for (int i = 0; i < Load.reply.producers; i++) {
            script.append("DEFINE QLOCAL(" + Link.replyQueue(i) + ")\n");
        }
        boolean openWire = target.name().endsWith("_openwire");
        return new ProcessBuilder(built("waybill"), "serve", "--home", folder.toString(),
                "--mqsc", write("bench.mqsc", script), "--http-port", "off",
                "--mq-port", openWire ? "off" : Integer.toString(port),
                "--openwire-port", openWire ? Integer.toString(port) : "off");
    }

    ProcessBuilder standIn() {
        return new ProcessBuilder(built("standin"), "-address", Broker.address(port),
                "-tls-address", Broker.address(tlsPort), "-keys", built("tls"));
    }

    ProcessBuilder classic() throws IOException {
        return java(bench, "ClassicBroker");
    }

    ProcessBuilder artemis() throws IOException {
        return java(bench.resolve("artemis"), "ArtemisBroker");
    }

    ProcessBuilder rabbitMq() throws IOException {
        String configuration = write("rabbitmq.conf", """
                listeners.tcp.default = %s
                listeners.ssl.default = %s
                ssl_options.certfile = %s
                ssl_options.keyfile = %s
                ssl_options.verify = verify_none
                distribution.listener.interface = %s
                """.formatted(Broker.address(port), Broker.address(tlsPort),
                built("tls/tls.crt"), built("tls/tls.key"), Broker.HOST));
        // Erlang's port mapper would otherwise start as a daemon, and outlive the broker.
        ProcessBuilder command = new ProcessBuilder("sh", "-c", "epmd & exec rabbitmq-server");
        command.environment().putAll(Map.of(
                "HOME", folder.toString(),
                "ERL_EPMD_ADDRESS", Broker.HOST,
                "ERL_EPMD_PORT", Integer.toString(Broker.freePort()),
                "RABBITMQ_DIST_PORT", Integer.toString(Broker.freePort()),
                "RABBITMQ_NODENAME", "bench@localhost",
                "RABBITMQ_CONFIG_FILE", configuration,
                "RABBITMQ_ENABLED_PLUGINS_FILE", write("plugins", "[]."),
                "RABBITMQ_MNESIA_BASE", folder.resolve("store").toString(),
                "RABBITMQ_LOG_BASE", folder.toString(),
                "RABBITMQ_SERVER_ADDITIONAL_ERL_ARGS", "+sbwt none +sbwtdcpu none +sbwtdio none"));
        return command;
    }

    ProcessBuilder nats() throws IOException {
        tlsPort = port;
        return new ProcessBuilder("nats-server", "--config", write("nats.conf", """
                listen: "%s"
                jetstream { store_dir: "%s", sync_interval: always }
                tls { cert_file: "%s", key_file: "%s", timeout: 30 }
                allow_non_tls: true
                """.formatted(Broker.address(port), folder, built("tls/tls.crt"), built("tls/tls.key"))));
    }

    private ProcessBuilder java(Path project, String mainClass) throws IOException {
        Path built = project.resolve("target");
        String classpath = built.resolve("classes") + File.pathSeparator + Files.readString(built.resolve("classpath"));
        return new ProcessBuilder("java", "-Xmx2g", "-XX:+UseParallelGC", "-cp", classpath,
                "-Djavax.net.ssl.keyStore=" + built("tls/store.p12"), "-Djavax.net.ssl.keyStorePassword=bench",
                "-Dbench.tls=" + Broker.address(tlsPort),
                Launch.class.getPackageName() + "." + mainClass, folder.toString(), Broker.url(port));
    }

    private String write(String name, CharSequence text) throws IOException {
        return Files.writeString(folder.resolve(name), text).toString();
    }
}
