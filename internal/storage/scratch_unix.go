//go:build !windows

package storage

import (
	"errors"
	"os"
)

// createTransient unlinks a new file at once, so that it lasts only while it is open.
func createTransient(path string) (*os.File, error) {
	file, err := os.OpenFile(path, os.O_RDWR|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return nil, err
	}
	if err := os.Remove(path); err != nil {
		return nil, errors.Join(err, file.Close())
	}
	return file, nil
}
