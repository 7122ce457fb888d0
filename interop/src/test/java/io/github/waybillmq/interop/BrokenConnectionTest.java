package io.github.waybillmq.interop;

import static jakarta.jms.Session.CLIENT_ACKNOWLEDGE;
import static jakarta.jms.Session.SESSION_TRANSACTED;

import jakarta.jms.Queue;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** {@link ReconnectTest} with a network that fails while the server stays up, and what such a break undoes. */
class BrokenConnectionTest extends ReconnectTest {
    private Relay relay;

    @Override
    int port() throws Exception {
        relay = closeLater(new Relay(client().port(server)));
        return relay.port();
    }

    @Override
    void interrupt() throws Exception {
        relay.cut();
    }

    @ParameterizedTest
    @ValueSource(ints = {CLIENT_ACKNOWLEDGE, SESSION_TRANSACTED})
    void heldMessageReturnsFlagged(int mode) throws Exception {
        Queue input = newQueue();
        put(input, "held");
        expect(session(connect(client().factory(relay.port())), mode).createConsumer(input), "held");
        interrupt();
        assertDeliveryCount(2, expectOnly(input, "held").get(0));
    }

    @Test
    void uncommittedSendIsDropped() throws Exception {
        Queue output = newQueue();
        send(session(connect(client().factory(relay.port())), SESSION_TRANSACTED), output, "dropped");
        interrupt();
        Await.until("the send is undone", () -> server.depth(baseName(output)) == 0);
        expectOnly(output);
    }
}
