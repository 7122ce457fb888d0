package io.github.waybillmq.interop.ibm;

import io.github.waybillmq.interop.Client;
import io.github.waybillmq.interop.JmsTest;

/** The base of tests that only IBM's client can run. */
abstract class IbmTest extends JmsTest {
    @Override
    protected Client client() {
        return Client.IBM;
    }
}
