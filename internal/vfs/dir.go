package vfs

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
)

// Dir is a directory on the real disk.
type Dir string

// MakeDir creates the directory if it is new, for its owner alone, and makes
// its own name durable.
func MakeDir(path string) (Dir, error) {
	parent := filepath.Dir(path)
	if _, err := os.Stat(parent); errors.Is(err, fs.ErrNotExist) {
		if _, err := MakeDir(parent); err != nil {
			return "", err
		}
	}
	if err := os.MkdirAll(path, 0o700); err != nil {
		return "", err
	}
	return Dir(path), Dir(parent).SyncDir()
}

// Path implements FS.
func (d Dir) Path(name string) string { return filepath.Join(string(d), name) }

// Open implements FS.
func (d Dir) Open(name string) (File, error) { return d.open(name, 0) }

// Create implements FS.
func (d Dir) Create(name string) (File, error) { return d.open(name, os.O_CREATE|os.O_TRUNC) }

// Rename implements FS.
func (d Dir) Rename(from, to string) error {
	return d.inRoot(func(r *os.Root) error { return r.Rename(from, to) })
}

// Remove implements FS.
func (d Dir) Remove(name string) error { return os.Remove(d.Path(name)) }

// open goes through os.Root, whose files Windows lets us rename while they are open.
func (d Dir) open(name string, flags int) (File, error) {
	var file *os.File
	err := d.inRoot(func(r *os.Root) (err error) {
		file, err = r.OpenFile(name, os.O_RDWR|flags, 0o600)
		return err
	})
	if err != nil {
		return nil, err
	}
	return diskFile{file}, nil
}

func (d Dir) inRoot(do func(*os.Root) error) error {
	root, err := os.OpenRoot(string(d))
	if err != nil {
		return err
	}
	defer root.Close()
	return do(root)
}

// List implements FS.
func (d Dir) List() (map[string]int64, error) {
	entries, err := os.ReadDir(string(d))
	if err != nil {
		return nil, err
	}
	sizes := make(map[string]int64, len(entries))
	for _, entry := range entries {
		info, err := entry.Info()
		if errors.Is(err, fs.ErrNotExist) {
			continue
		}
		if err != nil {
			return nil, err
		}
		sizes[entry.Name()] = info.Size()
	}
	return sizes, nil
}

type diskFile struct{ *os.File }

func (f diskFile) Size() (int64, error) {
	info, err := f.Stat()
	if err != nil {
		return 0, err
	}
	return info.Size(), nil
}
