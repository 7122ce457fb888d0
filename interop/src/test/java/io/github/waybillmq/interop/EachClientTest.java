package io.github.waybillmq.interop;

import java.util.stream.Stream;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.MethodSource;

/** The base of tests that run once through each vendor's client. -Dclients=IBM picks one. */
@ParameterizedClass(name = "{0}")
@MethodSource("clients")
public abstract class EachClientTest extends JmsTest {
    @Parameter
    private Client client;

    static Stream<Client> clients() {
        return Stream.of(System.getProperty("clients", "IBM,ACTIVEMQ").split(",")).map(Client::valueOf);
    }

    @Override
    protected Client client() {
        return client;
    }
}
