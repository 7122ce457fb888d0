package io.github.waybillmq.interop;

/** {@link ReplyTest} with one vendor's client at each end. */
class CrossProtocolReplyTest extends ReplyTest {
    @Override
    Client peer() {
        return client().other();
    }
}
