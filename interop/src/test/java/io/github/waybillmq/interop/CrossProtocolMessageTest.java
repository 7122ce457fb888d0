package io.github.waybillmq.interop;

/** {@link MessageTest} with one vendor's client at each end. */
class CrossProtocolMessageTest extends MessageTest {
    @Override
    Client peer() {
        return client().other();
    }
}
