package storage

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"sync"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/s3"
	"golang.org/x/sync/errgroup"

	"terraform-provider-dynamodb/internal/connect"
)

const (
	// ParallelCalls is how many calls to S3 one job has under way.
	ParallelCalls = 16
	// A download fails once this many attempts in a row have brought no byte.
	maxEmptyAttempts = 5
)

var errChanged = errors.New("the object has been replaced since it was listed; run again")

// downloads keeps every object that the process has read. They share one temporary file,
// because a file for each would pass the limit on open files.
type downloads struct {
	lock    sync.Mutex
	scratch *Scratch
	objects map[Entry]*download
}

// download is one version of an object. Its lock is held while it is fetched.
type download struct {
	sync.Mutex
	content io.ReaderAt // This is nil until the object is whole.
}

func (d *downloads) of(entry Entry) (*download, *Scratch, error) {
	d.lock.Lock()
	defer d.lock.Unlock()
	if d.scratch == nil {
		scratch, err := NewScratch()
		if err != nil {
			return nil, nil, err
		}
		d.scratch, d.objects = scratch, map[Entry]*download{}
	}
	if d.objects[entry] == nil {
		d.objects[entry] = &download{}
	}
	return d.objects[entry], d.scratch, nil
}

// Fetch downloads, in parallel, those of the entries that are in S3 and have not been downloaded yet.
func (s *Store) Fetch(ctx context.Context, entries []Entry) error {
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(ParallelCalls)
	for _, entry := range entries {
		if IsS3(entry.Path) {
			group.Go(func() error { return s.fetch(ctx, entry) })
		}
	}
	return group.Wait()
}

func (s *Store) fetch(ctx context.Context, entry Entry) error {
	object, scratch, err := s.downloads.of(entry)
	if err != nil {
		return err
	}
	object.Lock()
	defer object.Unlock()
	if object.content != nil {
		return nil
	}
	at, err := ParseS3(entry.Path)
	if err != nil {
		return err
	}
	api, err := s.clientFor(ctx, at.Bucket)
	if err != nil {
		return err
	}
	t := transfer{api: api, at: at, entry: entry, scratch: scratch, start: scratch.reserve(entry.Size)}
	if err := t.run(ctx); err != nil {
		return s3Error(entry.Path, "s3:GetObject, and kms:Decrypt if the object has a customer's key", err)
	}
	object.content = io.NewSectionReader(scratch, t.start, entry.Size)
	return nil
}

// transfer copies an object into the part of a temporary file that begins at start.
type transfer struct {
	api     *s3.Client
	at      Location
	entry   Entry
	scratch *Scratch

	start, received int64
	diskErr         error
}

// run resumes a download that is cut, for as long as it makes progress.
func (t *transfer) run(ctx context.Context) error {
	for emptyAttempts := 0; t.received < t.entry.Size; {
		body, err := t.requestRest(ctx)
		if err != nil {
			return err
		}
		copied, err := io.Copy(t, io.LimitReader(body, t.entry.Size-t.received))
		if err == nil {
			_, err = io.Copy(io.Discard, body) // The SDK compares the checksum at the end of the body.
		}
		_ = body.Close()
		if t.diskErr != nil || t.received == t.entry.Size {
			return err
		}
		emptyAttempts++
		if copied > 0 {
			emptyAttempts = 0
		}
		if emptyAttempts == maxEmptyAttempts {
			return fmt.Errorf("the download keeps being cut after %d of %d bytes: %w", t.received, t.entry.Size, cmp.Or(err, io.ErrUnexpectedEOF))
		}
		if err := connect.Sleep(ctx, connect.Backoff(emptyAttempts)); err != nil {
			return err
		}
	}
	return nil
}

// requestRest asks for the bytes that are still missing, of the version that was listed.
func (t *transfer) requestRest(ctx context.Context) (io.ReadCloser, error) {
	request := &s3.GetObjectInput{Bucket: &t.at.Bucket, Key: &t.at.Key, IfMatch: &t.entry.ETag}
	if t.received > 0 {
		request.Range = new(fmt.Sprintf("bytes=%d-", t.received))
	}
	reply, err := t.api.GetObject(ctx, request)
	switch {
	case connect.ErrorCode(err) == preconditionFailed:
		return nil, errChanged
	case err != nil:
		return nil, err
	case aws.ToInt64(reply.ContentLength) != t.entry.Size-t.received:
		_ = reply.Body.Close()
		return nil, fmt.Errorf("the server sends %d bytes where %d were asked for", aws.ToInt64(reply.ContentLength), t.entry.Size-t.received)
	}
	return reply.Body, nil
}

func (t *transfer) Write(chunk []byte) (n int, err error) {
	n, t.diskErr = t.scratch.writeAt(chunk, t.start+t.received)
	t.received += int64(n)
	return n, t.diskErr
}
