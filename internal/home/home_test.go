package home_test

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/waybillmq/waybill/internal/home"
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func newHome(t *testing.T) home.Home {
	h, err := home.At(t.TempDir())
	check(t, err)
	return h
}

func create(t *testing.T, h home.Home, name string) home.Dir {
	d, err := h.Dir(name)
	check(t, err)
	check(t, os.MkdirAll(filepath.Join(d.Path, "store"), 0o755))
	return d
}

func TestFind(t *testing.T) {
	h := newHome(t)
	want := func(name, result string) {
		t.Helper()
		d, err := h.Find(name)
		if got := fmt.Sprint(d.Name, " ", err); !strings.Contains(got, result) {
			t.Errorf("Find(%q) = %s, want %s", name, got, result)
		}
	}
	want("", "waybill serve")
	create(t, h, "A.B")
	want("", "A.B <nil>")
	want("a.b", "holds A.B")
	second := create(t, h, "C")
	want("", "there are A.B, C")
	check(t, h.SetDefault(second))
	want("", "C <nil>")
	check(t, second.Delete())
	want("", "A.B <nil>")
}

func TestNamesStayInsideTheHome(t *testing.T) {
	h := newHome(t)
	if d := create(t, h, "../.."); filepath.Dir(d.Path) != filepath.Join(h.Path(), "qmgrs") {
		t.Errorf("path %s", d.Path)
	}
	for _, name := range []string{"", "a b", `a\b`, "QM1\n", strings.Repeat("Q", 49)} {
		if _, err := h.Dir(name); err == nil {
			t.Errorf("%q was accepted", name)
		}
	}
}

func TestOneOwnerAndOneHolder(t *testing.T) {
	d := create(t, newHome(t), "QM1")
	wantStatus := func(want home.Status) {
		t.Helper()
		if got, err := d.Status(); got != want || err != nil {
			t.Errorf("status %v, %v; want %v", got, err, want)
		}
	}
	lock, err := d.Lock()
	check(t, err)
	wantStatus(home.Running)
	if info, _ := os.Stat(d.Path); runtime.GOOS != "windows" && info.Mode().Perm() != 0o700 {
		t.Errorf("mode %v", info.Mode())
	}
	if err := d.Delete(); !errors.Is(err, home.ErrRunning) || !strings.Contains(err.Error(), fmt.Sprint(os.Getpid())) {
		t.Errorf("delete while held: %v", err)
	}
	check(t, lock.Release())
	wantStatus(home.EndedNormally)
}
