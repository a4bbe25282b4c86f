package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"
)

// peaks are the most resident memory that one process of each kind has had, in MB.
type peaks struct{ terraform, provider float64 }

// watch samples a Terraform process and its providers until ended is closed.
// It reads /proc, so it finds nothing on any system but Linux.
func (p *peaks) watch(pid int, ended <-chan struct{}) {
	for {
		select {
		case <-time.After(50 * time.Millisecond):
			p.sample(pid)
		case <-ended:
			return
		}
	}
}

// sample passes over errors: a process may end at any moment.
func (p *peaks) sample(pid int) {
	p.terraform = max(p.terraform, peakOf(fmt.Sprint(pid), "terraform\n"))
	lists, _ := filepath.Glob(fmt.Sprintf("/proc/%d/task/*/children", pid))
	for _, list := range lists {
		children, _ := os.ReadFile(list)
		for child := range strings.FieldsSeq(string(children)) {
			p.provider = max(p.provider, peakOf(child, "terraform-"))
		}
	}
}

// peakOf is zero for a process of another name. Between fork and exec, a child still has its parent's name and memory.
func peakOf(pid, namePrefix string) (megabytes float64) {
	status, _ := os.ReadFile("/proc/" + pid + "/status")
	var kibibytes float64
	if _, line, ok := strings.Cut(string(status), "VmHWM:"); ok && strings.HasPrefix(string(status), "Name:\t"+namePrefix) {
		_, _ = fmt.Sscan(line, &kibibytes)
	}
	return kibibytes * 1024 / 1e6
}
