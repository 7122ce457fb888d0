package io.github.waybillmq.bench;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/**
 * Three nodes of a broker, as the children of one shell, so that they are metered and ended together. Clients
 * connect to the node that leads, which opens its port last.
 */
final class Trio {
    private Trio() {}

    static ProcessBuilder waybill(Launch leader) throws IOException {
        Map<String, Launch> nodes = Map.of("a", leader, "b", leader.sibling("b"), "c", leader.sibling("c"));
        List<String> peers = new ArrayList<>();
        for (String name : nodes.keySet()) {
            peers.add(name + "=" + Broker.address(Broker.freePort()));
        }
        StringBuilder script = new StringBuilder();
        for (String name : nodes.keySet()) {
            List<String> command = new ArrayList<>(nodes.get(name).waybill().command());
            command.addAll(List.of("--node", name, "--peers", String.join(",", peers)));
            script.append(quote(command) + " &\n");
        }
        // A node tries its client port as it starts, which must not pass for being ready.
        leader.readyFile = leader.folder.resolve("ready");
        String init = quote(List.of(leader.built("waybill"), "group", "init", "--home", leader.folder.toString()));
        return shell(script + "until " + init + "; do sleep 0.2; done\n" + ": >" + quote(leader.readyFile));
    }

    /** Starts the nodes one after another, each joining those before it. A quorum queue then lives on all three. */
    static ProcessBuilder rabbitMq(Launch leader) throws IOException {
        Map<String, String> shared = Map.of("HOME", leader.folder.toString(), "ERL_EPMD_PORT", "" + Broker.freePort());
        StringBuilder cluster = new StringBuilder("""
                cluster_formation.peer_discovery_backend = classic_config
                cluster_formation.discovery_retry_limit = 1000
                """);
        StringBuilder script = new StringBuilder();
        List<Launch> nodes = List.of(leader.sibling("b"), leader.sibling("c"), leader);
        for (int i = 1; i <= nodes.size(); i++) {
            Launch launch = nodes.get(i - 1);
            String name = "bench" + i + "@localhost";
            ProcessBuilder node = launch.rabbitMq();
            Map<String, String> environment = node.environment();
            environment.putAll(shared);
            environment.put("RABBITMQ_NODENAME", name);
            cluster.append("cluster_formation.classic_config.nodes." + i + " = " + name + "\n");
            Files.writeString(Path.of(environment.get("RABBITMQ_CONFIG_FILE")), cluster, StandardOpenOption.APPEND);

            List<String> command = new ArrayList<>(List.of("env"));
            environment.forEach((key, value) -> command.add(key + "=" + value));
            command.addAll(node.command());
            script.append(quote(command) + " &\n");
            script.append("until grep -qs 'Server startup complete' " + quote(launch.folder.resolve(name + ".log"))
                    + "; do sleep 0.2; done\n");
        }
        return shell(script.toString());
    }

    private static ProcessBuilder shell(String script) {
        return new ProcessBuilder("sh", "-c", script + "\nwait");
    }

    private static String quote(List<String> words) {
        return words.stream().map(Trio::quote).collect(Collectors.joining(" "));
    }

    private static String quote(Object word) {
        return "'" + word.toString().replace("'", "'\\''") + "'";
    }
}
