package replica

import (
	"context"
	"errors"
	"flag"
	"log/slog"
	"maps"
	"math/rand/v2"
	"net"
	"os"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/waybillmq/waybill/internal/journal"
	"github.com/waybillmq/waybill/internal/store"
	"github.com/waybillmq/waybill/internal/vfs"
	"github.com/waybillmq/waybill/internal/vfs/simdisk"
)

// port makes an address of a host's name.
const port = ":1"

var verbose = flag.Bool("log", false, "print the nodes' logs")

// cluster is a group on simulated disks and a simulated network. It runs in a
// synctest bubble, so waiting costs no real time.
type cluster struct {
	t      *testing.T
	random *rand.Rand
	peers  map[string]string

	mu       sync.Mutex
	machines map[string]*host
	cut      map[[2]string]bool // from, to
}

// host is one node's hardware, and its process if that is running.
type host struct {
	name   string
	node   *Node
	accept chan net.Conn
	closed chan struct{}

	mu      sync.Mutex
	seed    uint64
	disks   map[string]*simdisk.Disk
	mounts  map[string]vfs.FS // nil while the process is dead
	leading *store.Store
}

func newCluster(t *testing.T, seed uint64, names ...string) *cluster {
	c := &cluster{
		t: t, random: rand.New(rand.NewPCG(seed, 3)),
		peers: map[string]string{}, machines: map[string]*host{}, cut: map[[2]string]bool{},
	}
	for _, name := range names {
		c.peers[name] = name + port
		c.addHost(name)
	}
	t.Cleanup(func() {
		for _, name := range c.names() {
			c.stop(name)
		}
	})
	return c
}

func (c *cluster) addHost(name string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.machines[name] = &host{name: name, seed: c.random.Uint64(), disks: map[string]*simdisk.Disk{}}
}

func (c *cluster) host(name string) *host {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.machines[name]
}

func (c *cluster) names() []string {
	c.mu.Lock()
	defer c.mu.Unlock()
	return slices.Sorted(maps.Keys(c.machines))
}

func (c *cluster) must(err error) {
	c.t.Helper()
	if err != nil {
		c.t.Fatal(err)
	}
}

func (h *host) Open(name string) (vfs.FS, error) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.mounts == nil {
		return nil, simdisk.ErrKilled
	}
	if h.disks[name] == nil {
		h.seed++
		h.disks[name] = simdisk.New(h.seed)
	}
	if h.mounts[name] == nil {
		h.mounts[name] = h.disks[name].Mount()
	}
	return h.mounts[name], nil
}

func (h *host) Remove(name string) error {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.mounts == nil {
		return simdisk.ErrKilled
	}
	delete(h.disks, name)
	delete(h.mounts, name)
	return nil
}

func (h *host) setLeading(s *store.Store) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.leading = s
}

const segmentSize = 64 << 10

func storeOptions(fs vfs.FS, logger *slog.Logger) store.Options {
	return store.Options{Journal: journal.Options{FS: fs, Logger: logger, SegmentSize: segmentSize}}
}

func (c *cluster) start(name string) {
	c.t.Helper()
	h := c.host(name)
	if h.node != nil {
		return
	}
	logger := slog.New(slog.DiscardHandler)
	if *verbose {
		logger = slog.New(slog.NewTextHandler(os.Stderr, &slog.HandlerOptions{Level: slog.LevelDebug})).With("at", name)
	}
	listener := &pipeListener{accept: make(chan net.Conn), closed: make(chan struct{})}
	h.mu.Lock()
	h.mounts, h.accept, h.closed = map[string]vfs.FS{}, listener.accept, listener.closed
	h.mu.Unlock()

	var err error
	h.node, err = Start(Config{
		QMgr: "QM1", Name: name, Peers: maps.Clone(c.peers), Volumes: h, Listener: listener, Store: storeOptions(nil, logger),
		Sever: func() { h.setLeading(nil) },
		Dial: func(ctx context.Context, _, address string) (net.Conn, error) {
			return c.dial(ctx, name, strings.TrimSuffix(address, port))
		},
		Lead: func(s *store.Store) (func(), error) {
			h.setLeading(s)
			return func() {
				h.setLeading(nil)
				_ = s.Close() // it fails on a deposed leader
			}, nil
		},
	})
	c.must(err)
}

func (c *cluster) stop(name string) {
	if h := c.host(name); h.node != nil {
		if err := h.node.Close(); err != nil && !errors.Is(err, simdisk.ErrKilled) {
			c.t.Errorf("node %s ended with %v", name, err)
		}
		h.node = nil
	}
}

// cutPower stops the nodes at one instant, and loses what they had not synced.
func (c *cluster) cutPower(names ...string) {
	for _, name := range names {
		h := c.host(name)
		h.mu.Lock()
		h.mounts = nil
		for _, volume := range slices.Sorted(maps.Keys(h.disks)) {
			h.disks[volume].CutPower()
		}
		h.mu.Unlock()
	}
	for _, name := range names {
		c.stop(name)
	}
}

