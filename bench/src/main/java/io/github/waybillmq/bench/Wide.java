package io.github.waybillmq.bench;

import com.ibm.mq.jakarta.jms.MQConnectionFactory;
import com.ibm.mq.jakarta.jms.MQXAConnectionFactory;
import jakarta.jms.JMSException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.concurrent.Callable;
import org.apache.activemq.ActiveMQConnectionFactory;
import org.apache.activemq.ActiveMQXAConnectionFactory;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine;

/** The command behind bench/wide-jms. Every feature's job grows in step with its size. */
@Command(name = "bench/wide-jms", showDefaultValues = true,
        description = "Times JMS features on Waybill at a usual size and at ten times that.")
public final class Wide implements Callable<Integer> {
    private static final int SUSPECT_GROWTH = 20;
    /** Below this, the operating system's count of CPU time is too coarse to show growth. */
    private static final int NOISE_MS = 200;
    private static final int TICK_MS = 10;

    @Option(names = "--size", description = "The usual size, in messages. The large message has 5,000 bytes for each.")
    private int size = 2000;

    @Option(names = "--bench-folder", required = true, hidden = true)
    private Path bench;

    @Option(names = {"-h", "--help"}, usageHelp = true, description = "Show this text.")
    private boolean help;

    public static void main(String[] arguments) {
        System.exit(new CommandLine(new Wide()).execute(arguments));
    }

    @Override
    public Integer call() throws Exception {
        boolean suspect = false;
        System.out.println("| Target | Feature | Broker CPU ms | At 10x | Growth |\n|---|---|---|---|---|");
        for (Target target : new Target[] {Target.waybill_openwire, Target.waybill_ibm}) {
            Map<String, Double> usual = measure(target, size);
            Map<String, Double> large = measure(target, 10 * size);
            for (String feature : usual.keySet()) {
                double growth = large.get(feature) / Math.max(TICK_MS, usual.get(feature));
                boolean flagged = growth > SUSPECT_GROWTH && large.get(feature) > NOISE_MS;
                suspect |= flagged;
                System.out.printf("| %s | %s | %.0f | %.0f | %.1fx%s |%n", target, feature, usual.get(feature),
                        large.get(feature), growth, flagged ? " **where the job grows 10x**" : "");
            }
        }
        return suspect ? CommandLine.ExitCode.SOFTWARE : CommandLine.ExitCode.OK;
    }

    private Map<String, Double> measure(Target target, int count) throws Exception {
        Map<String, Double> millis = new LinkedHashMap<>();
        try (Broker broker = new Broker(target, bench, Files.createDirectories(Path.of("data").toAbsolutePath()))) {
            try (Features features = connect(target, broker.launch.port, count)) {
                for (Map.Entry<String, Features.Step> step : features.inOrder().entrySet()) {
                    Meter meter = new Meter(broker, ProcessHandle.current());
                    step.getValue().run();
                    meter.stop();
                    millis.put(step.getKey(), meter.brokerMillis());
                }
            }
        }
        return millis;
    }

    private static Features connect(Target target, int port, int count) throws JMSException {
        if (target == Target.waybill_ibm) {
            return new Features(JmsLink.addressed(new MQConnectionFactory(), port, Launch.PLAIN_CHANNEL),
                    JmsLink.addressed(new MQXAConnectionFactory(), port, Launch.PLAIN_CHANNEL), "shop/%d/#", count);
        }
        return new Features(new ActiveMQConnectionFactory(Broker.url(port)),
                new ActiveMQXAConnectionFactory(Broker.url(port)), "shop.%d.>", count);
    }
}
