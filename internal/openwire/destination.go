package openwire

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/waybillmq/waybill/internal/object"
	"github.com/waybillmq/waybill/internal/openwire/wire"
	"github.com/waybillmq/waybill/internal/qmgr"
	"github.com/waybillmq/waybill/message"
)

const (
	queueScheme = "queue://"
	maxMembers  = 1000 // of a composite destination
)

// The prefixes that give a member of a composite destination its own kind.
var schemes = map[string]wire.Type{
	"queue": wire.TypeQueue, "topic": wire.TypeTopic, "temp-queue": wire.TypeTempQueue, "temp-topic": wire.TypeTempTopic,
}

func isComposite(d wire.Destination) bool { return strings.Contains(d.Name, ",") }

func isTopic(d wire.Destination) bool {
	return d.Kind == wire.TypeTopic || d.Kind == wire.TypeTempTopic
}

func isTemporary(d wire.Destination) bool {
	return d.Kind == wire.TypeTempQueue || d.Kind == wire.TypeTempTopic
}

func isWildcard(d wire.Destination) bool {
	for segment := range strings.SplitSeq(d.Name, ".") {
		if segment == "*" || segment == ">" {
			return true
		}
	}
	return false
}

// members returns the distinct destinations that d lists, or d itself.
func members(d wire.Destination) []wire.Destination {
	if !isComposite(d) {
		return []wire.Destination{d}
	}
	var list []wire.Destination
	listed := map[wire.Destination]bool{}
	for name := range strings.SplitSeq(d.Name, ",") {
		member := wire.Destination{Kind: d.Kind, Name: strings.TrimSpace(name)}
		if scheme, rest, ok := strings.Cut(member.Name, "://"); ok && schemes[scheme] != 0 {
			member = wire.Destination{Kind: schemes[scheme], Name: rest}
		}
		if member.Name != "" && !listed[member] {
			list, listed[member] = append(list, member), true
		}
	}
	return list
}

func checkDestination(d *wire.Destination) error {
	if d == nil || strings.Trim(d.Name, ", ") == "" {
		return invalidDestination.errorf("the command names no destination")
	}
	if strings.Count(d.Name, ",") >= maxMembers {
		return invalidDestination.errorf("a composite destination has at most %d members", maxMembers)
	}
	return nil
}

// modelDestination returns d as the queue manager and other protocols know it.
func modelDestination(d *wire.Destination) message.Destination {
	switch {
	case d == nil:
		return message.Destination{}
	case d.Kind == wire.TypeTopic:
		return message.Destination{Kind: message.Topic, Name: d.Name}
	case d.Kind == wire.TypeTempTopic:
		return message.Destination{Kind: message.TemporaryTopic, Name: temporaryTopicName(d.Name)}
	case d.Kind == wire.TypeTempQueue:
		return message.Destination{Kind: message.TemporaryQueue, Name: temporaryQueueName(d.Name)}
	case strings.HasPrefix(d.Name, queueScheme) && !isComposite(*d):
		return message.ParseDestination(d.Name)
	}
	return message.Destination{Kind: message.Queue, Name: d.Name}
}

// temporaryTopicName marks the name as temporary, if the client's own prefix for ids does not.
func temporaryTopicName(name string) string {
	if strings.HasPrefix(name, qmgr.TemporaryTopicPrefix) {
		return name
	}
	return qmgr.TemporaryTopicPrefix + name
}

// generatedName matches the names of temporary queues, whichever client made them.
var generatedName = regexp.MustCompile(`^AMQ\.[0-9A-F]{16,32}$`)

// temporaryQueueName shortens a client's name for its temporary queue to one
// that fits an MQMD and that IBM's clients accept, so that they can reply to it.
func temporaryQueueName(name string) string {
	if strings.HasPrefix(name, "AMQ.") && generatedName.MatchString(name) {
		return name
	}
	const digits = "0123456789ABCDEF"
	sum := sha256.Sum256([]byte(name))
	short := append(make([]byte, 0, 36), "AMQ."...)
	for _, b := range sum[:16] {
		short = append(short, digits[b>>4], digits[b&0xF])
	}
	return string(short)
}

// wireDestination is the reverse of modelDestination.
func (s *Server) wireDestination(d message.Destination) wire.Destination {
	switch {
	case d.Kind == message.Topic:
		return wire.Destination{Kind: wire.TypeTopic, Name: d.Name}
	case d.Kind == message.TemporaryTopic, d.Kind == message.TemporaryQueue:
		if t := s.findTemporary(d.Name); t != nil {
			return t.destination
		}
		if d.IsTopic() {
			return wire.Destination{Kind: wire.TypeTempTopic, Name: d.Name}
		}
		return wire.Destination{Kind: wire.TypeTempQueue, Name: d.Name}
	case d.QMgr != "" && d.QMgr != s.manager.Name():
		return wire.Destination{Kind: wire.TypeQueue, Name: queueScheme + d.QMgr + "/" + d.Name}
	}
	return wire.Destination{Kind: wire.TypeQueue, Name: d.Name}
}

