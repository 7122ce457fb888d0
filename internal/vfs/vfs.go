// Package vfs puts one flat directory behind a small interface, so that tests
// can fail any call and drop writes that were never synced.
package vfs

import "io"

// FS is a directory of files. Changes to its names last only after SyncDir.
type FS interface {
	// Open opens an existing file for reading and writing.
	Open(name string) (File, error)
	// Create makes an empty file, replacing any of that name.
	Create(name string) (File, error)
	Rename(from, to string) error
	Remove(name string) error
	// List returns the size of every file, by name.
	List() (map[string]int64, error)
	SyncDir() error
	// Free returns the bytes that can still be written to the disk.
	Free() (int64, error)
	// Path names a file for a person to find.
	Path(name string) string
}

// File is an open file. Changes to its content and size last only after Sync.
type File interface {
	io.ReaderAt
	io.WriterAt
	io.Closer
	// Allocate grows the file to size bytes and claims the disk space for them.
	Allocate(size int64) error
	Size() (int64, error)
	Sync() error
}

// ReadFile returns the whole content of a file.
func ReadFile(fs FS, name string) ([]byte, error) {
	file, err := fs.Open(name)
	if err != nil {
		return nil, err
	}
	defer file.Close()

	size, err := file.Size()
	if err != nil {
		return nil, err
	}
	data := make([]byte, size)
	_, err = io.ReadFull(io.NewSectionReader(file, 0, size), data)
	return data, err
}

// TempSuffix ends the name of a file that Replace has not finished.
const TempSuffix = ".tmp"

// WriteFile is Replace with the content at hand.
func WriteFile(fs FS, name string, data []byte) error {
	return Replace(fs, name, func(file File) error {
		_, err := file.WriteAt(data, 0)
		return err
	})
}

// Replace writes a file durably. After a crash it has the old content or the new.
func Replace(fs FS, name string, fill func(File) error) error {
	file, err := fs.Create(name + TempSuffix)
	if err != nil {
		return err
	}
	defer file.Close()

	if err := fill(file); err != nil {
		return err
	}
	if err := file.Sync(); err != nil {
		return err
	}
	if err := fs.Rename(name+TempSuffix, name); err != nil {
		return err
	}
	return fs.SyncDir()
}
