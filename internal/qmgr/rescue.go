package qmgr

import (
	"github.com/waybillmq/waybill/internal/journal"
	"github.com/waybillmq/waybill/internal/object"
	"github.com/waybillmq/waybill/internal/store"
)

// Image returns the store with all that has been confirmed, held still for copying.
func (m *Manager) Image() (*journal.Image, error) {
	image, err := m.store.Journal().Image()
	return image, storeError(err)
}

// Describe returns the queue manager's name and its queues' names, from an audit of its store.
func Describe(audit store.Audit) (name string, queues map[store.QueueID]string) {
	queues = map[store.QueueID]string{}
	for _, row := range audit.Rows[objectTable] {
		switch id, def, _, err := parseRow(row); {
		case err != nil: // starting the queue manager reports it
		case def.Type == object.QMgr:
			name = def.Name
		case def.Type == object.LocalQueue:
			queues[id] = def.Name
		}
	}
	return name, queues
}

// Reincarnate marks the queue manager as brought back from a copy, which its
// channels and their partners then take into account. If strays is not zero, it
// also defines a local queue for that queue of a salvage, and returns the name.
func (m *Manager) Reincarnate(strays store.QueueID) (strayQueue string, err error) {
	if strays != 0 {
		strayQueue = "SALVAGED." + m.uniqueSuffix()
	}
	def := m.unlimitedQueue(strayQueue).WithText(object.Description, "Salvaged messages whose queue is unknown")
	return strayQueue, m.edit(func(e *Edit) error {
		e.SetRow(identityTable, incarnationKey, randomBytes(8))
		if strays != 0 {
			m.mu.Lock()
			defer m.mu.Unlock()
			e.record(keyOf(def), &draft{def: def, messages: m.store.Queue(strays)}, false)
		}
		return nil
	})
}
