package admin

import (
	"cmp"
	"errors"
	"net/netip"
	"os"
	"time"

	"github.com/waybillmq/waybill/internal/object"
)

// Listeners opens and closes the ports that LISTENER objects describe.
type Listeners interface {
	Start(object.Definition) error
	Stop(name string) error
	// Status reports whether the listener is running and, if so, where.
	Status(name string) (ListenerStatus, bool)
}

// ListenerStatus describes a running listener.
type ListenerStatus struct {
	Address netip.AddrPort
	Started time.Time
}

// StartListeners starts the listeners that start with the queue manager,
// unless they are running. One that fails does not hold back the others.
func (a *Admin) StartListeners() error {
	var failures []error
	for _, d := range a.Definitions(object.Listener) {
		if d.Int(object.ListenerControl) != object.ControlManual && !a.listening(d.Name) {
			failures = append(failures, a.listen(d))
		}
	}
	return errors.Join(failures...)
}

func (a *Admin) listening(name string) bool {
	if a.Listeners == nil {
		return false
	}
	_, running := a.Listeners.Status(name)
	return running
}

func (a *Admin) listen(d object.Definition) error {
	if a.Listeners == nil {
		return object.Errorf(object.ListenerNotStarted, "listener %s cannot start, as this queue manager has no network", d.Name)
	}
	if err := a.Listeners.Start(d); err != nil {
		return object.Errorf(object.ListenerNotStarted, "listener %s could not start: %s", d.Name, object.DetailOf(err))
	}
	return nil
}

func (a *Admin) startListener(c *Command) ([]Row, error) {
	d, err := lookup(a.core, cmp.Or(c.Name, object.Listener.Template()), object.Listener)
	switch {
	case err != nil:
		return nil, err
	case a.listening(d.Name):
		return nil, c.unlessIgnored(object.Errorf(object.ListenerRunning, "listener %s is running already", d.Name))
	default:
		return nil, a.listen(d)
	}
}

func (a *Admin) stopListener(c *Command) ([]Row, error) {
	d, err := lookup(a.core, c.Name, object.Listener)
	switch {
	case err != nil:
		return nil, err
	case !a.listening(d.Name):
		return nil, c.unlessIgnored(object.Errorf(object.ListenerStopped, "listener %s is not running", d.Name))
	default:
		return nil, a.Listeners.Stop(d.Name)
	}
}

var listenerView = &view{
	lead:   attrs{object.ListenerName, object.ListenerState},
	always: attrs{object.ProcessID},
	rest: attrs{object.StartDate, object.StartTime, object.Description, object.Transport, object.ListenerControl,
		object.IPAddress, object.Port, object.Backlog},
	none: object.ListenerStatusNotFound,
}

func (a *Admin) listenerStatus(c *Command) (rows []Row, _ error) {
	for _, d := range a.matching(c, object.Listener) {
		if !a.listening(d.Name) {
			continue
		}
		status, _ := a.Listeners.Status(d.Name)
		rows = append(rows, Row{Object: d, Measured: append(stamp(object.StartDate, object.StartTime, status.Started),
			number(object.ListenerState, object.ServiceRunning),
			number(object.ProcessID, os.Getpid()),
			text(object.IPAddress, status.Address.Addr().String()),
			number(object.Port, int(status.Address.Port())),
		)})
	}
	return rows, nil
}
