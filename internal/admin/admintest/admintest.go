// Package admintest starts queue managers for the tests of administration.
package admintest

import (
	"log/slog"
	"net/netip"
	"testing"
	"time"

	"github.com/waybillmq/waybill/internal/admin"
	"github.com/waybillmq/waybill/internal/object"
	"github.com/waybillmq/waybill/internal/qmgr"
	"github.com/waybillmq/waybill/internal/vfs"
)

// Open opens the queue manager QM1 in dir, without the developer objects, until
// the test ends. Its listeners start and stop but open no port.
func Open(t testing.TB, dir string) (*qmgr.Manager, *admin.Admin) {
	t.Helper()
	fs, err := vfs.MakeDir(dir)
	if err != nil {
		t.Fatal(err)
	}
	core, err := qmgr.Open(qmgr.Config{Name: "QM1", FS: fs, Logger: slog.New(slog.DiscardHandler)})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if err := core.Close(); err != nil {
			t.Error(err)
		}
	})
	return core, admin.New(core, admin.Config{Listeners: listeners{}})
}

type listeners map[string]admin.ListenerStatus

func (l listeners) Start(d object.Definition) error {
	address := netip.AddrPortFrom(netip.IPv6Loopback(), uint16(d.Int(object.Port)))
	l[d.Name] = admin.ListenerStatus{Address: address, Started: time.Now()}
	return nil
}

func (l listeners) Stop(name string) error {
	delete(l, name)
	return nil
}

func (l listeners) Status(name string) (admin.ListenerStatus, bool) {
	status, running := l[name]
	return status, running
}
