package home

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/gofrs/flock"

	"github.com/waybillmq/waybill/internal/replica"
	"github.com/waybillmq/waybill/internal/vfs"
)

// ErrRunning means that another process holds the queue manager.
var ErrRunning = errors.New("already running")

// lockPatience rides out a Status probe, or a killed holder that is still exiting.
const lockPatience = 500 * time.Millisecond

// Dir is one queue manager's directory.
type Dir struct {
	Name string
	Path string
	home Home
}

// Home returns the home that the directory is in.
func (d Dir) Home() Home { return d.home }

// Store returns the directory of the current journal, and the name of the node
// if that is a member of a replicated group.
func (d Dir) Store() (path, node string, err error) {
	volume, node, err := replica.StoreVolume(vfs.Dir(filepath.Join(d.Path, replica.GroupVolume)))
	return filepath.Join(d.Path, volume), node, err
}

// SingleStore opens the journal's directory for use without a group, creating it if
// need be. It refuses a member's, whose changes the other members would never see.
func (d Dir) SingleStore() (vfs.FS, error) {
	path, node, err := d.Store()
	if err != nil {
		return nil, err
	}
	if node != "" {
		return nil, fmt.Errorf(`this copy of queue manager %s is node %s of a replicated group, and cannot run alone: start it with "waybill serve %[1]s --node %[2]s --peers ...". `+
			`If most of the group is lost for good, "waybill salvage %[1]s" makes a single queue manager of it`, d.Name, node)
	}
	return vfs.MakeDir(path)
}

// Errors returns the directory of the error log.
func (d Dir) Errors() string { return filepath.Join(d.Path, "errors") }

// Socket returns the path at which local tools reach the running queue manager.
func (d Dir) Socket() string { return filepath.Join(d.Path, "local.sock") }

func (d Dir) lockFile() string { return filepath.Join(d.Path, "lock") }
func (d Dir) pidFile() string  { return filepath.Join(d.Path, "pid") }

func (d Dir) scriptsFile() string { return filepath.Join(d.Path, "mqsc-path") }

// SetStartupScripts names an MQSC file or folder to apply on every start.
func (d Dir) SetStartupScripts(path string) error {
	return os.WriteFile(d.scriptsFile(), []byte(path), 0o600)
}

// StartupScripts returns the path given to SetStartupScripts, if there was one.
func (d Dir) StartupScripts() ([]string, error) {
	path, err := os.ReadFile(d.scriptsFile())
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	return []string{strings.TrimSpace(string(path))}, err
}

// Exists reports whether the queue manager has been created. One that this
// user may not look into counts, so that using it reports the real cause.
func (d Dir) Exists() bool { return d.has(replica.SingleVolume) || d.has(replica.GroupVolume) }

func (d Dir) has(name string) bool {
	_, err := os.Stat(filepath.Join(d.Path, name))
	return err == nil || errors.Is(err, fs.ErrPermission)
}

// Lock is a process's hold on a queue manager.
type Lock struct {
	dir  Dir
	file *flock.Flock
}

// Lock creates the directory if need be, closes it to other users and takes it
// for this process. The system releases the lock if the process dies.
func (d Dir) Lock() (*Lock, error) {
	if _, err := vfs.MakeDir(d.Path); err != nil {
		return nil, fmt.Errorf("%w: choose a writable directory with --home or WAYBILL_HOME", err)
	}
	if err := os.Chmod(d.Path, 0o700); err != nil {
		return nil, fmt.Errorf("%w: run as the user who owns that directory", err)
	}
	ctx, cancel := context.WithTimeout(context.Background(), lockPatience)
	defer cancel()
	file := flock.New(d.lockFile())
	if _, err := file.TryLockContext(ctx, 10*time.Millisecond); errors.Is(err, context.DeadlineExceeded) {
		pid, _ := os.ReadFile(d.pidFile())
		return nil, fmt.Errorf(`queue manager %s is %w as process %s: stop it with "waybill endmqm %[1]s", or use another name or --home`, d.Name, ErrRunning, pid)
	} else if err != nil {
		return nil, fmt.Errorf("lock %s: %w", d.Path, err)
	}
	// The number only serves messages, and a full disk must not prevent a start.
	_ = os.WriteFile(d.pidFile(), []byte(strconv.Itoa(os.Getpid())), 0o600)
	return &Lock{dir: d, file: file}, nil
}

// Release records a clean end and gives the queue manager up.
func (l *Lock) Release() error {
	return errors.Join(os.RemoveAll(l.dir.pidFile()), l.file.Unlock())
}

// Status is what can be told about a queue manager from outside.
type Status int

// The statuses.
const (
	EndedNormally Status = iota
	EndedUnexpectedly
	Running
)

// Status tells whether a process holds the queue manager, or how the last one ended.
func (d Dir) Status() (Status, error) {
	probe := flock.New(d.lockFile(), flock.SetFlag(os.O_RDONLY))
	defer probe.Close()
	switch free, err := probe.TryRLock(); {
	case errors.Is(err, fs.ErrNotExist):
		return EndedNormally, nil
	case err != nil:
		return 0, err
	case !free:
		return Running, nil
	}
	if _, err := os.Stat(d.pidFile()); err == nil {
		return EndedUnexpectedly, nil
	}
	return EndedNormally, nil
}

// Delete removes a stopped queue manager with all its messages.
func (d Dir) Delete() error {
	lock, err := d.Lock()
	if err != nil {
		return err
	}
	if err := errors.Join(d.discardStores(), lock.Release()); err != nil {
		return err
	}
	if d.home.Default() == d.Name {
		err = os.Remove(d.home.defaultFile())
	}
	return errors.Join(err, os.RemoveAll(d.Path))
}

// discardStores renames every store, and last a member's identity. An interruption
// then leaves no half of a store, and none of a member's that could run alone.
func (d Dir) discardStores() error {
	entries, err := os.ReadDir(d.Path)
	if err != nil {
		return err
	}
	doomed, err := os.MkdirTemp(d.Path, "deleted")
	for _, entry := range slices.Backward(entries) { // "store" sorts after "group"
		if name := entry.Name(); err == nil && replica.IsVolume(name) {
			err = os.Rename(filepath.Join(d.Path, name), filepath.Join(doomed, name))
		}
	}
	return err
}
