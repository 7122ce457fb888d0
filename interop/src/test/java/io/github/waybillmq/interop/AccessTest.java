package io.github.waybillmq.interop;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.junit.jupiter.api.DynamicTest.dynamicTest;

import com.ibm.mq.jakarta.jms.MQConnectionFactory;
import com.ibm.msg.client.jakarta.wmq.WMQConstants;
import jakarta.jms.Connection;
import jakarta.jms.ConnectionFactory;
import jakarta.jms.Destination;
import jakarta.jms.JMSException;
import jakarta.jms.JMSSecurityException;
import jakarta.jms.MessageConsumer;
import jakarta.jms.MessageProducer;
import jakarta.jms.Session;
import jakarta.jms.TextMessage;
import jakarta.jms.Topic;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import javax.net.ssl.KeyManager;
import org.apache.activemq.ActiveMQSslConnectionFactory;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestFactory;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/** Who may do what, through each vendor's client, with and without TLS. */
class AccessTest {
    /** Longer than the twelve characters of MQ's oldest way to send one. */
    private static final String PASSWORD = "correct horse battery";
    private static final String ANY_TLS = "*TLS12ORHIGHER";

    private static final Map<String, KeyManager[]> KEYS = new HashMap<>();
    private static Waybill server;
    private static Certificates certificates;

    enum Operation {
        CONNECT, SEND, RECEIVE, BROWSE, SEND_BY_ALIAS, SEND_TO_SYSTEM, PUBLISH, SUBSCRIBE, TEMPORARY_QUEUE
    }

    /** A way to log in, and for each operation in order whether it is allowed (Y) or refused (-). */
    record Identity(String name, String user, String password, String certificate, String allowed) {}

    private static final List<Identity> IDENTITIES = List.of(
            new Identity("anonymous", null, null, null, "---------"),
            new Identity("a claimed name", "boss", null, null, "---------"),
            new Identity("a wrong password", "boss", "wrong", null, "---------"),
            new Identity("an unknown user", "nobody", PASSWORD, null, "---------"),
            new Identity("a user without rights", "idle", PASSWORD, null, "---------"),
            new Identity("a user that a rule blocks", "banned", PASSWORD, null, "---------"),
            new Identity("a writer", "writer", PASSWORD, null, "YY----Y-Y"),
            new Identity("a member of readers", "reader", PASSWORD, null, "Y-YY---YY"),
            new Identity("a member of app", "shop", PASSWORD, null, "YYYY--YYY"),
            new Identity("an administrator", "boss", PASSWORD, null, "YYYYYYYYY"),
            new Identity("a certificate mapped to writer", null, null, "till", "YY----Y-Y"),
            new Identity("a certificate that a rule blocks", null, null, "retired", "---------"));

    @BeforeAll
    static void start(@TempDir Path folder) throws Exception {
        server = new Waybill();
        certificates = new Certificates(folder);
        for (String name : List.of("till", "retired")) {
            KEYS.put(name, certificates.newClient(name));
        }
        Map.of("idle", "none", "banned", "app", "writer", "staff", "reader", "staff,readers", "shop", "app", "boss", "mqm")
                .forEach(AccessTest::addUser);
        server.mqsc(
                "ALTER QMGR SSLKEYR('" + folder + "')",
                "ALTER AUTHINFO(DEV.AUTHINFO) AUTHTYPE(IDPWOS) FAILDLAY(0)",
                "DEFINE CHANNEL(TLS) CHLTYPE(SVRCONN) SSLCIPH(ANY_TLS12_OR_HIGHER) SSLCAUTH(OPTIONAL)",
                "DEFINE QLOCAL(ORDERS)",
                "DEFINE QALIAS(ORDERS.SIDE.DOOR) TARGET(SYSTEM.DEFAULT.LOCAL.QUEUE)",
                "DEFINE TOPIC(NEWS) TOPICSTR('news')",
                "SET CHLAUTH('*') TYPE(BLOCKUSER) USERLIST('banned')",
                "SET CHLAUTH('*') TYPE(SSLPEERMAP) SSLPEER('CN=till') MCAUSER('writer')",
                "SET CHLAUTH('*') TYPE(SSLPEERMAP) SSLPEER('O=Tests') USERSRC(NOACCESS)",
                "SET AUTHREC OBJTYPE(QMGR) GROUP('staff') AUTHADD(CONNECT,INQ)",
                "SET AUTHREC PROFILE('SYSTEM.DEFAULT.MODEL.QUEUE') OBJTYPE(QUEUE) GROUP('staff') AUTHADD(GET,PUT,INQ,BROWSE)",
                "SET AUTHREC PROFILE('ORDERS.**') OBJTYPE(QUEUE) PRINCIPAL('writer') AUTHADD(PUT,INQ)",
                "SET AUTHREC PROFILE(NEWS) OBJTYPE(TOPIC) PRINCIPAL('writer') AUTHADD(PUB)",
                "SET AUTHREC PROFILE(NEWS) OBJTYPE(TOPIC) GROUP('readers') AUTHADD(SUB)");
        server.tool("", "setmqaut", "-t", "q", "-n", "ORDERS", "-g", "readers", "+get", "+browse", "+inq");
    }

