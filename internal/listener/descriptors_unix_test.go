//go:build unix

package listener_test

import (
	"syscall"
	"testing"

	"github.com/waybillmq/waybill/internal/listener"
)

func TestGroupsTogetherLeaveDescriptorsForTheStore(t *testing.T) {
	setLimit := func(limit syscall.Rlimit) {
		if err := syscall.Setrlimit(syscall.RLIMIT_NOFILE, &limit); err != nil {
			t.Fatal(err)
		}
	}
	var usual syscall.Rlimit
	if err := syscall.Getrlimit(syscall.RLIMIT_NOFILE, &usual); err != nil {
		t.Fatal(err)
	}
	setLimit(syscall.Rlimit{Cur: 64, Max: usual.Max})
	first, second := start(t, listener.Config{}), start(t, listener.Config{})
	tools := start(t, listener.Config{Privileged: true})
	setLimit(usual) // the clients' ends need descriptors too

	for i := range 16 {
		if !echoes(first.dial(), "a") || !echoes(second.dial(), "a") {
			t.Fatalf("pair %d was refused", i+1)
		}
	}
	if echoes(second.dial(), "a") {
		t.Error("33 connections were let into 64 descriptors")
	}
	if !echoes(tools.dial(), "a") {
		t.Error("clients shut the local tools out")
	}
	second.wantLogged("limit=32")
	second.wantLogged("ulimit -Hn")
}
