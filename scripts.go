package waybill

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/waybillmq/waybill/internal/admin/mqsc"
	"github.com/waybillmq/waybill/internal/home"
)

// MQSC runs a script as an administrator and returns the report that runmqsc
// would print. If a command fails, the rest still run and the error holds the
// report too.
func (s *Server) MQSC(script string) (report string, err error) {
	svc, leave, err := s.visit(func() {})
	if err != nil {
		return "", err
	}
	defer leave()
	var out strings.Builder
	code := mqsc.Run(strings.NewReader(script), &out, func(commands []string) ([]mqsc.Response, error) {
		return mqsc.Execute(svc.admin, commands), nil
	}, mqsc.Options{QMgr: s.dir.Name})
	if code != mqsc.ExitOK {
		return out.String(), errors.New("an MQSC command failed:\n" + out.String())
	}
	return out.String(), nil
}

// script is a start-up script.
type script struct {
	path string
	text []byte
}

// readScripts reads the queue manager's own scripts, then those at paths.
func readScripts(dir home.Dir, paths []string) (scripts []script, err error) {
	own, err := dir.StartupScripts()
	if err != nil {
		return nil, err
	}
	for _, path := range append(own, paths...) {
		files, err := scriptFiles(path)
		if err != nil {
			return nil, fmt.Errorf("read the MQSC to apply: %w", err)
		}
		for _, file := range files {
			text, err := os.ReadFile(file)
			if err != nil {
				return nil, fmt.Errorf("read the MQSC to apply: %w", err)
			}
			scripts = append(scripts, script{file, text})
		}
	}
	return scripts, nil
}

// scriptFiles returns path, or if it is a folder its *.mqsc files in order of name.
func scriptFiles(path string) (files []string, err error) {
	if info, err := os.Stat(path); err != nil || !info.IsDir() {
		return []string{path}, err
	}
	entries, err := os.ReadDir(path)
	for _, entry := range entries {
		// Editors and macOS leave hidden files with the same ending.
		if name := entry.Name(); strings.EqualFold(filepath.Ext(name), ".mqsc") && !strings.HasPrefix(name, ".") {
			files = append(files, filepath.Join(path, name))
		}
	}
	return files, err
}

func (s *service) applyScripts(scripts []script) error {
	for _, script := range scripts {
		if err := mqsc.Apply(s.admin, script.path, bytes.NewReader(script.text), s.core.Created(), s.log); err != nil {
			return err
		}
		s.log.Info("Applied a start-up script.", "script", script.path)
	}
	return nil
}
