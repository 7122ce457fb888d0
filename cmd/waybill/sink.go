package main

import (
	"bufio"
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

const outputBufferBytes = 256 << 10

// write leaves any error for w's Flush to report.
func write(w *bufio.Writer, parts ...[]byte) {
	for _, part := range parts {
		_, _ = w.Write(part)
	}
}

// bodyLines returns the format that prints each body as text, on a line.
func bodyLines() func(*bufio.Writer, local.Item) {
	show, end := stdoutFilter(), []byte("\n")
	return func(w *bufio.Writer, item local.Item) { write(w, show(render.Text(item.Message)), end) }
}

// sink writes messages out and returns how many, from the first on, are safely
// there. With fewer than all it also returns an error.
type sink func([]local.Item) (stored int, err error)

// streamSink writes messages one after another to out.
func streamSink(out *os.File, format func(*bufio.Writer, local.Item)) sink {
	signal.Ignore(syscall.SIGPIPE) // to settle what did get through
	text := bufio.NewWriterSize(nil, outputBufferBytes)
	return func(items []local.Item) (int, error) {
		to := tally{out: out}
		text.Reset(&to)
		ends := make([]int, len(items))
		for i, item := range items {
			format(text, item)
			ends[i] = to.offered + text.Buffered()
		}
		_ = text.Flush() // a tally keeps the error
		safe, err := to.secure()
		stored, _ := slices.BinarySearch(ends, safe+1)
		return stored, err
	}
}

// tally writes to a file up to the first failure. It goes on counting after
// that, so that no message can seem to end before it does.
type tally struct {
	out              *os.File
	offered, written int
	err              error
}

func (t *tally) Write(data []byte) (int, error) {
	if t.offered += len(data); t.err == nil {
		var n int
		n, t.err = t.out.Write(data)
		t.written += n
	}
	return len(data), nil
}

// secure returns how many bytes have reached a disk, a pipe's reader or any other device.
func (t *tally) secure() (int, error) {
	info, err := t.out.Stat()
	if err != nil {
		return 0, err
	}
	switch {
	case info.Mode().IsRegular():
		if err := t.out.Sync(); err != nil {
			return 0, err
		}
	case info.Mode()&fs.ModeNamedPipe != 0:
		if unread := awaitReader(t.out); unread > 0 {
			return max(0, t.written-unread), &fs.PathError{Op: "write", Path: t.out.Name(), Err: syscall.EPIPE}
		}
	}
	return t.written, t.err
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
