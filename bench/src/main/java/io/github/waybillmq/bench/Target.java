package io.github.waybillmq.bench;

import com.ibm.mq.jakarta.jms.MQConnectionFactory;
import com.ibm.msg.client.jakarta.wmq.WMQConstants;
import jakarta.jms.ConnectionFactory;
import jakarta.jms.JMSException;

/** A broker and the client that drives it. Every client keeps its default settings. */
enum Target {
    waybill_openwire(null, Target::openWire),
    waybill_ibm(null, Target::ibm),
    classic(Peer.CLASSIC, Target::openWire),
    artemis_openwire(Peer.ARTEMIS, Target::openWire),
    artemis_core(Peer.ARTEMIS, Target::artemisCore);

    /** Another vendor's broker: the Maven project under bench/ that builds it, and the class that runs it. */
    enum Peer {
        CLASSIC(".", "ClassicBroker"),
        ARTEMIS("artemis", "ArtemisBroker");

        final String project;
        final String mainClass;

        Peer(String project, String mainClass) {
            this.project = project;
            this.mainClass = Peer.class.getPackageName() + "." + mainClass;
        }
    }

    /** Makes a connection factory for a port on loopback. */
    interface Client {
        ConnectionFactory factory(int port) throws JMSException;
    }

    /** Null for Waybill. */
    final Peer peer;
    final Client client;

    Target(Peer peer, Client client) {
        this.peer = peer;
        this.client = client;
    }

    boolean isPeer() {
        return peer != null;
    }

    private static ConnectionFactory openWire(int port) {
        return new org.apache.activemq.ActiveMQConnectionFactory(Broker.url(port));
    }

    private static ConnectionFactory artemisCore(int port) {
        return new org.apache.activemq.artemis.jms.client.ActiveMQConnectionFactory(Broker.url(port));
    }

    private static ConnectionFactory ibm(int port) throws JMSException {
        MQConnectionFactory factory = new MQConnectionFactory();
        factory.setTransportType(WMQConstants.WMQ_CM_CLIENT);
        factory.setConnectionNameList(Broker.HOST + "(" + port + ")");
        factory.setChannel("DEV.APP.SVRCONN");
        return factory;
    }
}
