package bulk

import "time"

const (
	minBytesInFlight = 16 << 10
	maxBytesInFlight = 8 << 20
	// Buffers hide how far an upload has got, so writes start with what a slow line sends in seconds.
	firstBytesOfWrites = 512 << 10

	// headerBytes is what a call takes beside its items.
	headerBytes = 1 << 10
	// A slower call than this has waited for the line behind others.
	slowCall = 5 * time.Second
)

// line keeps the bytes in flight to what the network carries in a few seconds, so that
// no call is starved by the others.
type line struct {
	maxBytes, bytesInFlight int
}

func (l *line) hasRoom() bool { return l.bytesInFlight < l.maxBytes }

// bytesPerCall leaves room for a few calls at once.
func (l *line) bytesPerCall() int { return min(l.maxBytes/4, maxBatchBytes) }

// recordCall returns the bytes in flight, with those of the call.
func (l *line) recordCall(size int) int {
	l.bytesInFlight += size + headerBytes
	return l.bytesInFlight
}

// recordReply takes what recordCall took and returned, and how long the call lasted.
func (l *line) recordReply(size, bytesAtCall int, took time.Duration) {
	switch {
	case took > slowCall:
		carried := float64(max(bytesAtCall, l.bytesInFlight)) * slowCall.Seconds() / took.Seconds()
		l.maxBytes = max(min(l.maxBytes, int(carried)), minBytesInFlight)
	case took < slowCall/2:
		l.maxBytes = min(l.maxBytes+size+headerBytes, maxBytesInFlight)
	}
	l.bytesInFlight -= size + headerBytes
}