// openQueue opens a queue, and defines it if it is missing. A late reply must
// not bring a temporary queue back as a lasting one.
func (cl *client) openQueue(d wire.Destination, access qmgr.Access) (*qmgr.Handle, error) {
	if strings.HasPrefix(d.Name, "ActiveMQ.Statistics.") {
		return nil, unsupported("the ActiveMQ.Statistics queues", "DISPLAY QSTATUS shows the same figures")
	}
	q := modelDestination(&d)
	request := qmgr.OpenRequest{Queue: q.Name, QMgr: q.QMgr, Access: access}
	h, err := cl.core.Open(request)
	switch {
	case !errors.Is(err, object.UnknownObjectName):
		return h, err
	case generatedName.MatchString(q.Name):
		return nil, errGone(d)
	}
	request.Create = true
	return cl.core.Open(request)
}

func errGone(d wire.Destination) error {
	return invalidDestination.errorf("temporary destination %s has been deleted, or its connection has closed", d.Name)
}

// temporary is a temporary queue or topic.
type temporary struct {
	destination wire.Destination
	queue       *qmgr.Handle // nil for a topic, which is only a name
	withdraw    func()       // its advisory
}

func (s *Server) findTemporary(modelName string) *temporary {
	s.mu.RLock()
	defer s.mu.RUnlock()
	return s.temporaries[modelName]
}

func (cl *client) onDestinationInfo(info *wire.DestinationInfo) error {
	if err := checkDestination(info.Destination); err != nil {
		return err
	}
	for _, d := range members(*info.Destination) {
		var err error
		switch adding := info.Operation == wire.AddDestination; {
		case d.Kind == wire.TypeTopic: // a topic is there for as long as it is used
		case isWildcard(d):
			err = unsupported("adding or removing destinations by wildcard", "name each one")
		case d.Kind == wire.TypeQueue && adding:
			err = cl.addQueue(d)
		case d.Kind == wire.TypeQueue:
			err = cl.removeQueue(d)
		case adding:
			err = cl.addTemporary(d)
		case cl.temporaries[d] != nil:
			cl.removeTemporary(cl.temporaries[d])
		case cl.server.findTemporary(modelDestination(&d).Name) != nil:
			err = errNotOwner(d)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func errNotOwner(d wire.Destination) error {
	return invalidDestination.errorf("temporary destination %s belongs to another connection", d.Name)
}

func (cl *client) addQueue(d wire.Destination) error {
	h, err := cl.openQueue(d, qmgr.Output)
	if err == nil {
		h.Close()
	}
	return err
}

// removeQueue deletes a queue that a client made by using it, with its messages.
func (cl *client) removeQueue(d wire.Destination) error {
	if err := cl.server.manager.Sync(); err != nil { // so that earlier acknowledgements are no obstacle
		return err
	}
	h, err := cl.core.Open(qmgr.OpenRequest{Queue: d.Name, Access: qmgr.Input})
	if errors.Is(err, object.UnknownObjectName) {
		return nil
	}
	if err != nil {
		return err
	}
	defer h.Close()
	err = h.CloseAndDelete(true)
	if errors.Is(err, object.OptionNotValidForType) {
		return fmt.Errorf("queue %s was defined by an administrator; DELETE QLOCAL removes it", d.Name)
	}
	return err
}

func (cl *client) addTemporary(d wire.Destination) (err error) {
	if cl.temporaries[d] != nil {
		return nil
	}
	s, name := cl.server, modelDestination(&d).Name
	// A client chooses its own id, which may be the start of another's.
	if number, ok := strings.CutPrefix(d.Name, cl.id+":"); !ok || strings.Contains(number, ":") || s.findTemporary(name) != nil {
		return errNotOwner(d)
	}
	t := &temporary{destination: d}
	if d.Kind == wire.TypeTempQueue {
		if t.queue, err = cl.core.CreateTemporary(name); err != nil {
			return err
		}
	}
	t.withdraw = s.advisories.addDestination(d, cl.id)
	cl.temporaries[d] = t
	s.mu.Lock()
	defer s.mu.Unlock()
	s.temporaries[name] = t
	return nil
}

func (cl *client) removeTemporary(t *temporary) {
	// They must not hear what is sent to whoever has the name next.
	for id, k := range cl.consumers {
		if t.queue == nil && slices.Contains(members(*k.info.Destination), t.destination) {
			cl.closeConsumer(id, wire.LastDeliveredUnknown)
		}
	}
	s := cl.server
	s.mu.Lock()
	delete(s.temporaries, modelDestination(&t.destination).Name)
	s.mu.Unlock()
	delete(cl.temporaries, t.destination)
	if t.queue != nil {
		t.queue.Close()
	}
	t.withdraw()
}

// subscriptionName returns the queue manager's name for a durable subscription.
func subscriptionName(clientID, name string) string {
	return "OPENWIRE:" + colonEscaper.Replace(clientID) + ":" + name
}

var colonEscaper = strings.NewReplacer(`\`, `\\`, `:`, `\:`)
