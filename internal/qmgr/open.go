package qmgr

import (
	"errors"
	"time"

	"github.com/waybillmq/waybill/internal/object"
)

// Access is what a handle is opened for.
type Access uint8

// The kinds of access. At most one of the three inputs applies.
const (
	Input Access = 1 << iota
	InputExclusive
	// InputAsDefined becomes one of the other two, by the queue's DEFSOPT.
	InputAsDefined
	Browse
	Output
	Inquire
	Set

	anyInput = Input | InputExclusive | InputAsDefined
)

// OpenRequest names a queue to open.
type OpenRequest struct {
	Queue string
	// QMgr is empty, or this queue manager's name, for a queue defined here.
	QMgr   string
	Access Access
	// DynamicName names the queue that opening a model makes. A final asterisk is filled in.
	DynamicName string
	// Create defines a missing queue, without limits on depth or length.
	Create bool
}

// Open opens a queue. It waits for a sync if it has to define one.
func (c *Conn) Open(request OpenRequest) (*Handle, error) {
	h, err := c.openOrCreate(request)
	return h, c.explain(err)
}

func (c *Conn) openOrCreate(request OpenRequest) (*Handle, error) {
	m := c.manager
	h, err := c.open(request)
	if request.Create && errors.Is(err, object.UnknownObjectName) {
		if err := c.checkCreate(request.Queue, request.Access); err != nil {
			return nil, err
		}
		if err := m.ensureQueue(request.Queue); err != nil {
			return nil, err
		}
		h, err = c.open(request)
	}
	if err != nil || h.model == nil {
		return h, err
	}
	return c.openModel(h.model.definition(), request)
}

// open returns an unattached handle for a model queue.
func (c *Conn) open(request OpenRequest) (*Handle, error) {
	m := c.manager
	m.mu.Lock()
	defer m.mu.Unlock()
	r, err := m.resolve(request.Queue, request.QMgr)
	if err != nil {
		return nil, err
	}
	if err := c.checkRoute(&r, request.Access); err != nil {
		return nil, err
	}
	if r.model != nil {
		return &Handle{route: r}, nil
	}
	return c.attach(r, request.Access)
}

// attach makes a handle and counts it. The caller holds mu.
func (c *Conn) attach(r route, access Access) (*Handle, error) {
	q := r.queue
	if access&(anyInput|Browse) != 0 && (q == nil || r.remoteQMgr != "") {
		return nil, object.Errorf(object.OptionNotValidForType, "only a local queue can be read")
	}
	if access&(anyInput|Browse) != 0 && q.private && q.owner != c {
		return nil, object.Errorf(object.NotAuthorized, "temporary queue %s can be read only by the connection that made it", q.name)
	}
	if access&anyInput != 0 {
		def := q.definition()
		exclusive := access&InputExclusive != 0 || def.Int(object.Shareable) == object.No ||
			access&InputAsDefined != 0 && def.Int(object.DefaultInputOpen) == object.InputExclusive
		if q.exclusive || exclusive && q.inputs.Load() > 0 {
			return nil, object.Errorf(object.ObjectInUse, "queue %s cannot be shared with the reader that has it open", q.name)
		}
		if access = access&^anyInput | Input; exclusive {
			access = access&^Input | InputExclusive
		}
	}

	h := &Handle{conn: c, route: r, access: access}
	if err := c.checkHandleCount(); err != nil {
		return nil, err
	}
	if err := track(c, c.handles, h); err != nil {
		return nil, err
	}
	h.count(+1)
	return h, nil
}

func (c *Conn) checkHandleCount() error {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.client.Protocol != MQ {
		return nil
	}
	if limit := c.manager.Definition().Int(object.MaxHandles); len(c.handles) >= limit {
		return object.Errorf(object.HandleNotAvailable, "the connection has %d objects open, which is the queue manager's MAXHANDS", limit)
	}
	return nil
}

// openModel makes a dynamic queue and opens it.
func (c *Conn) openModel(model object.Definition, request OpenRequest) (*Handle, error) {
	m := c.manager
	name, err := m.dynamicName(request.DynamicName)
	if err != nil {
		return nil, err
	}
	def := model.As(object.LocalQueue).Named(name).Created(time.Now())
	if err := c.checkNewQueue(name, name != request.DynamicName); err != nil {
		return nil, err
	}
	if model.Int(object.DefinitionType) == object.TemporaryDynamic {
		return c.openTemporary(def, request.Access, false)
	}

	err = m.edit(func(e *Edit) error {
		if _, taken := e.Lookup(object.Queues, name); taken {
			return object.Errorf(object.ObjectAlreadyExists, "queue %s already exists", name)
		}
		return e.Put(def.WithInt(object.DefinitionType, object.PermanentDynamic))
	})
	if err != nil {
		return nil, err
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	q := m.localQueue(name)
	if q == nil {
		return nil, object.QueueDeleted
	}
	h, err := c.attach(route{queue: q}, request.Access) // its maker needs no record
	if err == nil {
		h.creator = true
	}
	return h, err
}

// CreateTemporary makes a queue that anyone may put to and only this connection
// may read. It ends when the returned handle closes.
func (c *Conn) CreateTemporary(name string) (*Handle, error) {
	def := c.manager.unlimitedQueue(name)
	if err := c.checkNewQueue(name, false); err != nil {
		return nil, c.explain(err)
	}
	return c.openTemporary(def, Inquire, true)
}

func (c *Conn) openTemporary(def object.Definition, access Access, private bool) (*Handle, error) {
	m := c.manager
	m.mu.Lock()
	q, err := m.installTemporaryQueue(def, c)
	if err != nil {
		m.mu.Unlock()
		return nil, err
	}
	q.private = private
	h, err := c.attach(route{queue: q}, access)
	if err == nil {
		h.creator = true
	}
	m.mu.Unlock()

	m.announce(Event{q.definition(), Defined})
	if err != nil {
		m.dropTemporary(q.managed)
	}
	return h, err
}

// OpenTopic opens a topic for publishing. Its string is that of the topic
// object, if one is named, joined to topicString.
func (c *Conn) OpenTopic(topicObject, topicString string) (_ *Handle, err error) {
	defer func() { err = c.explain(err) }()
	m := c.manager
	m.mu.Lock()
	defer m.mu.Unlock()
	full, err := m.joinTopic(topicObject, topicString)
	if err != nil {
		return nil, err
	}
	r := route{topic: full}
	if err := c.checkRoute(&r, Output); err != nil {
		return nil, err
	}
	return c.attach(r, Output)
}
