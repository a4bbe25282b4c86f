package load

import (
	"fmt"
	"sync"
	"sync/atomic"
	"time"
)

// Progress says how far a load has come. Another goroutine may read it.
type Progress struct {
	done atomic.Int64

	mu    sync.Mutex
	doing string
	total int
	began time.Time
}

// begin starts a phase. Without a total, there is nothing to count.
func (p *Progress) begin(doing string, total int) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.doing, p.total, p.began = doing, total, time.Now()
	p.done.Store(0)
}

func (p *Progress) String() string {
	p.mu.Lock()
	defer p.mu.Unlock()
	done := int(p.done.Load())
	if p.total == 0 {
		return p.doing
	}
	status := fmt.Sprintf("%s: %s of %s done", p.doing, grouped(done), Count(p.total, "row"))
	if done == 0 {
		return status
	}
	rate := float64(done) / time.Since(p.began).Seconds()
	left := time.Duration(float64(p.total-done) / rate * float64(time.Second))
	return fmt.Sprintf("%s, %s a second, %s left", status, grouped(int(rate+0.5)), left.Round(time.Second))
}
