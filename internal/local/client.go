package local

import (
	"errors"
	"io/fs"
	"net"

	"github.com/waybillmq/waybill/internal/home"
	"github.com/waybillmq/waybill/internal/object"
)

// Client is a tool's connection. It is not safe for concurrent use.
type Client struct {
	qmgr   string
	conn   net.Conn
	stream *stream

	progress func(done int) // if set, hears how far a long call has got
}

// Dial connects to the queue manager that runs in dir. program is the name
// that DISPLAY CONN shows and that messages carry.
func Dial(dir home.Dir, program string) (*Client, error) {
	c, err := DialNode(dir)
	if err != nil {
		return nil, err
	}
	if _, err := connectCall.do(c, program); err != nil {
		return nil, errors.Join(err, c.Close())
	}
	return c, nil
}

// DialNode reaches the process that runs in dir, which may be a standby. The
// client can only stop it, examine it and manage its group.
func DialNode(dir home.Dir) (*Client, error) {
	conn, err := dialSocket(dir.Socket())
	if err != nil {
		return nil, unavailable(dir, err)
	}
	return &Client{qmgr: dir.Name, conn: conn, stream: newStream(conn)}, nil
}

func unavailable(dir home.Dir, cause error) error {
	if errors.Is(cause, fs.ErrPermission) {
		return object.Errorf(object.NotAuthorized, "only the user who owns %s may use local tools on it", dir.Path)
	}
	if status, _ := dir.Status(); status == home.Running {
		return object.Errorf(object.QMgrNotAvailable, "queue manager %s is starting or stopping: %v", dir.Name, cause)
	}
	if _, node, _ := dir.Store(); node != "" {
		return object.Errorf(object.QMgrNotAvailable, `node %s of queue manager %s is not running: start it with "waybill serve %[2]s --node %[1]s --peers ..."`, node, dir.Name)
	}
	return object.Errorf(object.QMgrNotAvailable, `queue manager %s is not running: start it with "waybill serve %[1]s"`, dir.Name)
}

// QMgr returns the queue manager's name.
func (c *Client) QMgr() string { return c.qmgr }

// Close disconnects. The queue manager backs out whatever was not committed.
func (c *Client) Close() error { return c.conn.Close() }

func (call call[Arg, Result]) do(c *Client, arg Arg) (result Result, err error) {
	if err := c.stream.send(call.name, arg); err != nil {
		return result, broken(err)
	}
	for {
		var s status
		if err := c.stream.receive(&s); err != nil {
			return result, broken(err)
		}
		if !s.InProgress {
			if err := c.stream.receive(&result); err != nil && s.err() == nil {
				return result, broken(err)
			}
			return result, s.err()
		}
		if c.progress != nil {
			c.progress(s.Done)
		}
	}
}

func broken(cause error) error {
	return object.Errorf(object.ConnectionBroken, "the queue manager ended the connection: %v", cause)
}
