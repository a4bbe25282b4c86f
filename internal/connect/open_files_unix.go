//go:build !windows

package connect

import "syscall"

// maxConnections leaves half of the files that the process may open to its inputs and its other clients.
func maxConnections() int {
	var limit syscall.Rlimit
	if syscall.Getrlimit(syscall.RLIMIT_NOFILE, &limit) != nil {
		return mostConnections
	}
	return int(min(limit.Cur/2, mostConnections))
}
