package channel

import (
	"context"
	"errors"
	"fmt"
	"net"
	"strconv"
	"strings"
	"time"

	"github.com/waybillmq/waybill/internal/channel/sequence"
	"github.com/waybillmq/waybill/internal/mqwire"
	"github.com/waybillmq/waybill/internal/object"
	v "github.com/waybillmq/waybill/internal/varcodec"
)

const (
	// connectTime is short, so that a dead host does not hold up the rest of a CONNAME list.
	connectTime   = 3 * time.Second
	handshakeTime = 10 * time.Second
)

// welcome is a receiver's answer to hello.
type welcome struct {
	terms
	standing sequence.Standing
}

func (w *welcome) append(b []byte) []byte { return w.standing.Append(w.terms.append(b)) }

func readWelcome(r *v.Reader) welcome { return welcome{readTerms(r), sequence.ReadStanding(r)} }

// answered is a connection that a receiver has welcomed.
type answered struct {
	link    *link
	address string
	welcome
}

// call tries each address of CONNAME in turn. The connection closes when ctx ends.
func (s *Service) call(ctx context.Context, def object.Definition, ping bool) (*answered, error) {
	addresses, err := object.ParseConnectionName(def.Text(object.ConnectionName))
	if err != nil {
		return nil, badDefinition(def.Name, err)
	}
	var worst *problem
	for _, address := range addresses {
		a, err := s.callAddress(ctx, def, address, ping)
		if err == nil {
			return a, nil
		}
		// A refusal says more than a silence, which is how a standby answers.
		if p := s.explain(def.Name, err); worst == nil || passes(worst) && !passes(p) {
			worst = p
		}
	}
	if worst.ID == idUnreachable && len(addresses) > 1 {
		worst.Explanation += " No other address in CONNAME answered either."
	}
	return nil, worst
}

func (s *Service) callAddress(ctx context.Context, def object.Definition, address object.Address, ping bool) (*answered, error) {
	a := &answered{address: fmt.Sprintf("%s(%d)", address.Host, address.Port)}
	conn, err := s.dial(ctx, def, address)
	if err == nil {
		context.AfterFunc(ctx, func() { conn.Close() })
		if err = s.greet(conn, def, a, ping); err != nil {
			conn.Close()
		}
	}
	if err != nil && s.explain(def.Name, err).ID == idLinkLost {
		err = unreachable(def.Name, a.address, err)
	}
	return a, err
}

func (s *Service) dial(ctx context.Context, def object.Definition, address object.Address) (net.Conn, error) {
	local, err := localAddress(def)
	if err != nil {
		return nil, badDefinition(def.Name, err)
	}
	dialer := net.Dialer{Timeout: connectTime, LocalAddr: local}
	conn, err := dialer.DialContext(ctx, "tcp", net.JoinHostPort(address.Host, strconv.Itoa(address.Port)))
	if err != nil {
		return nil, err
	}
	_ = conn.SetDeadline(time.Now().Add(handshakeTime)) // a closed connection fails its next read
	if conn, err = s.core.TLS().Dial(ctx, conn, def); err != nil {
		return nil, tlsFailure(def.Name, err)
	}
	return conn, nil
}

// localAddress reads LOCLADDR, which is host, host(port) or (port).
func localAddress(def object.Definition) (net.Addr, error) {
	text := def.Text(object.LocalAddress)
	if text == "" {
		return nil, nil
	}
	host, port, _ := strings.Cut(strings.TrimSuffix(text, ")"), "(")
	address, err := net.ResolveTCPAddr("tcp", net.JoinHostPort(host, port))
	if err != nil {
		return nil, fmt.Errorf("LOCLADDR takes one host, host(port) or (port), not %q: %w", text, err)
	}
	return address, nil
}

// greet exchanges initial data and hello, and fills in the answer.
func (s *Service) greet(conn net.Conn, def object.Definition, a *answered, ping bool) error {
	proposal := termsOf(def)
	if err := sendInitialData(mqwire.NewWriter(conn), def.Name, s.core.Name(), proposal); err != nil {
		return err
	}
	segment, err := mqwire.NewReader(conn).Read()
	if err != nil {
		return err
	}
	var answer mqwire.InitialData
	if segment.Type != mqwire.TypeInitialData || segment.Decode(&answer) != nil || !isWaybill(&answer) {
		return foreignPartner(def.Name, a.address, "It answered as another MQ product does")
	}

	a.link = newLink(conn)
	a.link.send(frameHello, hello{proposal, def.Text(object.ChannelUser), def.Text(object.ChannelPassword), ping}.append)
	if err := a.link.flush(); err != nil {
		return err
	}
	a.welcome, err = expect(a.link, frameWelcome, readWelcome)
	if p, ok := errors.AsType[*problem](err); ok && p.ID == idNotDefinedHere {
		p.ID = idNotDefinedThere
	}
	if err == nil && (a.terms != proposal.meet(a.terms) || object.QMgr.CheckName(a.standing.Self.QMgr) != nil) {
		return malformed("the receiver's answer does not fit the proposal")
	}
	return err
}
