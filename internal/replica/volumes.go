package replica

import (
	"os"
	"path/filepath"

	"github.com/waybillmq/waybill/internal/vfs"
)

// Dir is the Volumes in a directory of the real disk.
type Dir string

// Open implements Volumes.
func (d Dir) Open(name string) (vfs.FS, error) { return vfs.MakeDir(filepath.Join(string(d), name)) }

// Remove implements Volumes.
func (d Dir) Remove(name string) error { return os.RemoveAll(filepath.Join(string(d), name)) }
