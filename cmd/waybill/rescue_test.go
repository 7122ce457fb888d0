package main

import (
	"bytes"
	"os"
	"path/filepath"

	"github.com/rogpeppe/go-internal/testscript"
)

// flip changes a bit of the text given second, wherever it is in the files of a directory.
func flip(ts *testscript.TestScript, _ bool, args []string) {
	paths, err := filepath.Glob(filepath.Join(ts.MkAbs(args[0]), "*"))
	ts.Check(err)
	flipped := false
	for _, path := range paths {
		data, err := os.ReadFile(path)
		ts.Check(err)
		if at := bytes.Index(data, []byte(args[1])); at >= 0 {
			data[at] ^= 1
			ts.Check(os.WriteFile(path, data, 0o600))
			flipped = true
		}
	}
	if !flipped {
		ts.Fatalf("no file holds %q", args[1])
	}
}
