package openwire

import (
	"errors"
	"testing"

	"github.com/waybillmq/waybill/internal/object"
	"github.com/waybillmq/waybill/internal/openwire/wire"
	"github.com/waybillmq/waybill/internal/qmgr"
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

func TestATemporaryTopicCannotBeTakenOverOrOverheardUnderAnyID(t *testing.T) {
	b := newBroker(t)
	connectAs := func(id string) *peer {
		p := b.dial()
		p.id = id
		return p.open(false)
	}
	owner, other := connectAs("shop:1"), connectAs("shop")
	temporary := &wire.Destination{Kind: wire.TypeTempTopic, Name: "shop:1:1"}
	owner.do(&wire.DestinationInfo{Destination: temporary})
	owner.do(&wire.ConsumerInfo{ConsumerID: &wire.ConsumerID{Connection: owner.id, Value: 1}, Destination: temporary, Prefetch: 10})
	other.expectRefusal(&wire.DestinationInfo{Destination: temporary}, "belongs to another connection")

	mq := must(b.manager.Connect(qmgr.Client{Protocol: qmgr.Local}))
	if _, err := mq.Subscribe(qmgr.SubscribeRequest{TopicString: modelDestination(temporary).Name}); !errors.Is(err, object.NotAuthorized) {
		t.Errorf("subscribing by its name gave %v", err)
	}
	m := other.message("", "reply")
	m.Destination = temporary
	other.do(m)
	if got := owner.expect("reply")[0].Destination; *got != *temporary {
		t.Errorf("it came from %v", got)
	}
}

func TestNoSubscriptionOutlastsItsTemporaryTopic(t *testing.T) {
	b := newBroker(t)
	early, owner := b.connect(), b.dial()
	temporary := &wire.Destination{Kind: wire.TypeTempTopic, Name: early.id + ":1"}
	early.expectRefusal(&wire.DestinationInfo{Destination: &wire.Destination{Kind: wire.TypeTempTopic, Name: early.id + ":1:1"}}, "belongs to another connection")
	early.do(&wire.DestinationInfo{Destination: temporary})
	early.expectRefusal(&wire.ConsumerInfo{ConsumerID: &wire.ConsumerID{Connection: early.id, Value: 7}, Destination: temporary, SubscriptionName: "S"}, "cannot outlast")
	early.do(&wire.ConsumerInfo{ConsumerID: &wire.ConsumerID{Connection: early.id, Value: 8}, Destination: temporary, Prefetch: 10})
	early.do(&wire.DestinationInfo{Destination: temporary, Operation: wire.RemoveDestination})

	owner.id = early.id
	owner.negotiate(wire.Offer{Format: wire.Handshake}).do(&wire.ConnectionInfo{ConnectionID: &wire.ConnectionID{Value: owner.id}, ClientID: "other"})
	owner.do(&wire.DestinationInfo{Destination: temporary})
	owner.do(&wire.ConsumerInfo{ConsumerID: &wire.ConsumerID{Connection: owner.id, Value: 1}, Destination: temporary, Prefetch: 10})
	m := owner.message("", "reply")
	m.Destination = temporary
	owner.do(m)
	owner.expect("reply")

	early.consume("Q", 1)
	early.put("Q", "the first that it gets")
	early.expect("the first that it gets")
}
