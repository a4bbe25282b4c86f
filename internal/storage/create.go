package storage

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/aws/aws-sdk-go-v2/feature/s3/transfermanager"
	"github.com/aws/aws-sdk-go-v2/service/s3"

	"terraform-provider-dynamodb/internal/connect"
)

// abortTimeout is the time that a failed or cancelled upload has for removing its parts.
const abortTimeout = 10 * time.Second

// Create makes a file, local or in S3, of what write writes. The file appears only once it is
// whole. Without overwrite, one that exists is refused before write is called, and one that
// appears meanwhile is kept. A local file can be read only by its owner.
func (s *Store) Create(ctx context.Context, path string, overwrite bool, write func(io.Writer) error) error {
	if IsS3(path) {
		return s.createObject(ctx, path, overwrite, write)
	}
	return createLocal(path, overwrite, write)
}

func existsError(path string) error {
	return fmt.Errorf("%s already exists: set `overwrite = true` to replace it, or choose another `path`", path)
}

// createLocal writes a hidden file beside the path, and gives it that name once it is whole.
func createLocal(path string, overwrite bool, write func(io.Writer) error) error {
	if err := checkLocalTarget(path, overwrite); err != nil {
		return err
	}
	folder := filepath.Dir(path)
	if err := os.MkdirAll(folder, 0o750); err != nil {
		return fmt.Errorf("cannot make the folder of `path`: %w", err)
	}
	partial, err := os.CreateTemp(folder, ".export-*.partial")
	if err != nil {
		return fmt.Errorf("cannot write in the folder of `path`: %w", err)
	}
	defer func() { _ = os.Remove(partial.Name()) }()
	if err := errors.Join(write(partial), partial.Sync(), partial.Close()); err != nil {
		return err
	}
	// A link, unlike a rename, cannot replace a file that has appeared meanwhile.
	// Not every file system has links, so a failure falls back on a check and a rename.
	if !overwrite {
		if err := os.Link(partial.Name(), path); err == nil {
			return nil
		}
	}
	if err := checkLocalTarget(path, overwrite); err != nil {
		return err
	}
	return os.Rename(partial.Name(), path)
}

func checkLocalTarget(path string, overwrite bool) error {
	existing, err := os.Lstat(path)
	_, name := filepath.Split(path)
	switch {
	case errors.Is(err, fs.ErrNotExist) && name != "":
		return nil
	case err != nil && !errors.Is(err, fs.ErrNotExist):
		return fmt.Errorf("cannot use `path`: %w", err)
	case err != nil || !existing.Mode().IsRegular():
		return fmt.Errorf("%s is a folder, a link or a device: `path` must name a file", path)
	case !overwrite:
		return existsError(path)
	}
	return nil
}

// createObject uploads from a temporary file, whose known size lets the parts suit an object of any size.
func (s *Store) createObject(ctx context.Context, url string, overwrite bool, write func(io.Writer) error) error {
	at, err := ParseS3(url)
	if err != nil {
		return err
	}
	if at.isFolder() {
		return fmt.Errorf("%s is a folder: `path` must name an object", url)
	}
	api, err := s.clientFor(ctx, at.Bucket)
	if err != nil {
		return err
	}
	upload := &transfermanager.UploadObjectInput{Bucket: &at.Bucket, Key: &at.Key}
	if !overwrite {
		// The condition decides. The look only saves the work, so its failure does not matter.
		upload.IfNoneMatch = new("*")
		if _, err := api.HeadObject(ctx, &s3.HeadObjectInput{Bucket: &at.Bucket, Key: &at.Key}); err == nil {
			return existsError(url)
		}
	}
	scratch, err := NewScratch()
	if err != nil {
		return err
	}
	defer scratch.Close()
	if err := write(scratch); err != nil {
		return err
	}
	upload.Body = scratch.Reader()
	_, err = transfermanager.New(api, func(options *transfermanager.Options) {
		options.FailTimeout = abortTimeout
		options.RequestChecksumCalculation = api.Options().RequestChecksumCalculation
	}).UploadObject(ctx, upload)
	if connect.ErrorCode(err) == preconditionFailed {
		return existsError(url)
	}
	return s3Error(url, "s3:PutObject", err)
}
