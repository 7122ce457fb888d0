// Package home lays out Waybill's files, and keeps each queue manager to one
// process and one owner.
//
//	HOME/default              name of the default queue manager, if one was chosen
//	HOME/qmgrs/QM1/store/     the journal
//	              store.N/    in its place, a member's copy of its leader's
//	              group/      a member's identity and vote
//	              errors/     AMQERR01.LOG and its older generations
//	              lock, pid   held and written by the running process
//	              mqsc-path   where its start-up scripts are, if crtmqm was told
//	              web.crt     with web.key, the HTTP port's own certificate
//	              local.sock  where local tools reach that process
package home

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
)

// ErrNotFound means that the queue manager asked for does not exist.
var ErrNotFound = errors.New("no such queue manager")

// Home is the directory that holds all of a user's queue managers.
type Home struct{ path string }

// At returns the home at path. An empty path means $WAYBILL_HOME, or else
// "waybill" in the user's data directory.
func At(path string) (Home, error) {
	if path = cmp.Or(path, os.Getenv("WAYBILL_HOME")); path == "" {
		data, err := userDataDir()
		if err != nil {
			return Home{}, fmt.Errorf("%w: set WAYBILL_HOME or pass --home", err)
		}
		path = filepath.Join(data, "waybill")
	}
	path, err := filepath.Abs(path)
	return Home{path}, err
}

func userDataDir() (string, error) {
	switch runtime.GOOS {
	case "windows":
		return os.UserCacheDir() // %LocalAppData%, which does not roam
	case "darwin":
		return os.UserConfigDir() // Application Support
	}
	if data := os.Getenv("XDG_DATA_HOME"); data != "" {
		return data, nil
	}
	user, err := os.UserHomeDir()
	return filepath.Join(user, ".local", "share"), err
}

// Path returns the home's absolute path.
func (h Home) Path() string { return h.path }

var (
	validName = regexp.MustCompile(`^[A-Za-z0-9._/%]{1,48}$`)
	// These are the substitutions that MQ operators know. They also keep a
	// name such as ".." inside the home.
	nameToFile = strings.NewReplacer(".", "!", "/", "&")
	fileToName = strings.NewReplacer("!", ".", "&", "/")
)

// Dir returns the directory for a queue manager, which need not exist.
func (h Home) Dir(name string) (Dir, error) {
	if !validName.MatchString(name) {
		return Dir{}, fmt.Errorf("%q cannot name a queue manager: use 1 to 48 letters, digits and . _ / %%", name)
	}
	return Dir{Name: name, Path: filepath.Join(h.path, "qmgrs", nameToFile.Replace(name)), home: h}, nil
}

// List returns the queue managers that exist, in order of name.
func (h Home) List() ([]Dir, error) {
	entries, err := os.ReadDir(filepath.Join(h.path, "qmgrs"))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	var dirs []Dir
	for _, entry := range entries {
		if d, err := h.Dir(fileToName.Replace(entry.Name())); err == nil && d.Exists() {
			dirs = append(dirs, d)
		}
	}
	return dirs, nil
}

// Find returns an existing queue manager. An empty name means the default one,
// or else the only one.
func (h Home) Find(name string) (Dir, error) {
	dirs, err := h.List()
	if err != nil {
		return Dir{}, err
	}
	name = cmp.Or(name, h.Default())
	var names []string
	for _, d := range dirs {
		if d.Name == name || name == "" && len(dirs) == 1 {
			return d, nil
		}
		names = append(names, d.Name)
	}
	switch {
	case len(dirs) == 0:
		return Dir{}, fmt.Errorf(`%w: %s holds none; start one with "waybill serve", or pass the right --home`, ErrNotFound, h.path)
	case name == "":
		return Dir{}, fmt.Errorf("name the queue manager: there are %s", strings.Join(names, ", "))
	}
	return Dir{}, fmt.Errorf("%w as %q: %s holds %s", ErrNotFound, name, h.path, strings.Join(names, ", "))
}

// Default returns the name of the default queue manager, or "" if there is none.
func (h Home) Default() string {
	name, _ := os.ReadFile(h.defaultFile()) // missing unless one was chosen
	return strings.TrimSpace(string(name))
}

// SetDefault chooses the queue manager that tools use when given no name.
func (h Home) SetDefault(d Dir) error {
	return os.WriteFile(h.defaultFile(), []byte(d.Name+"\n"), 0o600)
}

func (h Home) defaultFile() string { return filepath.Join(h.path, "default") }
