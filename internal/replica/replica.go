// Package replica keeps one store on several nodes, through etcd's Raft.
//
// Each node's journal is its Raft log, so a message is written once. The leader's
// store takes records as a single one does, and hears that they are durable
// when a majority has synced them. The standbys replay the same records.
//
// A node works in runs. A run opens the store and takes part in the group until
// the node loses the lead or needs another store. Nothing is carried from one run
// to the next but what is on disk, so stepping down is as safe as a restart.
package replica

import (
	"context"
	"errors"
	"log/slog"
	"net"
	"sync"
	"sync/atomic"
	"time"

	"github.com/waybillmq/waybill/internal/store"
	"github.com/waybillmq/waybill/internal/vfs"
)

// Config describes one node.
type Config struct {
	// QMgr is the queue manager's name, which all members share.
	QMgr string
	Name string
	// Peers holds the members' addresses by name, this node's too. An address here
	// overrides the one that the group has recorded, unless Add has moved the node away from it.
	Peers   map[string]string
	Volumes Volumes
	// Listener takes the other members' connections, and Dial makes ours; see Network.
	// The node closes the listener.
	Listener net.Listener
	Dial     func(ctx context.Context, name, address string) (net.Conn, error)
	// Store is how to open the store, except for its directory.
	Store store.Options
	// Lead is called with the store, which has begun, each time this node becomes the
	// leader. stop must end all use of the store and close it. If Lead fails, the node ends.
	Lead func(*store.Store) (stop func(), err error)
	// Sever is called when the lead is over, before the commits under way are failed.
	// The next leader may yet complete them, so it must cut off all who await an answer.
	Sever func()
}

// Volumes are the directories of one queue manager.
type Volumes interface {
	// Open creates the directory if it is new.
	Open(name string) (vfs.FS, error)
	Remove(name string) error
}

// Node is a running member of a group, or one that waits to become one.
type Node struct {
	config Config
	logger *slog.Logger

	mu       sync.Mutex // held while identity changes on disk
	identity identity
	life     life
	lives    map[nodeID]life // the latest of each peer that has called
	refusals sync.Map        // the last reason logged, by peer

	engine   atomic.Pointer[engine] // nil between runs
	activity atomic.Value           // the Role between runs
	founded  chan struct{}
	// refusedCopy says that the last copy had damage and was turned down. Only runAll uses it.
	refusedCopy bool

	ctx      context.Context // ends with Close
	cancel   context.CancelFunc
	serving  context.Context // ends after the last run, which still needs its peers
	finished context.CancelFunc
	workers  sync.WaitGroup
	done     chan struct{}
	err      error // set before done closes
}

// Start starts a node. It returns at once; the node may take any time to find its group.
func Start(config Config) (*Node, error) {
	n := &Node{
		config: config, logger: config.Store.Journal.Logger, lives: map[nodeID]life{},
		founded: make(chan struct{}, 1), done: make(chan struct{}),
	}
	if err := n.loadIdentity(); err != nil {
		config.Listener.Close()
		return nil, err
	}
	n.activity.Store(Starting)
	n.ctx, n.cancel = context.WithCancel(context.Background())
	n.serving, n.finished = context.WithCancel(context.Background())
	n.workers.Go(n.acceptPeers)
	go func() {
		defer close(n.done)
		n.err = n.runAll()
		n.cancel()
		n.finished()
		config.Listener.Close()
		n.workers.Wait()
	}()
	return n, nil
}

// Done is closed when the node has ended: through Close, or because its disk or Lead failed.
func (n *Node) Done() <-chan struct{} { return n.done }

// Close hands over the lead, if the node has it, and ends the node. It returns
// the failure that ended it, if one did, and may be called again.
func (n *Node) Close() error {
	n.cancel()
	<-n.done
	return n.err
}

// Why a run ends, other than by failure.
var (
	errClosing = errors.New("the node is stopping")
	errDeposed = errors.New("this node is no longer the leader")
)

// unfitError ends a run whose store or votes the group must not rely on any more.
type unfitError struct{ cause error }

func (e unfitError) Error() string { return e.cause.Error() }

// behindError ends a run that only a copy of the leader's store can bring up to date.
type behindError struct {
	leader contact
	last   entryID // the end of our own log
}

func (behindError) Error() string { return "this node is too far behind" }

func (n *Node) runAll() error {
	for n.ctx.Err() == nil {
		if !n.self().isMember() {
			n.activity.Store(Waiting)
			if err := n.awaitGroup(); err != nil {
				return err
			}
			continue
		}
		n.activity.Store(Starting)
		if err := n.afterRun(n.run()); err != nil {
			return err
		}
	}
	return nil
}

// afterRun does what the end of a run calls for, and returns an error that ends the node.
func (n *Node) afterRun(end error) error {
	if behind, ok := errors.AsType[behindError](end); ok {
		n.activity.Store(CatchingUp)
		if err := n.catchUp(behind); err != nil && n.ctx.Err() == nil {
			n.logger.Warn("could not copy the leader's store, and will try again", "leader", behind.leader.name, "error", err)
			n.pause(retryEvery)
		}
		return nil
	}
	if _, unfit := errors.AsType[unfitError](end); unfit || isDamage(end) {
		return n.startAfresh(end)
	}
	if errors.Is(end, errClosing) || errors.Is(end, errDeposed) {
		return nil
	}
	return end
}

// retryEvery spaces the attempts to reach the group.
const retryEvery = 200 * time.Millisecond

func (n *Node) pause(d time.Duration) {
	select {
	case <-time.After(d):
	case <-n.founded:
	case <-n.ctx.Done():
	}
}

func nudge(c chan<- struct{}) {
	select {
	case c <- struct{}{}:
	default:
	}
}
