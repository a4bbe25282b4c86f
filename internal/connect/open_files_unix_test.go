//go:build !windows

package connect

import (
	"syscall"
	"testing"
)

func TestConnectionsLeaveFilesForTheInput(t *testing.T) {
	setLimit := func(limit syscall.Rlimit) {
		if err := syscall.Setrlimit(syscall.RLIMIT_NOFILE, &limit); err != nil {
			t.Fatal(err)
		}
	}
	var usual syscall.Rlimit
	if err := syscall.Getrlimit(syscall.RLIMIT_NOFILE, &usual); err != nil {
		t.Fatal(err)
	}
	defer setLimit(usual)
	setLimit(syscall.Rlimit{Cur: 1000, Max: usual.Max})
	if got := newHTTPClient().GetTransport().MaxConnsPerHost; got != 500 {
		t.Errorf("a process that may open 1,000 files makes up to %d connections", got)
	}
}
