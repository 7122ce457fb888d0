package replica

import (
	"bufio"
	"bytes"
	"context"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"net"
	"time"
)

// Between nodes, a connection carries frames: a length and a CRC-32C, each four
// bytes big-endian, and then the content. The caller sends a hello and gets a
// reply, both JSON. What follows depends on the hello's purpose.
const (
	protocolVersion = 1

	frameHeaderSize = 8
	maxJSONFrame    = 16 << 20
	maxFrame        = 512 << 20

	callTimeout  = time.Second
	helloTimeout = 2 * callTimeout // by when the caller has given up
	amendTimeout = 10 * time.Second
	stallTimeout = 10 * time.Second
)

type purpose string

const (
	purposeRaft   purpose = "raft"  // Raft's messages follow, one way
	purposeImage  purpose = "image" // each chunkRequest gets the bytes
	purposeJoin   purpose = "join"
	purposeStatus purpose = "status"
	purposeAmend  purpose = "amend"
	purposeYield  purpose = "yield" // the leader's store has damage, which another's may not
)

type hello struct {
	Version int
	Purpose purpose
	QMgr    string
	// Who is calling.
	Group, Name, Address string
	ID                   nodeID
	Life                 life
	// Subject is the node to amend.
	Subject, SubjectAddress string
}

type reply struct {
	Group   string
	Term    uint64
	Refusal string
	// Admitted is a leader's answer to a join. Stale tells the caller that its data is an old copy.
	Admitted, Stale bool
	// HasStore says that a node outside any group has a single queue manager's data.
	HasStore bool
	Status   *Status
	Image    *imageList
}

var castagnoli = crc32.MakeTable(crc32.Castagnoli)

// link is a connection to another node.
type link struct {
	net.Conn
	in    *bufio.Reader
	out   []byte
	frame bytes.Buffer
	stop  func() bool
}

// newLink closes the connection when ctx ends.
func newLink(ctx context.Context, conn net.Conn) *link {
	const bufferSize = 8 << 10 // many links carry one short call, and a large frame goes past the buffer
	return &link{
		Conn: conn, in: bufio.NewReaderSize(conn, bufferSize),
		stop: context.AfterFunc(ctx, func() { conn.Close() }),
	}
}

func (l *link) Close() error {
	l.stop()
	return l.Conn.Close()
}

// appendFrame appends what encode appends, as a frame.
func appendFrame(b []byte, encode func([]byte) []byte) []byte {
	start := len(b)
	b = encode(append(b, make([]byte, frameHeaderSize)...))
	content := b[start+frameHeaderSize:]
	binary.BigEndian.PutUint32(b[start:], uint32(len(content)))
	binary.BigEndian.PutUint32(b[start+4:], crc32.Checksum(content, castagnoli))
	return b
}

// read returns a frame that lasts until the next. Memory follows the bytes that arrive, not the length claimed.
func (l *link) read(limit uint32) ([]byte, error) {
	var header [frameHeaderSize]byte
	if _, err := io.ReadFull(l.in, header[:]); err != nil {
		return nil, err
	}
	length := binary.BigEndian.Uint32(header[:])
	if length > limit {
		return nil, fmt.Errorf("a frame of %d bytes is over the limit of %d; the caller may not be a Waybill node", length, limit)
	}
	if l.frame.Reset(); l.frame.Cap() > maxJSONFrame {
		l.frame = bytes.Buffer{}
	}
	if _, err := io.CopyN(&l.frame, l.in, int64(length)); err != nil {
		return nil, err
	}
	if crc32.Checksum(l.frame.Bytes(), castagnoli) != binary.BigEndian.Uint32(header[4:]) {
		return nil, errors.New("a frame was damaged on its way")
	}
	return l.frame.Bytes(), nil
}

func (l *link) send(content []byte) error {
	l.out = appendFrame(l.out[:0], func(b []byte) []byte { return append(b, content...) })
	_, err := l.Write(l.out)
	return err
}

func (l *link) sendJSON(value any) error {
	content, err := json.Marshal(value)
	if err != nil {
		return err
	}
	return l.send(content)
}

func (l *link) readJSON(value any) error {
	content, err := l.read(maxJSONFrame)
	if err != nil {
		return err
	}
	return json.Unmarshal(content, value)
}

// refusalError is another node's reason for turning this one away.
type refusalError string

func (e refusalError) Error() string { return string(e) }

// contact is how to reach a node.
type contact struct{ name, address string }

// open calls a node and exchanges hello and reply. The link lasts until ctx ends.
func (n *Node) open(ctx context.Context, to contact, h hello) (*link, reply, error) {
	n.mu.Lock()
	h.Group, h.Name, h.ID, h.Life = n.identity.Group, n.identity.Name, n.identity.ID, n.life
	n.mu.Unlock()
	h.Version, h.QMgr, h.Address = protocolVersion, n.config.QMgr, n.config.Peers[h.Name]

	dialing, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()
	conn, err := n.config.Dial(dialing, to.name, to.address)
	if err != nil {
		return nil, reply{}, err
	}
	l, patience := newLink(ctx, conn), callTimeout
	if h.Purpose == purposeAmend || h.Purpose == purposeImage {
		patience += amendTimeout
	}
	var answer reply
	if err = errors.Join(l.SetDeadline(time.Now().Add(patience)), l.sendJSON(h)); err == nil {
		err = l.readJSON(&answer)
		_ = l.SetDeadline(time.Time{}) // it fails only if the other end has already closed
	}
	if err == nil && answer.Refusal != "" {
		err = refusalError(answer.Refusal)
	}
	if err != nil {
		l.Close()
		return nil, answer, err
	}
	return l, answer, nil
}

// call is open for a purpose that ends with the reply.
func (n *Node) call(ctx context.Context, to contact, h hello) (reply, error) {
	l, answer, err := n.open(ctx, to, h)
	if err == nil {
		l.Close()
	}
	return answer, err
}

// noteRefusal logs why a node that is running would not talk to this one, when that is news.
func (n *Node) noteRefusal(peer string, err error) {
	var text string
	if isRefusal(err) {
		text = err.Error()
	}
	if previous, _ := n.refusals.Swap(peer, text); text != "" && previous != text {
		n.logger.Warn("Another node turned this one away.", "id", "AMQ3211E", "node", peer, "explanation", text)
	}
}
