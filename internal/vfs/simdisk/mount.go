package simdisk

import (
	"errors"
	"io"
	"io/fs"
	"maps"

	"github.com/waybillmq/waybill/internal/vfs"
)

// mount is one process's view of the disk.
type mount struct{ disk *Disk }

// read runs a call that leaves the disk as it is.
func (m *mount) read(do func(d *Disk) error) error {
	d := m.disk
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.mount != m {
		return ErrKilled
	}
	return do(d)
}

// change runs a call that changes the disk, unless a fault is due. partly, if
// not nil, then does what the failed call leaves behind.
func (m *mount) change(call string, name func() string, do, partly func(d *Disk) error) error {
	m.observe(call, name)
	return m.read(func(d *Disk) error {
		if d.calls++; d.calls != d.faultAt {
			return do(d)
		}
		if d.fault == Kill {
			d.mount = nil
			return ErrKilled
		}
		if partly != nil {
			return errors.Join(ErrInjected, partly(d))
		}
		return ErrInjected
	})
}

func (m *mount) observe(call string, name func() string) {
	d := m.disk
	d.mu.Lock()
	observe, file, alive := d.Observe, name(), d.mount == m
	d.mu.Unlock()
	if observe != nil && alive {
		observe(call, file)
	}
}

func named(name string) func() string { return func() string { return name } }

func (m *mount) Path(name string) string { return "sim/" + name }

func (m *mount) Open(name string) (file vfs.File, err error) {
	err = m.read(func(d *Disk) error {
		if d.names[name] == nil {
			return fs.ErrNotExist
		}
		file = &handle{mount: m, inode: d.names[name]}
		return nil
	})
	return file, err
}

func (m *mount) Create(name string) (file vfs.File, err error) {
	err = m.change("create", named(name), func(d *Disk) error {
		created := new(inode)
		d.changeName(created, name)
		file = &handle{mount: m, inode: created}
		return nil
	}, nil)
	return file, err
}

func (m *mount) Rename(from, to string) error { return m.rename("rename", from, to) }

func (m *mount) Remove(name string) error { return m.rename("remove", name, "") }

func (m *mount) rename(call, from, to string) error {
	return m.change(call, named(from), func(d *Disk) error {
		if d.names[from] == nil {
			return fs.ErrNotExist
		}
		d.changeName(d.names[from], to)
		return nil
	}, nil)
}

func (m *mount) List() (map[string]int64, error) {
	sizes := map[string]int64{}
	return sizes, m.read(func(d *Disk) error {
		for name, file := range d.names {
			sizes[name] = int64(len(file.data))
		}
		return nil
	})
}

func (m *mount) SyncDir() error {
	return m.change("sync", named("."), func(d *Disk) error {
		if d.IgnoreSync == nil || !d.IgnoreSync(".") {
			d.syncedNames, d.nameChanges = maps.Clone(d.names), nil
		}
		return nil
	}, nil)
}

func (m *mount) Free() (free int64, err error) {
	err = m.read(func(d *Disk) error {
		free = max(d.capacity-d.used(), 0)
		return nil
	})
	return free, err
}

type handle struct {
	mount  *mount
	inode  *inode
	closed bool
}

func (h *handle) name() string { return h.inode.name }

func (h *handle) Close() error {
	return h.mount.read(func(*Disk) error {
		h.closed = true
		return nil
	})
}

// whileOpen makes a use after Close fail, as it would on a real file.
func (h *handle) whileOpen(do func(d *Disk) error) func(d *Disk) error {
	return func(d *Disk) error {
		if h.closed {
			return fs.ErrClosed
		}
		return do(d)
	}
}

func (h *handle) ReadAt(p []byte, offset int64) (n int, err error) {
	err = h.mount.read(h.whileOpen(func(*Disk) error {
		if n = copy(p, h.inode.data[min(int(offset), len(h.inode.data)):]); n < len(p) {
			return io.EOF
		}
		return nil
	}))
	return n, err
}

func (h *handle) Size() (size int64, err error) {
	err = h.mount.read(h.whileOpen(func(*Disk) error {
		size = int64(len(h.inode.data))
		return nil
	}))
	return size, err
}

func (h *handle) checkRoom(d *Disk, size int64) error {
	if growth := size - int64(len(h.inode.data)); growth > 0 && d.used()+growth > d.capacity {
		return vfs.ErrFull
	}
	return nil
}

func (h *handle) WriteAt(p []byte, offset int64) (int, error) {
	write := func(d *Disk, p []byte) error {
		err := h.checkRoom(d, offset+int64(len(p)))
		if err == nil {
			h.inode.write(p, int(offset))
		}
		return err
	}
	err := h.mount.change("write", h.name,
		h.whileOpen(func(d *Disk) error { return write(d, p) }),
		func(d *Disk) error { return write(d, p[:d.random.IntN(len(p)+1)]) })
	if err != nil {
		return 0, err
	}
	return len(p), nil
}

func (h *handle) Allocate(size int64) error {
	return h.mount.change("allocate", h.name, h.whileOpen(func(d *Disk) error {
		err := h.checkRoom(d, size)
		if err == nil {
			h.inode.grow(int(size))
		}
		return err
	}), nil)
}

func (h *handle) Sync() error {
	return h.mount.change("sync", h.name, h.whileOpen(func(d *Disk) error {
		if d.IgnoreSync == nil || !d.IgnoreSync(h.inode.name) {
			h.inode.sync()
		}
		return nil
	}), func(d *Disk) error {
		h.inode.loseUnsynced(d.random)
		return nil
	})
}
