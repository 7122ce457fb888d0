package replica

import (
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/waybillmq/waybill/internal/vfs"
)

// Dir is the Volumes in a directory of the real disk.
type Dir string

// Open implements Volumes.
func (d Dir) Open(name string) (vfs.FS, error) { return vfs.MakeDir(filepath.Join(string(d), name)) }

// Remove implements Volumes.
func (d Dir) Remove(name string) error { return os.RemoveAll(filepath.Join(string(d), name)) }

// IsVolume reports whether a directory of that name is one of a node's volumes.
func IsVolume(name string) bool {
	generation, err := strconv.Atoi(strings.TrimPrefix(name, SingleVolume+"."))
	return name == GroupVolume || name == SingleVolume || err == nil && name == volume(generation)
}
