package io.github.waybillmq.bench;

import java.time.Duration;

/** A broker and the client that drives it, or a stand-in that shows what caps a rate. */
enum Target {
    waybill_openwire(Role.OURS, Launch::waybill, through(JmsLink::openWire)),
    waybill_ibm(Role.OURS, Launch::waybill, through(JmsLink::ibm)),
    waybill_go(Role.OURS, Launch::waybill, GoRun::measure),
    classic(Role.PEER, Launch::classic, through(JmsLink::openWire)),
    artemis_openwire(Role.PEER, Launch::artemis, through(JmsLink::openWire)),
    artemis_core(Role.PEER, Launch::artemis, through(JmsLink::artemisCore)),
    rabbitmq(Role.PEER, Launch::rabbitMq, through(RabbitLink::new)),
    jetstream(Role.PEER, Launch::nats, through(NatsLink::new)),
    group_openwire(Role.OURS, Trio::waybill, through(JmsLink::openWire)),
    group_ibm(Role.OURS, Trio::waybill, through(JmsLink::ibm)),
    group_go(Role.OURS, Trio::waybill, GoRun::measure),
    group_rabbitmq(Role.PEER, Trio::rabbitMq, through(RabbitLink::new)),
    standin_openwire(Role.CAP, Launch::standIn, through(JmsLink::openWire)),
    nosync_ibm(Role.CAP, Launch::waybill, through(JmsLink::ibm)),
    sync_loop(Role.CAP, null, null);

    /** A cap's broker keeps its store in memory, where a sync does nothing. */
    enum Role { OURS, PEER, CAP }

    /** Writes a broker's configuration and returns its command. */
    interface Command {
        ProcessBuilder of(Launch launch) throws Exception;
    }

    /** Makes one timed run. An offered rate of 0 is flat out. */
    interface Client {
        Result measure(Broker broker, Load load, Duration duration, int offeredRate) throws Exception;
    }

    final Role role;
    /** Null, like the client, for the loop that has no broker. */
    final Command command;
    final Client client;

    Target(Role role, Command command, Client client) {
        this.role = role;
        this.command = command;
        this.client = client;
    }

    /** Three nodes are compared only with three, and so run only when asked for. */
    boolean isReplicated() {
        return name().startsWith("group_");
    }

    private static Client through(Link.Opener opener) {
        return (broker, load, duration, offeredRate) -> new Run(broker, opener, load, duration, offeredRate).measure();
    }
}
