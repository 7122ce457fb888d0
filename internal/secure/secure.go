// Package secure is TLS as MQSC describes it: the certificates that SSLKEYR and
// CERTLABL select, the ciphers of SSLCIPH, and both ends of the handshake.
package secure

import (
	"cmp"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/waybillmq/waybill/internal/object"
)

// Catalog gives the definitions of a queue manager.
type Catalog interface {
	Definition() object.Definition
	Definitions(object.Namespace) []object.Definition
}

// Keys holds a queue manager's certificates. It reads each when first needed.
// It is safe for concurrent use.
type Keys struct {
	catalog Catalog

	mu     sync.Mutex
	loaded map[location]*material
}

// New returns the keys of a queue manager.
func New(catalog Catalog) *Keys { return &Keys{catalog: catalog, loaded: map[location]*material{}} }

// Configured reports whether the queue manager has an SSLKEYR.
func (k *Keys) Configured() bool { return k.locate(object.Definition{}).repository != "" }

// locate returns where a channel's certificate is. A zero channel has the queue manager's.
func (k *Keys) locate(channel object.Definition) location {
	qmgr := k.catalog.Definition()
	return location{qmgr.Text(object.KeyRepository), cmp.Or(channel.Text(object.CertLabel), qmgr.Text(object.CertLabel))}
}

func (k *Keys) material(channel object.Definition) (m *material, err error) {
	l := k.locate(channel)
	k.mu.Lock()
	defer k.mu.Unlock()
	if m = k.loaded[l]; m == nil {
		if m, err = l.load(); err == nil {
			k.loaded[l] = m
		}
	}
	return m, err
}

// loadAll reads every certificate that the queue manager or a channel names.
func (k *Keys) loadAll() (map[location]*material, error) {
	all := map[location]*material{}
	if !k.Configured() {
		return all, nil
	}
	for _, channel := range append(k.catalog.Definitions(object.Channels), object.Definition{}) {
		if l := k.locate(channel); all[l] == nil {
			m, err := l.load()
			if err != nil {
				return nil, err
			}
			all[l] = m
		}
	}
	return all, nil
}

// Reload reads the files again, for new connections. If any is faulty, the
// certificates in use stay.
func (k *Keys) Reload() error {
	all, err := k.loadAll()
	if err != nil {
		return err
	}
	k.mu.Lock()
	defer k.mu.Unlock()
	k.loaded = all
	return nil
}

// Check reports files that cannot be read and certificates that have expired.
func (k *Keys) Check() error {
	all, err := k.loadAll()
	for _, m := range all {
		if c := m.certificate; c != nil && time.Now().After(c.Leaf.NotAfter) {
			err = errors.Join(err, fmt.Errorf("%s expired on %s", describeCertificate(c.Leaf), c.Leaf.NotAfter.Format(time.DateOnly)))
		}
	}
	return err
}
