package openwire

import (
	"testing"

	"github.com/waybillmq/waybill/internal/openwire/wire"
)

func TestATemporaryTopicIsItsOwnersAlone(t *testing.T) {
	b := newBroker(t)
	owner, other := b.connect(), b.connect()
	temporary := &wire.Destination{Kind: wire.TypeTempTopic, Name: owner.id + ":1"}
	subscribe := func(p *peer, d *wire.Destination) *wire.ConsumerInfo {
		return &wire.ConsumerInfo{ConsumerID: &wire.ConsumerID{Connection: p.id, Value: p.next()}, Destination: d, Prefetch: 10}
	}
	topic := func(name string) *wire.Destination { return &wire.Destination{Kind: wire.TypeTopic, Name: name} }
	owner.do(&wire.DestinationInfo{Destination: temporary})
	owner.do(subscribe(owner, temporary))
	other.expectRefusal(subscribe(other, topic(temporary.Name)), "belongs to another connection")
	other.do(subscribe(other, topic(">")))

	// The second is how an MQ client names it, and the third is one of that client's own.
	for _, d := range []*wire.Destination{temporary, topic(temporary.Name), topic("TEMP/QM1/1"), topic("public")} {
		m := other.message("", d.Name)
		m.Destination = d
		other.do(m)
	}
	owner.expect(temporary.Name, temporary.Name)
	other.expect("public")
}
