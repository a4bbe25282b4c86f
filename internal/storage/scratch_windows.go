package storage

import "os"

// deleteOnClose is FILE_FLAG_DELETE_ON_CLOSE, which os.OpenFile passes on.
const deleteOnClose = 0x04000000

// createTransient makes a file that lasts only while it is open. Windows cannot unlink an open file.
func createTransient(path string) (*os.File, error) {
	return os.OpenFile(path, os.O_RDWR|os.O_CREATE|os.O_EXCL|deleteOnClose, 0o600)
}
