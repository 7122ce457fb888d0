package replica

import (
	"context"
	"errors"
	"fmt"
	"net"
	"time"

	pb "go.etcd.io/raft/v3/raftpb"
	"google.golang.org/protobuf/proto"

	"github.com/waybillmq/waybill/internal/journal"
)

func (n *Node) acceptPeers() {
	// Callers who have yet to say who they are must not take the store's descriptors.
	const mostStrangers = 64
	strangers := make(chan struct{}, mostStrangers)
	for n.serving.Err() == nil {
		conn, err := n.config.Listener.Accept()
		if errors.Is(err, net.ErrClosed) {
			return
		}
		if err != nil {
			time.Sleep(retryEvery) // such as too many open files, which passes
			continue
		}
		strangers <- struct{}{}
		n.workers.Go(func() {
			l := newLink(n.serving, conn)
			defer l.Close()
			var h hello
			err := errors.Join(l.SetDeadline(time.Now().Add(helloTimeout)), l.readJSON(&h))
			if <-strangers; err == nil {
				err = n.answer(l, h)
			}
			if err != nil {
				n.logger.Debug("a connection from another node ended", "address", conn.RemoteAddr(), "error", err)
			}
		})
	}
}

func (n *Node) answer(l *link, h hello) error {
	if err := l.SetDeadline(time.Now().Add(stallTimeout + amendTimeout)); err != nil {
		return err
	}
	e := n.engine.Load()
	if refusal := n.authenticate(l.Conn, h, e); refusal != "" {
		return l.sendJSON(reply{Refusal: refusal})
	}
	answer := n.vet(h)
	switch {
	case answer.Refusal != "":
	case h.Purpose == purposeStatus:
		answer.Status = new(n.ownView())
		answer.HasStore, _ = n.hasSingleStore() // a store that cannot be listed founds no group either
	case e == nil:
		if h.Purpose != purposeJoin {
			return errors.New("this node is between runs")
		}
	case h.Purpose == purposeJoin:
		var verdict reply
		if err := e.ask(func() { verdict = e.consider(h) }); err != nil {
			return err
		}
		answer.Refusal, answer.Admitted, answer.Stale = verdict.Refusal, verdict.Admitted, verdict.Stale
	case h.Purpose == purposeAmend:
		ctx, cancel := context.WithTimeout(e.ctx, amendTimeout)
		defer cancel()
		if err := e.amendRoster(ctx, h.Subject, h.SubjectAddress); err != nil {
			answer.Refusal = err.Error()
		}
	case h.Purpose == purposeYield:
		if err := e.ask(e.yield); err != nil {
			return err
		}
	case h.Purpose == purposeImage:
		return e.serveImage(l, h, answer)
	case h.Purpose == purposeRaft:
		if err := errors.Join(l.sendJSON(answer), l.SetDeadline(time.Time{})); err != nil {
			return err
		}
		return e.readMessages(l, h)
	}
	return l.sendJSON(answer)
}

// authenticate returns a refusal for a caller that is not the node it claims to be, or has no business here.
func (n *Node) authenticate(conn net.Conn, h hello, e *engine) (refusal string) {
	if err := checkCertificate(conn, h.Name); err != nil {
		return fmt.Sprintf("the caller's certificate is not for node %s: %v", h.Name, err)
	}
	var r roster
	if e != nil {
		_, _, r = e.machine.storage.state()
	}
	if r.Addresses == nil {
		r.Addresses = n.config.Peers
	}
	if owner := r.nameOf(h.ID); owner != "" && owner != h.Name {
		return fmt.Sprintf("node %s calls with the id of node %s", h.Name, owner)
	}
	// A member that was added while this node was away is known by the group's id, which strangers are not told.
	if group := n.self().Group; r.Addresses[h.Name] == "" && (group == "" || h.Group != group) {
		return noPlaceFor(h.Name)
	}
	return ""
}

// vet refuses a caller that is not of this group, or whose disk has gone back in time.
func (n *Node) vet(h hello) reply {
	n.mu.Lock()
	defer n.mu.Unlock()
	answer := reply{Group: n.identity.Group}
	outsider := h.Group == "" && (h.Purpose == purposeJoin || h.Purpose == purposeStatus)
	switch {
	case h.Version != protocolVersion:
		answer.Refusal = fmt.Sprintf("node %s speaks version %d of the group protocol, and the caller version %d", n.config.Name, protocolVersion, h.Version)
	case h.QMgr != n.config.QMgr:
		answer.Refusal = fmt.Sprintf("node %s belongs to queue manager %s, not %s", n.config.Name, n.config.QMgr, h.QMgr)
	case outsider || !n.identity.isMember():
	case h.Group != n.identity.Group:
		answer.Refusal = fmt.Sprintf("node %s belongs to another group: 'group init' was run at more than one node", n.config.Name)
	case h.Life.precedes(n.lives[h.ID]):
		answer.Stale, answer.Refusal = true, "the caller's data is an old copy"
	default:
		n.lives[h.ID] = h.Life
	}
	return answer
}

// readMessages feeds a peer's stream to Raft until either ends.
func (e *engine) readMessages(l *link, h hello) error {
	defer context.AfterFunc(e.ctx, func() { l.Conn.Close() })()
	defer e.do(func() { e.onPeerGone(h.ID) })
	from := e.peers.introduce(h)
	for {
		content, err := l.read(maxFrame)
		if err != nil {
			return err
		}
		m := new(pb.Message)
		if err := proto.Unmarshal(content, m); err != nil {
			return err
		}
		if m.GetTo() != e.id.ID {
			continue // it is for the node that had this address before
		}
		if err := checkMessage(m, h.ID); err != nil {
			return err
		}
		from.heard.Store(time.Now().UnixNano())
		if receive := func() { e.receive(m) }; m.GetType() == pb.MessageType_MsgApp {
			e.turnAndSync(l, receive)
		} else {
			e.turn(journal.Urgent, receive) // a heartbeat must not wait behind a sync
		}
	}
}

func checkMessage(m *pb.Message, from nodeID) error {
	if m.GetFrom() != from {
		return errors.New("a message is from another node than its connection")
	}
	for _, entry := range m.GetEntries() {
		if entry.GetType() == pb.EntryType_EntryNormal && !journal.IsRun(entry.GetData()) {
			return fmt.Errorf("entry %d is not made of records", entry.GetIndex())
		}
	}
	return nil
}
