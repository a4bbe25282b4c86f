package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"
)

// watchChildren samples the peak resident memory of a process's children, which
// for Terraform are its providers. The returned function ends that and gives the
// highest, in MB. It reads /proc, so it gives zero on any system but Linux.
func watchChildren(pid int) func() float64 {
	stop, peak := make(chan struct{}), make(chan float64)
	go func() {
		highest := 0.0
		for {
			select {
			case <-time.After(50 * time.Millisecond):
				highest = max(highest, peakOfChildren(pid))
			case <-stop:
				peak <- highest
				return
			}
		}
	}()
	return func() float64 {
		close(stop)
		return <-peak
	}
}

// peakOfChildren passes over errors: a process may end at any moment.
func peakOfChildren(pid int) (megabytes float64) {
	lists, _ := filepath.Glob(fmt.Sprintf("/proc/%d/task/*/children", pid))
	for _, list := range lists {
		children, _ := os.ReadFile(list)
		for child := range strings.FieldsSeq(string(children)) {
			status, _ := os.ReadFile("/proc/" + child + "/status")
			// Between fork and exec, a child still has its parent's name and memory.
			if _, line, ok := strings.Cut(string(status), "VmHWM:"); ok && strings.HasPrefix(string(status), "Name:\tterraform-") {
				var kibibytes float64
				_, _ = fmt.Sscan(line, &kibibytes)
				megabytes = max(megabytes, kibibytes*1024/1e6)
			}
		}
	}
	return megabytes
}
