package faultproxy

import (
	"context"
	"net/http"
	"slices"
	"sync"
	"time"
)

// Line is the speed of the network in bits a second, which all calls share. Zero is no limit.
// As buffers on a real line do, it takes a request at once, and then passes it on slowly.
type Line struct {
	Up, Down float64
}

const (
	// Calls take turns on the line with pieces of this size.
	pieceBytes = 4 << 10
	// timerSlack lets a lane make up for a timer that fired late.
	timerSlack = 10 * time.Millisecond
)

// lane is one direction of a line.
type lane struct {
	bitsPerSecond float64

	mu   sync.Mutex
	free time.Time
}

// carry returns once the bytes are through, and ends the call if its client has hung up.
func (l *lane) carry(ctx context.Context, bytes int) {
	for ; bytes > 0 && l.bitsPerSecond > 0; bytes -= pieceBytes {
		select {
		case <-time.After(time.Until(l.reserve(min(bytes, pieceBytes)))):
		case <-ctx.Done():
			panic(http.ErrAbortHandler)
		}
	}
}

func (l *lane) reserve(bytes int) time.Time {
	l.mu.Lock()
	defer l.mu.Unlock()
	if earliest := time.Now().Add(-timerSlack); l.free.Before(earliest) {
		l.free = earliest
	}
	l.free = l.free.Add(time.Duration(float64(8*bytes) / l.bitsPerSecond * float64(time.Second)))
	return l.free
}

// overLine waits for a request to arrive, and returns the writer that its reply goes through.
func (s *settings) overLine(w http.ResponseWriter, r *http.Request, requestBytes int) http.ResponseWriter {
	s.up.carry(r.Context(), requestBytes)
	if s.Line.Down == 0 {
		return w
	}
	return slowWriter{w, r.Context(), s.down}
}

type slowWriter struct {
	http.ResponseWriter
	ctx  context.Context
	lane *lane
}

func (w slowWriter) Write(data []byte) (written int, err error) {
	for piece := range slices.Chunk(data, pieceBytes) {
		w.lane.carry(w.ctx, len(piece))
		n, err := w.ResponseWriter.Write(piece)
		written += n
		if err == nil {
			err = http.NewResponseController(w.ResponseWriter).Flush()
		}
		if err != nil {
			return written, err
		}
	}
	return written, nil
}
