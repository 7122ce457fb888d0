// Package rescue checks, copies and brings back the store of a queue manager.
//
// Nothing here destroys data: a store that is replaced stays beside the new one.
package rescue

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"os"
	"path/filepath"
	"time"

	"github.com/waybillmq/waybill/internal/home"
	"github.com/waybillmq/waybill/internal/qmgr"
	"github.com/waybillmq/waybill/internal/replica"
	"github.com/waybillmq/waybill/internal/store"
	"github.com/waybillmq/waybill/internal/vfs"
)

// Verify reads the whole store of a stopped queue manager, and changes nothing.
func Verify(dir home.Dir) (report Report, err error) {
	err = whileLocked(dir, func(current string) error {
		report, err = VerifyCopy(current)
		return err
	})
	return report, err
}

// VerifyCopy is Verify for a backup.
func VerifyCopy(path string) (Report, error) {
	audit, err := store.Verify(vfs.Dir(path), replica.Unwrap)
	return newReport(audit), err
}

// whileLocked keeps the queue manager from starting, and gives do the path of its store.
func whileLocked(dir home.Dir, do func(current string) error) error {
	// Taking the lock records a clean end, which is true of whatever do leaves.
	lock, err := dir.Lock()
	if err != nil {
		return err
	}
	current, _, err := dir.Store()
	if err == nil {
		err = do(current)
	}
	return errors.Join(err, lock.Release())
}

// Backup copies a running queue manager's store to a new directory, and checks
// the copy. progress hears of the bytes done.
func Backup(ctx context.Context, core *qmgr.Manager, path string, progress func(done int64)) (Report, error) {
	image, err := core.Image()
	if err != nil {
		return Report{}, err
	}
	defer image.Close()
	return writeBackup(path, func(to vfs.Dir) error {
		return image.CopyTo(to, func(done, _ int64) error {
			progress(done)
			return ctx.Err()
		})
	})
}

// BackupStopped is Backup for a queue manager that is not running.
func BackupStopped(dir home.Dir, path string) (report Report, err error) {
	err = whileLocked(dir, func(current string) error {
		report, err = writeBackup(path, func(to vfs.Dir) error {
			audit, err := store.Salvage(vfs.Dir(current), to, replica.Unwrap)
			if err == nil && !newReport(audit).Whole() {
				err = fmt.Errorf("the store is damaged: 'waybill verify %s' says how", dir.Name)
			}
			return err
		})
		return err
	})
	return report, err
}

// writeBackup leaves either a whole backup at path, or nothing.
func writeBackup(path string, fill func(vfs.Dir) error) (report Report, err error) {
	if _, err := os.Lstat(path); !errors.Is(err, fs.ErrNotExist) {
		return report, errors.Join(err, fmt.Errorf("%s exists, and a backup needs a new directory", path))
	}
	if _, err := vfs.MakeDir(filepath.Dir(path)); err != nil {
		return report, err
	}
	partial, err := os.MkdirTemp(filepath.Dir(path), filepath.Base(path)+".partial-")
	if err != nil {
		return report, err
	}
	defer os.RemoveAll(partial)
	if err := fill(vfs.Dir(partial)); err != nil {
		return report, err
	}
	if report, err = VerifyCopy(partial); err != nil {
		return report, err
	}
	return report, rename(partial, path)
}

func rename(from, to string) error {
	if err := os.Rename(from, to); err != nil {
		return err
	}
	return vfs.Dir(filepath.Dir(to)).SyncDir()
}

// Salvage gives a stopped queue manager a new store with all that is whole in
// its old one. A member of a group becomes a single queue manager.
func Salvage(dir home.Dir) (report Report, err error) {
	err = whileLocked(dir, func(current string) error {
		report, err = rebuild(dir, current, func(Report) error { return nil })
		return err
	})
	return report, err
}

// Restore makes a backup the store of the queue manager that it was taken from,
// which must be stopped. Without replace, that must not exist.
func Restore(h home.Home, path string, replace bool) (report Report, err error) {
	if report, err = VerifyCopy(path); err != nil {
		return report, err
	}
	checkWhole := func(report Report) error {
		if !report.Whole() {
			return fmt.Errorf("the backup is damaged; to use what is whole in it, copy it to the directory qmgrs/%s/%s and run 'waybill salvage'",
				report.QMgr, replica.SingleVolume)
		}
		return nil
	}
	if err := checkWhole(report); err != nil {
		return report, err
	}
	dir, err := h.Dir(report.QMgr)
	if err != nil {
		return report, err
	}
	if dir.Exists() && !replace {
		return report, fmt.Errorf("queue manager %s exists; --replace sets its store aside and restores over it", dir.Name)
	}
	err = whileLocked(dir, func(string) error {
		report, err = rebuild(dir, path, checkWhole)
		return err
	})
	return report, err
}

// rebuild writes a new store from source and, if accept lets it, puts that in the place of the queue manager's.
func rebuild(dir home.Dir, source string, accept func(Report) error) (Report, error) {
	fresh := filepath.Join(dir.Path, "rebuilt")
	if err := os.RemoveAll(fresh); err != nil {
		return Report{}, err
	}
	files, err := vfs.MakeDir(fresh)
	if err != nil {
		return Report{}, err
	}
	defer os.RemoveAll(fresh)

	audit, err := store.Salvage(vfs.Dir(source), files, replica.Unwrap)
	report := newReport(audit)
	if err = errors.Join(err, accept(report)); err != nil {
		return report, err
	}
	core, err := qmgr.Open(qmgr.Config{Name: dir.Name, FS: files, Logger: slog.New(slog.DiscardHandler)})
	if err != nil {
		return report, err
	}
	report.DefinitionsLost = core.Created()
	report.StrayQueue, err = core.Reincarnate(audit.StrayQueue)
	if err = errors.Join(err, core.Close()); err != nil {
		return report, err
	}
	if report.SetAside, err = setAside(dir); err != nil {
		return report, err
	}
	return report, rename(fresh, filepath.Join(dir.Path, replica.SingleVolume))
}

// setAside moves a queue manager's stores, and its place in any group, to a new
// directory. It returns that, or nothing if there were none.
func setAside(dir home.Dir) (string, error) {
	entries, err := os.ReadDir(dir.Path)
	if err != nil {
		return "", err
	}
	var aside string
	for _, entry := range entries {
		if !replica.IsVolume(entry.Name()) {
			continue
		}
		if aside == "" {
			if aside, err = os.MkdirTemp(dir.Path, time.Now().Format("replaced-20060102-150405-")); err != nil {
				return "", err
			}
		}
		if err := rename(filepath.Join(dir.Path, entry.Name()), filepath.Join(aside, entry.Name())); err != nil {
			return aside, err
		}
	}
	return aside, nil
}
