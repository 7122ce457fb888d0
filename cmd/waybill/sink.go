package main

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/signal"
	"path/filepath"
	"slices"
	"syscall"

	"github.com/waybillmq/waybill/internal/local"
	"github.com/waybillmq/waybill/internal/render"
	"github.com/waybillmq/waybill/internal/vfs"
)

// sink writes messages out and returns how many, from the first on, are safely
// there. With fewer than all it also returns an error.
type sink func([]local.Item) (stored int, err error)

// streamSink writes messages one after another to out.
func streamSink(out *os.File, format func(*bytes.Buffer, local.Item)) sink {
	signal.Ignore(syscall.SIGPIPE) // to settle what did get through
	var text bytes.Buffer
	return func(items []local.Item) (int, error) {
		text.Reset()
		ends := make([]int, len(items))
		for i, item := range items {
			format(&text, item)
			ends[i] = text.Len()
		}
		safe, err := writeSafely(out, text.Bytes())
		stored, _ := slices.BinarySearch(ends, safe+1)
		return stored, err
	}
}

// writeSafely returns how much of data has reached a disk, a pipe's reader or
// any other device.
func writeSafely(out *os.File, data []byte) (int, error) {
	info, err := out.Stat()
	if err != nil {
		return 0, err
	}
	n, err := out.Write(data)
	switch {
	case info.Mode().IsRegular():
		if err := out.Sync(); err != nil {
			return 0, err
		}
	case info.Mode()&fs.ModeNamedPipe != 0:
		if unread := awaitReader(out); unread > 0 {
			return max(0, n-unread), &fs.PathError{Op: "write", Path: out.Name(), Err: syscall.EPIPE}
		}
	}
	return n, err
}

// fileSink writes one message's body to a new file.
func fileSink(path string) sink {
	return func(items []local.Item) (int, error) {
		if err := writeBody(path, items[0]); err != nil {
			return 0, err
		}
		if err := vfs.Dir(filepath.Dir(path)).SyncDir(); err != nil {
			return 0, err
		}
		return 1, nil
	}
}

// dirSink writes each body to the next free one of the names 00000001, 00000002...
func dirSink(dir string) sink {
	number := 0
	return func(items []local.Item) (stored int, err error) {
		if _, err = os.Stat(dir); errors.Is(err, fs.ErrNotExist) {
			_, err = vfs.MakeDir(dir) // its own name must last too
		}
		for stored < len(items) && err == nil {
			number++
			if err = writeBody(filepath.Join(dir, fmt.Sprintf("%08d", number)), items[stored]); err == nil {
				stored++
			} else if errors.Is(err, fs.ErrExist) {
				err = nil
			}
		}
		if stored > 0 {
			if err := vfs.Dir(dir).SyncDir(); err != nil {
				return 0, err
			}
		}
		return stored, err
	}
}

func writeBody(path string, item local.Item) error {
	return createFile(path, func(file *os.File) error {
		_, err := file.Write(render.Body(item.Message))
		return err
	})
}

// createFile makes a private file and syncs it, or removes it again if that
// fails. It never replaces one, which may be a message's only copy.
func createFile(path string, write func(*os.File) error) error {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	if err = write(file); err == nil {
		err = file.Sync()
	}
	if err = errors.Join(err, file.Close()); err != nil {
		return errors.Join(err, os.Remove(path))
	}
	return nil
}
