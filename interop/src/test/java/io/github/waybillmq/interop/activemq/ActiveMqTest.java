package io.github.waybillmq.interop.activemq;

import io.github.waybillmq.interop.Client;
import io.github.waybillmq.interop.JmsTest;

/** The base of tests that only ActiveMQ's client can run. */
abstract class ActiveMqTest extends JmsTest {
    @Override
    protected Client client() {
        return Client.ACTIVEMQ;
    }
}
