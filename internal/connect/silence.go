package connect

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
)

const (
	maxSilence = 15 * time.Second

	// Buffers on the way take a request at once, and then pass it on unseen. The wait for a
	// reply allows for up to this much of it, at this many bytes a second.
	bufferedBytes = 512 << 10
	slowestLine   = 8 << 10
)

var errSilence = fmt.Errorf("the connection went silent: %w", os.ErrDeadlineExceeded)

// TimeOutOnSilence returns a client that gives up on a call only when no byte has moved for
// a while, however long the call takes. The SDK's read timeout would not do: it takes no
// notice of an upload, and also runs while a connection is idle.
func TimeOutOnSilence(client aws.HTTPClient) aws.HTTPClient { return silenceClient{client} }

type silenceClient struct {
	next aws.HTTPClient
}

func (c silenceClient) Do(request *http.Request) (*http.Response, error) {
	ctx, cancel := context.WithCancelCause(request.Context())
	patience := maxSilence + time.Duration(min(request.ContentLength, bufferedBytes))*time.Second/slowestLine
	w := &watch{ctx: ctx, cancel: cancel, timer: time.AfterFunc(patience, func() { cancel(errSilence) })}
	request = request.WithContext(ctx)
	if request.ContentLength > connectionBufferBytes { // A smaller body goes in one write, which a wrapper would split.
		request.Body = watchedBody{request.Body, w, patience}
	}
	response, err := c.next.Do(request)
	if err != nil {
		w.end()
		return nil, w.explain(err)
	}
	w.timer.Reset(maxSilence)
	response.Body = replyBody{watchedBody{response.Body, w, maxSilence}}
	return response, nil
}

// watch cancels one call when its timer runs out.
type watch struct {
	ctx    context.Context
	cancel context.CancelCauseFunc
	timer  *time.Timer
}

func (w *watch) end() {
	w.timer.Stop()
	w.cancel(nil)
}

// explain keeps a call that fell silent from looking like one that its caller cancelled.
func (w *watch) explain(err error) error {
	if err != nil && !errors.Is(err, io.EOF) && errors.Is(context.Cause(w.ctx), errSilence) {
		return errSilence
	}
	return err
}

// watchedBody restarts the timer at each read.
type watchedBody struct {
	io.ReadCloser
	watch    *watch
	patience time.Duration
}

func (b watchedBody) Read(buffer []byte) (int, error) {
	n, err := b.ReadCloser.Read(buffer)
	b.watch.timer.Reset(b.patience)
	return n, b.watch.explain(err)
}

type replyBody struct {
	watchedBody
}

func (b replyBody) Close() error {
	defer b.watch.end()
	return b.ReadCloser.Close()
}
