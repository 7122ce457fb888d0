package io.github.waybillmq.interop;

import static jakarta.jms.Session.AUTO_ACKNOWLEDGE;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import jakarta.jms.Destination;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import jakarta.jms.MessageConsumer;
import jakarta.jms.Queue;
import jakarta.jms.Session;
import java.util.Objects;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Request and reply. */
class ReplyTest extends EachClientTest {
    private Session session;
    private Queue requests;

    /** Returns the client that answers. */
    Client peer() {
        return client();
    }

    @BeforeEach
    void openSession() throws Exception {
        requests = newQueue();
        session = session();
    }

    @Test
    void replyToATemporaryQueue() throws Exception {
        expectReplyAt(session.createTemporaryQueue());
    }

    @Test
    void replyToATemporaryTopic() throws Exception {
        expectReplyAt(session.createTemporaryTopic());
    }

    @Test
    void replyToANamedTopic() throws Exception {
        expectReplyAt(session.createTopic(Waybill.uniqueName("REPLIES")));
    }

    @Test
    void replyIsFoundByTheIdOfItsRequest() throws Exception {
        Queue replies = newQueue();
        ask("first", replies, null);
        String id = ask("second", replies, null).getJMSMessageID();
        answer(2);

        MessageConsumer consumer = session.createConsumer(replies, "JMSCorrelationID = '" + id + "'");
        assertEquals(id, expect(consumer, "re: second").get(0).getJMSCorrelationID());
        expectNothing(consumer);
    }

    @Test
    void replyIsFoundByTheCorrelationIdOfItsRequest() throws Exception {
        Queue replies = newQueue();
        ask("first", replies, "ticket-1");
        ask("second", replies, "ticket-2");
        answer(2);

        MessageConsumer consumer = session.createConsumer(replies, "JMSCorrelationID = 'ticket-2'");
        expect(consumer, "re: second");
        expectNothing(consumer);
    }

    @Test
    void correlationIdThatLooksLikeAMessageIdComesBackUnchanged() throws Exception {
        assumeTrue(client() == Client.ACTIVEMQ, "IBM's client allows only hexadecimal digits after ID:");
        String id = "ID:gateway-1:7";
        Queue replies = newQueue();
        ask("question", replies, id);
        answer(1);
        MessageConsumer consumer = session.createConsumer(replies, "JMSCorrelationID = '" + id + "'");
        assertEquals(id, expect(consumer, "re: question").get(0).getJMSCorrelationID());
    }

    private void expectReplyAt(Destination replies) throws Exception {
        MessageConsumer consumer = session.createConsumer(replies);
        ask("question", replies, "ticket");
        answer(1);
        assertEquals("ticket", expect(consumer, "re: question").get(0).getJMSCorrelationID());
    }

    private Message ask(String text, Destination replies, String correlationId) throws JMSException {
        Message request = session.createTextMessage(text);
        request.setJMSReplyTo(replies);
        request.setJMSCorrelationID(correlationId);
        session.createProducer(requests).send(request);
        return request;
    }

    /** Answers as most services do: with the request's correlation id if it has one, else its message id. */
    private void answer(int count) throws JMSException {
        Session service = session(connect(peer().factory(server)), AUTO_ACKNOWLEDGE);
        MessageConsumer consumer = service.createConsumer(peer().queue(baseName(requests)));
        for (int i = 0; i < count; i++) {
            Message request = receive(consumer);
            Message reply = service.createTextMessage("re: " + text(request));
            reply.setJMSCorrelationID(
                    Objects.requireNonNullElse(request.getJMSCorrelationID(), request.getJMSMessageID()));
            service.createProducer(request.getJMSReplyTo()).send(reply);
        }
    }
}
