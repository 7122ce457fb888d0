package simdisk

import (
	"math/rand/v2"
	"slices"
)

const sectorSize = 512

// inode is a file's content as a process reads it, and the way back to what is synced.
type inode struct {
	name       string
	data       []byte
	syncedSize int
	undo       []overwritten // oldest first
}

// overwritten is what a sector held before an unsynced write.
type overwritten struct {
	offset int
	old    [sectorSize]byte
}

func (f *inode) grow(size int) {
	if size > len(f.data) {
		f.data = append(f.data, make([]byte, size-len(f.data))...)
	}
}

func (f *inode) write(p []byte, offset int) {
	f.grow(offset + len(p))
	for at := offset - offset%sectorSize; at < offset+len(p); at += sectorSize {
		sector := overwritten{offset: at}
		copy(sector.old[:], f.data[at:])
		f.undo = append(f.undo, sector)
	}
	copy(f.data[offset:], p)
}

func (f *inode) sync() { f.undo, f.syncedSize = f.undo[:0], len(f.data) }

// loseUnsynced leaves each written sector as any one of its writes left it, or
// as it was before them, or now and then as noise.
func (f *inode) loseUnsynced(random *rand.Rand) {
	if len(f.undo) == 0 && len(f.data) == f.syncedSize {
		return
	}
	lose, tear := random.Float64(), random.Float64()/8
	for i := range slices.Backward(f.undo) {
		sector := &f.undo[i]
		data := f.data[sector.offset:min(sector.offset+sectorSize, len(f.data))]
		switch dice := random.Float64(); {
		case dice < tear:
			for i := range data {
				data[i] = byte(random.Uint32())
			}
		case dice < lose:
			copy(data, sector.old[:])
		}
	}
	if len(f.data) > f.syncedSize && random.Float64() < lose {
		f.data = f.data[:f.syncedSize+random.IntN(len(f.data)-f.syncedSize)]
	}
	f.sync()
}
