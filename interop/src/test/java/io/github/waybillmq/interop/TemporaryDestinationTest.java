package io.github.waybillmq.interop;

import static jakarta.jms.Session.AUTO_ACKNOWLEDGE;
import static org.junit.jupiter.api.Assertions.assertThrows;

import jakarta.jms.Connection;
import jakarta.jms.JMSException;
import jakarta.jms.Session;
import jakarta.jms.TemporaryQueue;
import org.junit.jupiter.api.Test;

/** The life of a temporary queue. {@link ReplyTest} shows temporary queues and topics in use. */
class TemporaryDestinationTest extends EachClientTest {
    @Test
    void outlivesTheSessionThatMadeIt() throws Exception {
        Connection connection = connect();
        TemporaryQueue queue;
        try (Session session = session(connection, AUTO_ACKNOWLEDGE)) {
            queue = session.createTemporaryQueue();
            send(session, queue, "a");
        }
        expect(session(connection, AUTO_ACKNOWLEDGE).createConsumer(queue), "a");
    }

    @Test
    void onlyItsOwnConnectionConsumes() throws Exception {
        TemporaryQueue queue = session().createTemporaryQueue();
        Session stranger = session();
        assertThrows(JMSException.class, () -> stranger.createConsumer(queue));
    }

    @Test
    void endsWhenDeleted() throws Exception {
        Session session = session();
        TemporaryQueue queue = session.createTemporaryQueue();
        send(session, queue, "discarded");
        queue.delete();
        assertThrows(JMSException.class, () -> put(queue, "too late"));
    }

    @Test
    void endsWithItsConnection() throws Exception {
        Connection connection = connect();
        TemporaryQueue queue = session(connection, AUTO_ACKNOWLEDGE).createTemporaryQueue();
        connection.close();
        assertThrows(JMSException.class, () -> put(queue, "too late"));
    }
}
