// Package simdisk is a disk in memory that misbehaves in every way that a real
// one may: it loses, tears and reorders what was not synced, fails calls, fills
// up and rots. All its choices come from a seed.
package simdisk

import (
	"errors"
	"maps"
	"math/rand/v2"
	"slices"
	"sync"

	"github.com/waybillmq/waybill/internal/vfs"
)

// The errors of simulated faults.
var (
	ErrInjected = errors.New("simulated I/O error")
	ErrKilled   = errors.New("the simulated process has ended")
)

// Disk outlives the processes that mount it.
type Disk struct {
	mu     sync.Mutex
	random *rand.Rand

	names, syncedNames map[string]*inode
	nameChanges        []nameChange // since the last SyncDir

	capacity int64
	mount    *mount
	calls    int
	faultAt  int // the call at which fault happens; 0 is none
	fault    Fault

	// Observe, if set, sees each call that changes the disk, with the file's name.
	// It runs before the call, on the caller's goroutine, and may block.
	Observe func(call, name string)
	// IgnoreSync, if set, picks syncs that report success and do nothing. It is
	// there to show that a test notices a missing sync.
	IgnoreSync func(name string) bool
}

// nameChange gives a file a name, or with none removes it.
type nameChange struct {
	file *inode
	name string
}

// Fault is what happens at the chosen call.
type Fault uint8

const (
	// FailOnce fails that call alone. A failed write may have been made in part,
	// and a failed sync loses some of what it was to keep.
	FailOnce Fault = iota + 1
	// Kill fails that call and every later one of the process.
	Kill
)

// New returns an empty disk of practically endless size.
func New(seed uint64) *Disk {
	return &Disk{
		random: rand.New(rand.NewPCG(seed, 0)), capacity: 1 << 50,
		names: map[string]*inode{}, syncedNames: map[string]*inode{},
	}
}

// Mount starts a process, and kills the one before. What that one wrote is still
// there to read, synced or not.
func (d *Disk) Mount() vfs.FS {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.mount, d.faultAt = &mount{disk: d}, 0
	return d.mount
}

// KillProcess fails every later call of the current process.
func (d *Disk) KillProcess() {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.mount = nil
}

// Killed reports whether the process has ended.
func (d *Disk) Killed() bool {
	d.mu.Lock()
	defer d.mu.Unlock()
	return d.mount == nil
}

// FaultAfter arranges for a fault at the nth call from now that changes the disk.
func (d *Disk) FaultAfter(n int, fault Fault) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.faultAt, d.fault = d.calls+n, fault
}

// SetCapacity sets the size of the disk.
func (d *Disk) SetCapacity(bytes int64) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.capacity = bytes
}

// Used returns the size of all files.
func (d *Disk) Used() int64 {
	d.mu.Lock()
	defer d.mu.Unlock()
	return d.used()
}

func (d *Disk) used() (total int64) {
	for _, file := range d.names {
		total += int64(len(file.data))
	}
	return total
}

// CutPower kills the process and keeps any mix of what it had not synced.
func (d *Disk) CutPower() {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.mount = nil
	keep := d.random.Float64()
	for _, change := range d.nameChanges {
		if d.random.Float64() < keep {
			change.apply(d.syncedNames)
		}
	}
	d.names, d.nameChanges = maps.Clone(d.syncedNames), nil
	for _, name := range slices.Sorted(maps.Keys(d.names)) {
		d.names[name].loseUnsynced(d.random)
	}
}

func (c nameChange) apply(names map[string]*inode) {
	maps.DeleteFunc(names, func(_ string, file *inode) bool { return file == c.file })
	if c.name != "" {
		names[c.name] = c.file
	}
}

func (d *Disk) changeName(file *inode, name string) {
	change := nameChange{file, name}
	change.apply(d.names)
	file.name, d.nameChanges = name, append(d.nameChanges, change)
}

// Damage changes a file behind the process's back: change returns its new
// content, or nil to remove it.
func (d *Disk) Damage(name string, change func(data []byte) []byte) {
	d.mu.Lock()
	defer d.mu.Unlock()
	file := d.names[name]
	if file.data, file.undo = change(file.data), nil; file.data == nil {
		delete(d.names, name)
		delete(d.syncedNames, name)
	}
	file.syncedSize = len(file.data)
}
