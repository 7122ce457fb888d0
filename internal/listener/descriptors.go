package listener

import "sync/atomic"

// keptDescriptors are for the store, the log, channels and local tools.
const keptDescriptors = 512

// sockets counts the connections of every Group, as they share the process's descriptors.
var sockets atomic.Int64

// socketBudget returns how many of the process's descriptors connections may take.
func socketBudget(privileged bool) int {
	limit := descriptorLimit()
	if privileged {
		return limit
	}
	return limit - min(keptDescriptors, limit/2)
}

// takeSlot counts a new connection in, or else returns the limit that it would pass and the cure.
func (g *Group) takeSlot() (ok bool, limit int, cure string) {
	if sockets.Add(1) > int64(g.socketBudget) {
		sockets.Add(-1)
		return false, g.socketBudget, "raise the process's limit on open files (ulimit -Hn)"
	}
	select {
	case g.slots <- struct{}{}:
		return true, 0, ""
	default:
		sockets.Add(-1)
		return false, g.cfg.MaxConnections, "raise --max-connections"
	}
}

func (g *Group) freeSlot() {
	<-g.slots
	sockets.Add(-1)
}