func (h *host) dead() bool {
	h.mu.Lock()
	defer h.mu.Unlock()
	return h.mounts == nil
}

func (c *cluster) setCut(from, to string, cut bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.cut[[2]string{from, to}] = cut
}

func (c *cluster) isolate(name string) {
	for _, other := range c.names() {
		c.setCut(name, other, other != name)
		c.setCut(other, name, other != name)
	}
}

func (c *cluster) heal() {
	c.mu.Lock()
	defer c.mu.Unlock()
	clear(c.cut)
}

func (c *cluster) blocked(from, to string) bool {
	c.mu.Lock()
	cut, sender := c.cut[[2]string{from, to}], c.machines[from]
	c.mu.Unlock()
	return cut || sender.dead()
}

var errNoRoute = &net.OpError{Op: "dial", Err: errors.New("no route")}

func (c *cluster) dial(ctx context.Context, from, to string) (net.Conn, error) {
	h := c.host(to)
	if h == nil || c.blocked(from, to) || c.blocked(to, from) {
		return nil, errNoRoute
	}
	h.mu.Lock()
	accept, closed := h.accept, h.closed
	h.mu.Unlock()
	near, far := net.Pipe()
	select {
	case accept <- &faultyConn{far, c, to, from, make(chan struct{}), sync.Once{}}:
		return &faultyConn{near, c, from, to, make(chan struct{}), sync.Once{}}, nil
	case <-closed:
	case <-ctx.Done():
	}
	return nil, errNoRoute
}

// faultyConn holds back what is written while its direction is cut, as TCP would.
type faultyConn struct {
	net.Conn
	cluster  *cluster
	from, to string
	closed   chan struct{}
	once     sync.Once
}

func (f *faultyConn) Write(p []byte) (int, error) {
	for waited := time.Duration(0); f.cluster.blocked(f.from, f.to); waited += tick {
		select {
		case <-f.closed:
			return 0, net.ErrClosed
		case <-time.After(tick):
		}
		if waited > stallTimeout {
			return 0, os.ErrDeadlineExceeded
		}
	}
	return f.Conn.Write(p)
}

func (f *faultyConn) Close() error {
	f.once.Do(func() { close(f.closed) })
	return f.Conn.Close()
}

type pipeListener struct {
	accept chan net.Conn
	closed chan struct{}
}

func (l *pipeListener) Accept() (net.Conn, error) {
	select {
	case conn := <-l.accept:
		return conn, nil
	case <-l.closed:
		return nil, net.ErrClosed
	}
}

func (l *pipeListener) Close() error {
	close(l.closed)
	return nil
}

func (l *pipeListener) Addr() net.Addr { return nil }

// leaders returns the stores that are in service, of which all but one are about to be deposed.
func (c *cluster) leaders() map[string]*store.Store {
	leaders := map[string]*store.Store{}
	for _, name := range c.names() {
		h := c.host(name)
		h.mu.Lock()
		if h.leading != nil {
			leaders[name] = h.leading
		}
		h.mu.Unlock()
	}
	return leaders
}

func (c *cluster) await(what string, condition func() bool) {
	c.t.Helper()
	start := time.Now()
	for !condition() {
		if time.Since(start) > time.Minute {
			for _, name := range c.names() {
				if node := c.host(name).node; node != nil {
					c.t.Logf("%+v", node.Status(c.t.Context()))
				}
			}
			c.t.Fatalf("waited in vain for %s", what)
		}
		time.Sleep(10 * time.Millisecond)
	}
}

func (c *cluster) awaitLeader() (name string, s *store.Store) {
	c.t.Helper()
	c.await("one leader", func() bool {
		leaders := c.leaders()
		for name, s = range leaders {
		}
		return len(leaders) == 1 && s.Journal().Sync() == nil
	})
	return name, s
}

// awaitWhole waits until that many nodes vote, and all have the same log.
func (c *cluster) awaitWhole(voters int) {
	c.t.Helper()
	c.await("a whole group", func() bool {
		for name := range c.leaders() {
			if node := c.host(name).node; node != nil {
				status := node.Status(c.t.Context())
				return len(status.Members) == voters && !slices.ContainsFunc(status.Members, func(m Member) bool {
					return m.Role != Leader && m.Role != Standby || m.Lag > 20
				})
			}
		}
		return false
	})
}

// found starts every node and makes a group of them.
func (c *cluster) found() {
	c.t.Helper()
	for _, name := range c.names() {
		c.start(name)
	}
	c.must(c.host(c.names()[0]).node.Init(c.t.Context()))
	c.awaitWhole(len(c.peers))
}