    private static void addUser(String name, String groups) {
        try {
            server.tool(PASSWORD + "\n", "user", "add", name, "--group", groups);
        } catch (Exception e) {
            throw new IllegalStateException(e);
        }
    }

    @AfterAll
    static void stop() throws Exception {
        String log = server.log();
        server.close();
        assertFalse(log.contains(PASSWORD), "a password reached the log");
    }

    @TestFactory
    Stream<DynamicTest> eachIdentityMayDoExactlyWhatItWasGranted() {
        List<DynamicTest> tests = new ArrayList<>();
        for (Client client : Client.values()) {
            for (Identity who : IDENTITIES) {
                for (boolean tls : who.certificate == null ? List.of(false, true) : List.of(true)) {
                    tests.add(dynamicTest(client + ", " + who.name + (tls ? ", with TLS" : ""),
                            () -> assertEquals(who.allowed, outcomes(client, who, tls))));
                }
            }
        }
        return tests.stream();
    }

    private static String outcomes(Client client, Identity who, boolean tls) throws Exception {
        ConnectionFactory factory = tls ? tlsFactory(client, KEYS.get(who.certificate)) : client.factory(server);
        try (Connection connection = factory.createConnection(who.user, who.password)) {
            connection.start();
            StringBuilder outcomes = new StringBuilder();
            for (Operation operation : Operation.values()) {
                try (Session session = connection.createSession(false, Session.AUTO_ACKNOWLEDGE)) {
                    perform(client, session, operation);
                    outcomes.append('Y');
                } catch (JMSSecurityException refused) {
                    outcomes.append('-');
                }
            }
            return outcomes.toString();
        } catch (JMSSecurityException refused) {
            return "-".repeat(Operation.values().length);
        }
    }

    private static void perform(Client client, Session session, Operation operation) throws JMSException {
        switch (operation) {
            case CONNECT -> {}
            case SEND -> send(session, client.queue("ORDERS"));
            case RECEIVE -> session.createConsumer(client.queue("ORDERS")).receiveNoWait();
            case BROWSE -> session.createBrowser(client.queue("ORDERS")).getEnumeration().hasMoreElements();
            case SEND_BY_ALIAS -> send(session, client.queue("ORDERS.SIDE.DOOR"));
            case SEND_TO_SYSTEM -> send(session, client.queue("SYSTEM.DEFAULT.LOCAL.QUEUE"));
            case PUBLISH -> send(session, session.createTopic("news"));
            case SUBSCRIBE -> session.createConsumer(session.createTopic("news")).receiveNoWait();
            case TEMPORARY_QUEUE -> {
                Destination replies = session.createTemporaryQueue();
                MessageConsumer consumer = session.createConsumer(replies);
                send(session, replies);
                assertEquals("hello", ((TextMessage) consumer.receive(Await.PATIENCE_MS)).getText());
            }
        }
    }

