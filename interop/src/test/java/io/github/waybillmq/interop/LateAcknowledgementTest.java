package io.github.waybillmq.interop;

import static jakarta.jms.Session.AUTO_ACKNOWLEDGE;
import static jakarta.jms.Session.CLIENT_ACKNOWLEDGE;
import static jakarta.jms.Session.SESSION_TRANSACTED;
import static org.junit.jupiter.api.Assertions.assertDoesNotThrow;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;

import jakarta.jms.JMSException;
import jakarta.jms.Message;
import jakarta.jms.MessageConsumer;
import jakarta.jms.Queue;
import jakarta.jms.Session;
import jakarta.jms.TransactionRolledBackException;
import java.io.IOException;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicBoolean;
import org.apache.activemq.ActiveMQConnectionFactory;
import org.apache.activemq.command.MessageAck;
import org.apache.activemq.command.MessageDispatch;
import org.apache.activemq.transport.Transport;
import org.apache.activemq.transport.TransportFilter;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.function.Executable;

/**
 * ActiveMQ's client acknowledges a range by its two ends and a count. After a failover the same ends may enclose other
 * messages. The client guards against that, but not while it delays a redelivery, nor once it has built the acknowledgement.
 */
class LateAcknowledgementTest extends JmsTest {
    private final AtomicBoolean failOverAtAcknowledgement = new AtomicBoolean();
    private final Set<String> dispatched = ConcurrentHashMap.newKeySet();
    private Executable whileAway;
    private Relay relay;
    private Queue work;
    private Queue receipts;

    @Override
    protected Client client() {
        return Client.ACTIVEMQ;
    }

    @BeforeEach
    void prepare() throws Exception {
        useOwnServer(); // One test reads ActiveMQ.DLQ, where another's duplicates rightly land.
        relay = closeLater(new Relay(server.openWirePort()));
        work = newQueue();
        receipts = newQueue();
    }

    @Test
    void aTransactionFailsIfAnotherConsumerHasTakenPartOfItsRange() throws Throwable {
        putWork("1", "2", "3");
        Session session = failoverSession(SESSION_TRANSACTED);
        MessageConsumer consumer = session.createConsumer(work);
        expect(consumer, "1", "2", "3");
        whileAway = () -> take("2", AUTO_ACKNOWLEDGE);
        assertRepeatAfterFailoverFails(session, consumer);
        // The client would offer its own copy of 2 for ever.
        Await.until("the rest have been committed", () -> {
            try {
                while (consumer.receive(QUIET_MS) != null) {
                    session.commit();
                }
            } catch (TransactionRolledBackException stale) {
                session.rollback();
            }
            return server.depth(baseName(work)) == 0;
        });
        session.close();
        assertEquals(List.of(), browse(client().queue("ActiveMQ.DLQ")).stream().filter(Set.of("1", "3")::contains).toList());
    }

    @Test
    void aTransactionFailsIfAnotherMessageHasComeIntoItsRange() throws Throwable {
        Session session = failoverSession(SESSION_TRANSACTED);
        leaveAGap();
        MessageConsumer consumer = session.createConsumer(work);
        expect(consumer, "1", "2", "3");
        assertRepeatAfterFailoverFails(session, consumer);
    }

    @Test
    void aMessageThatHasComeIntoAnAcknowledgedRangeIsNotLost() throws Exception {
        Session session = failoverSession(CLIENT_ACKNOWLEDGE);
        leaveAGap();
        failOverAtAcknowledgement.set(true);
        expect(session.createConsumer(work), "1", "2", "3").get(2).acknowledge();
        session.close();
        take("unseen", AUTO_ACKNOWLEDGE);
    }

    @Test
    void aTransactionThatGetsItsWholeRangeBackCommitsWhenRepeated() throws Throwable {
        putWork("1", "2", "3");
        Session session = failoverSession(SESSION_TRANSACTED);
        MessageConsumer consumer = session.createConsumer(work);
        expect(consumer, "1", "2", "3");
        whileAway = () -> {};
        failOver();
        expectNothing(consumer);
        assertThrows(TransactionRolledBackException.class, session::commit);
        expect(consumer, "1", "2", "3");
        session.commit();
        session.close();
        expectOnly(work);
    }

    private void assertRepeatAfterFailoverFails(Session session, MessageConsumer consumer) throws Throwable {
        session.rollback();
        failOver();
        expect(consumer, "1", "2", "3");
        send(session, receipts, "1", "2", "3");
        assertThrows(TransactionRolledBackException.class, session::commit);
        expectOnly(receipts);
    }

    /** Arranges that the first socket gets 1, 2 and 3, and the next 1, another and 3. */
    private void leaveAGap() throws JMSException {
        putWork("1", "unseen", "2", "3");
        Session holder = take("unseen", SESSION_TRANSACTED);
        whileAway = () -> {
            holder.close();
            take("2", AUTO_ACKNOWLEDGE);
        };
    }

    private void putWork(String... texts) throws JMSException {
        Session session = session();
        for (String text : texts) {
            Message message = session.createTextMessage(text);
            message.setStringProperty("text", text);
            session.createProducer(work).send(message);
        }
    }

    private Session take(String text, int mode) throws JMSException {
        Session session = session(mode);
        try (MessageConsumer consumer = session.createConsumer(work, "text = '" + text + "'")) {
            expect(consumer, text);
        }
        return session;
    }

    private Session failoverSession(int mode) throws JMSException {
        var factory = new ActiveMQConnectionFactory("failover:(tcp://" + Waybill.HOST + ":" + relay.port() + ")") {
            @Override
            protected Transport createTransport() throws JMSException {
                return new Breaker(super.createTransport());
            }
        };
        factory.getRedeliveryPolicy().setInitialRedeliveryDelay(2000); // The socket must break within it.
        factory.setWatchTopicAdvisories(false);
        return session(connect(factory), mode);
    }

    private final class Breaker extends TransportFilter {
        Breaker(Transport next) {
            super(next);
        }

        @Override
        public void oneway(Object command) throws IOException {
            if (command instanceof MessageAck ack && ack.isStandardAck() && failOverAtAcknowledgement.getAndSet(false)) {
                assertDoesNotThrow(LateAcknowledgementTest.this::failOver);
            }
            super.oneway(command);
        }

        @Override
        public void onCommand(Object command) {
            if (command instanceof MessageDispatch dispatch) {
                dispatched.add(assertDoesNotThrow(() -> text((Message) dispatch.getMessage().copy())));
            }
            super.onCommand(command);
        }
    }

    private void failOver() throws Throwable {
        relay.holdAnswers(true);
        dispatched.clear();
        relay.cut();
        whileAway.execute();
        relay.holdAnswers(false);
        Await.until("they have been dispatched again", () -> dispatched.containsAll(List.of("1", "3")));
    }
}
