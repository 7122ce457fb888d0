package io.github.waybillmq.bench;

import jakarta.jms.BytesMessage;
import jakarta.jms.Connection;
import jakarta.jms.ConnectionFactory;
import jakarta.jms.JMSException;
import jakarta.jms.MessageConsumer;
import jakarta.jms.MessageProducer;
import jakarta.jms.Queue;
import jakarta.jms.QueueBrowser;
import jakarta.jms.Session;
import jakarta.jms.XAConnection;
import jakarta.jms.XAConnectionFactory;
import jakarta.jms.XASession;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Enumeration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import javax.transaction.xa.XAResource;
import javax.transaction.xa.Xid;

/** The JMS features that bench/wide-jms times. Each step starts from the queue that the last one left. */
final class Features implements AutoCloseable {
    private static final int BODY_BYTES = 1024;
    private static final int LARGE_BYTES_PER_MESSAGE = 5000;
    private static final int WAIT_MS = 30_000;

    /** One timed piece of work. */
    interface Step {
        void run() throws Exception;
    }

    private record Branch(int number) implements Xid {
        @Override
        public int getFormatId() {
            return 1;
        }

        @Override
        public byte[] getGlobalTransactionId() {
            return Integer.toString(number).getBytes();
        }

        @Override
        public byte[] getBranchQualifier() {
            return new byte[] {1};
        }
    }

    private final int count;
    private final String wildcardFormat;
    private final Connection connection;
    private final XAConnection xaConnection;
    private final Session session;
    private final XASession xaSession;
    private final Queue queue;
    private int branches;

    /** The format makes a topic pattern from a number, in the client's own spelling. */
    Features(ConnectionFactory factory, XAConnectionFactory xaFactory, String wildcardFormat, int count)
            throws JMSException {
        this.count = count;
        this.wildcardFormat = wildcardFormat;
        connection = factory.createConnection();
        connection.start();
        session = connection.createSession(true, Session.SESSION_TRANSACTED);
        queue = session.createQueue(Link.DESTINATION);
        xaConnection = xaFactory.createXAConnection();
        xaSession = xaConnection.createXASession();
    }

    Map<String, Step> inOrder() {
        Map<String, Step> steps = new LinkedHashMap<>();
        steps.put("send and roll back", () -> {
            send(session, count, BODY_BYTES);
            session.rollback();
        });
        steps.put("send in one XA branch", () -> xaSession.getXAResource().commit(prepare(count), false));
        steps.put("browse", this::browse);
        steps.put("receive the last 1% by selector", () -> receive("number >= " + (count - count / 100), count / 100, session::rollback));
        steps.put("receive and roll back", () -> receive(null, count, session::rollback));
        steps.put("receive and commit", () -> receive(null, count, session::commit));
        steps.put("prepare, recover and roll back many XA branches", this::manyBranches);
        steps.put("wildcard subscriptions, a publication to each", this::wildcards);
        steps.put("one large message", () -> {
            send(session, 1, count * LARGE_BYTES_PER_MESSAGE);
            session.commit();
            receive(null, 1, session::commit);
        });
        return steps;
    }

    @Override
    public void close() throws JMSException {
        connection.close();
        xaConnection.close();
    }

    private void send(Session on, int messages, int bytes) throws JMSException {
        try (MessageProducer producer = on.createProducer(queue)) {
            for (int i = 0; i < messages; i++) {
                BytesMessage message = on.createBytesMessage();
                message.writeBytes(new byte[bytes]);
                message.setIntProperty("number", i);
                producer.send(message);
            }
        }
    }

    private void receive(String selector, int messages, Step settle) throws Exception {
        try (MessageConsumer consumer = session.createConsumer(queue, selector)) {
            for (int i = 0; i < messages; i++) {
                expect(consumer.receive(WAIT_MS) != null, "message " + i + " of " + messages);
            }
            settle.run();
        }
    }

    private void browse() throws JMSException {
        try (QueueBrowser browser = session.createBrowser(queue)) {
            expect(Collections.list((Enumeration<?>) browser.getEnumeration()).size() == count, count + " messages");
        }
    }

    private Xid prepare(int messages) throws Exception {
        Xid branch = new Branch(branches++);
        XAResource resource = xaSession.getXAResource();
        resource.start(branch, XAResource.TMNOFLAGS);
        send(xaSession, messages, BODY_BYTES);
        resource.end(branch, XAResource.TMSUCCESS);
        resource.prepare(branch);
        return branch;
    }

    private void manyBranches() throws Exception {
        List<Xid> prepared = new ArrayList<>();
        for (int i = 0; i < count / 20; i++) {
            prepared.add(prepare(1));
        }
        XAResource resource = xaSession.getXAResource();
        expect(resource.recover(XAResource.TMSTARTRSCAN | XAResource.TMENDRSCAN).length == prepared.size(), "every branch");
        for (Xid branch : prepared) {
            resource.rollback(branch);
        }
    }

    private void wildcards() throws JMSException {
        List<MessageConsumer> subscribers = new ArrayList<>();
        for (int i = 0; i < count / 20; i++) {
            subscribers.add(session.createConsumer(session.createTopic(wildcardFormat.formatted(i))));
        }
        try (MessageProducer publisher = session.createProducer(null)) {
            for (int i = 0; i < subscribers.size(); i++) {
                String topic = wildcardFormat.formatted(i).replaceAll("[#>]", "tea");
                publisher.send(session.createTopic(topic), session.createTextMessage("price"));
            }
        }
        session.commit();
        for (MessageConsumer subscriber : subscribers) {
            expect(subscriber.receive(WAIT_MS) != null, "a publication");
        }
        session.commit();
        for (MessageConsumer subscriber : subscribers) {
            subscriber.close();
        }
    }

    private static void expect(boolean found, String what) {
        if (!found) {
            throw new IllegalStateException("did not find " + what);
        }
    }
}
