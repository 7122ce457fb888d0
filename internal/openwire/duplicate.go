package openwire

import (
	"errors"
	"slices"
	"time"

	"github.com/waybillmq/waybill/internal/openwire/wire"
)

// A failover client poisons a message that it takes for a duplicate. It is
// right only if its application consumed the message and the acknowledgement was
// lost. In a transaction that cannot be, since the message would be gone, but
// races in its reconnection make it think so. A client never says whether a
// consumer is transacted, so what its connection does has to show it.

// evidenceTime is how long a connection has to show that it uses transactions.
const evidenceTime = time.Second

// suspect is a message that waits for that evidence.
type suspect struct {
	entry
	cause string
}

// onDuplicate takes over an entry that the client has called a duplicate. The caller holds mu.
func (k *consumer) onDuplicate(e entry, cause string) {
	// One that was never sent before only has an earlier one's id, as MQ allows.
	if e.delivery.BackoutCount == 0 || k.seemsTransacted() {
		k.sendDisguised(e)
		return
	}
	if k.suspects = append(k.suspects, suspect{e, cause}); len(k.suspects) == 1 {
		time.AfterFunc(evidenceTime, k.judgeSuspects)
	}
}

func (k *consumer) seemsTransacted() bool { return k.client.transacts.Load() && !k.acksOutside }

func (k *consumer) judgeSuspects() {
	k.mu.Lock()
	defer k.mu.Unlock()
	for _, s := range k.suspects {
		if k.seemsTransacted() {
			k.sendDisguised(s.entry)
		} else {
			k.setAside(s.entry, errors.New(s.cause))
		}
	}
	k.suspects = nil
}

// returnSuspects has another consumer judge them, as this one's socket is lost.
func (k *consumer) returnSuspects() {
	k.mu.Lock()
	defer k.mu.Unlock()
	for _, s := range k.suspects {
		k.ledger.unsent = append(k.ledger.unsent, s.entry)
	}
	k.suspects = nil
}

// sendDisguised sends the message again under an identity that the client has not met.
func (k *consumer) sendDisguised(e entry) {
	if e.shed && e.delivery.Reload() != nil {
		k.client.core.Return(e.delivery) // the next read of it reports why
		return
	}
	k.ledger.unsent = append(k.ledger.unsent, entry{delivery: e.delivery, source: e.source, disguised: true})
	k.wake()
}

// checkStale ends the connection of a failover client that keeps acknowledging
// what it has from an earlier socket. It would roll back again and again,
// redelivering from its own buffer, and only a reconnection empties that.
func (k *consumer) checkStale(ack *wire.MessageAck, outcome error) error {
	if !errors.Is(outcome, errUnmatchedAck) || !k.client.faultTolerant {
		k.staleIn = nil
		return nil
	}
	if id, local := ack.TransactionID.(*wire.LocalTransactionID); local && !slices.Contains(k.staleIn, id.Value) {
		k.staleIn = append(k.staleIn, id.Value)
	}
	const patience = 3 // well within the client's usual limit on redeliveries
	if len(k.staleIn) < patience {
		return nil
	}
	return violation{errors.New("the client holds messages from before it reconnected that are no longer its own, and must reconnect to drop them")}
}