    private static void send(Session session, Destination destination) throws JMSException {
        session.createProducer(destination).send(session.createTextMessage("hello"));
    }

    private static ConnectionFactory tlsFactory(Client client, KeyManager[] keys) throws Exception {
        if (client == Client.IBM) {
            return ibmTlsFactory("TLS", ANY_TLS, keys);
        }
        ActiveMQSslConnectionFactory factory = new ActiveMQSslConnectionFactory(Client.activeMqUrl(server).replace("tcp:", "ssl:"));
        factory.setKeyAndTrustManagers(keys, certificates.trustInServer(), null);
        return factory;
    }

    private static MQConnectionFactory ibmTlsFactory(String channel, String cipher, KeyManager[] keys) throws Exception {
        MQConnectionFactory factory = Client.ibmFactory(server);
        factory.setChannel(channel);
        if (cipher != null) {
            factory.setSSLCipherSuite(cipher);
            factory.setSSLSocketFactory(certificates.context(keys).getSocketFactory());
        }
        return factory;
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
            SSLCIPH(ANY_TLS13) SSLCAUTH(OPTIONAL)        | *TLS13                                |      |
            SSLCIPH(ANY_TLS12) SSLCAUTH(OPTIONAL)        | *TLS12                                |      |
            SSLCIPH(TLS_AES_256_GCM_SHA384)              | TLS_AES_256_GCM_SHA384                | till |
            SSLCIPH(ECDHE_RSA_AES_256_GCM_SHA384)        | TLS_ECDHE_RSA_WITH_AES_256_GCM_SHA384 | till |
            SSLCIPH(ECDHE_RSA_AES_128_CBC_SHA256)        | *TLS12ORHIGHER                        | till |
            SSLCIPH(ANY) SSLPEER('CN=t*,O=Tests')        | *TLS12ORHIGHER                        | till |
            SSLCIPH(ANY) SSLPEER('CN=other')             | *TLS12ORHIGHER                        | till | does not match SSLPEER('CN=other')
            SSLCIPH(ANY)                                 | *TLS12ORHIGHER                        |      | needs a client certificate
            SSLCIPH(ANY)                                 |                                       |      | did not use TLS
            SSLCIPH(ANY_TLS13)                           | TLS_ECDHE_RSA_WITH_AES_256_GCM_SHA384 | till | used TLS_ECDHE_RSA_WITH_AES_256_GCM_SHA384
            """)
    void aChannelsTlsSettingsAreEnforced(String settings, String cipher, String certificate, String logged) throws Exception {
        String channel = Waybill.uniqueName("TLS.");
        server.mqsc("DEFINE CHANNEL(" + channel + ") CHLTYPE(SVRCONN) " + settings);
        MQConnectionFactory factory = ibmTlsFactory(channel, cipher, KEYS.get(certificate));
        if (logged == null) {
            factory.createConnection("shop", PASSWORD).close();
            return;
        }
        assertThrows(JMSSecurityException.class, () -> factory.createConnection("shop", PASSWORD));
        assertTrue(server.log().lines().anyMatch(line -> line.contains(channel) && line.contains(logged)), server.log());
    }

    @ParameterizedTest
    @CsvSource({"true, false", "true, true", "false, false", "false, true"})
    void bothOfIbmsWaysToSendAPasswordAreChecked(boolean mqcsp, boolean tls) throws Exception {
        String user = Waybill.uniqueName("user");
        server.tool("Short-one\n", "user", "add", user, "--group", "app");
        MQConnectionFactory factory = tls ? ibmTlsFactory("TLS", ANY_TLS, null) : Client.ibmFactory(server);
        factory.setBooleanProperty(WMQConstants.USER_AUTHENTICATION_MQCSP, mqcsp);
        factory.createConnection(user, "Short-one").close();
        assertThrows(JMSSecurityException.class, () -> factory.createConnection(user, "short-one"));
    }

    @Test
    void ibmsCompatibilityModeCannotCarryALongPassword() throws Exception {
        MQConnectionFactory factory = Client.ibmFactory(server);
        factory.setBooleanProperty(WMQConstants.USER_AUTHENTICATION_MQCSP, false);
        JMSException refusal = assertThrows(JMSException.class, () -> factory.createConnection("shop", PASSWORD));
        assertTrue(refusal.getCause().getMessage().contains("2012"), "the client itself refuses to send it");
    }

    @ParameterizedTest
    @EnumSource(Client.class)
    void aRevokedRightIsTakenFromWhatIsOpen(Client client) throws Exception {
        String queue = server.defineQueue();
        String record = "SET AUTHREC PROFILE('" + queue + "') OBJTYPE(QUEUE) PRINCIPAL('app') ";
        Connection connection = client.factory(server).createConnection("shop", PASSWORD);
        CountDownLatch broken = new CountDownLatch(1);
        connection.setExceptionListener(e -> broken.countDown());
        connection.start();
        Session session = connection.createSession(false, Session.CLIENT_ACKNOWLEDGE);
        MessageProducer producer = session.createProducer(client.queue(queue));
        MessageConsumer consumer = session.createConsumer(client.queue(queue));
        producer.send(session.createTextMessage("before"));

        server.mqsc(record + "AUTHADD(GET,BROWSE,INQ)");
        assertThrows(JMSSecurityException.class, () -> producer.send(session.createTextMessage("refused")));
        assertEquals("before", ((TextMessage) consumer.receive(Await.PATIENCE_MS)).getText());

        server.mqsc(record + "AUTHRMV(ALL)");
        assertTrue(broken.await(Await.PATIENCE_MS, TimeUnit.MILLISECONDS), "the reader was disconnected");
        assertEquals(1, server.depth(queue));
    }

    @ParameterizedTest
    @EnumSource(Client.class)
    void anotherUserCannotSubscribeToATemporaryTopic(Client maker) throws Exception {
        try (Connection own = maker.factory(server).createConnection("boss", PASSWORD);
                Connection other = Client.IBM.factory(server).createConnection("shop", PASSWORD)) {
            Session session = own.createSession(false, Session.AUTO_ACKNOWLEDGE);
            Topic replies = session.createTemporaryTopic();
            session.createConsumer(replies);
            Session stranger = other.createSession(false, Session.AUTO_ACKNOWLEDGE);
            Topic named = stranger.createTopic(replies.getTopicName());
            assertThrows(JMSSecurityException.class, () -> stranger.createConsumer(named));
        }
    }

    @Test
    void aCompositeSendWithOneForbiddenMemberSendsNothing() throws Exception {
        String allowed = server.defineQueue();
        try (Connection connection = Client.ACTIVEMQ.factory(server).createConnection("shop", PASSWORD)) {
            Session session = connection.createSession(false, Session.AUTO_ACKNOWLEDGE);
            assertThrows(JMSSecurityException.class, () -> send(session, session.createQueue(allowed + ",SYSTEM.DEFAULT.LOCAL.QUEUE")));
        }
        assertEquals(0, server.depth(allowed));
    }

    @Test
    void aWildcardConsumerPassesOverForbiddenQueues() throws Exception {
        server.mqsc("DEFINE QLOCAL(WILD.A)", "DEFINE QLOCAL(WILD.B)", "SET AUTHREC PROFILE(WILD.A) OBJTYPE(QUEUE) PRINCIPAL('app') AUTHRMV(ALL)");
        server.tool("secret\n", "put", "WILD.A");
        server.tool("open\n", "put", "WILD.B");
        try (Connection connection = Client.ACTIVEMQ.factory(server).createConnection("shop", PASSWORD)) {
            connection.start();
            Session session = connection.createSession(false, Session.AUTO_ACKNOWLEDGE);
            MessageConsumer consumer = session.createConsumer(session.createQueue("WILD.>"));
            assertEquals("open", ((TextMessage) consumer.receive(Await.PATIENCE_MS)).getText());
            assertEquals(null, consumer.receive(JmsTest.QUIET_MS));
        }
    }
}
