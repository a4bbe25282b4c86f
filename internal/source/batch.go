package source

import (
	"runtime"
	"slices"
	"sync"
	"sync/atomic"

	"terraform-provider-dynamodb/internal/item"
)

const (
	maxBatchRows  = 1024
	maxBatchBytes = 1 << 20
	// A shaper takes this many rows of a batch at a time.
	rowsInTurn = 32
	// More shapers would only wait for the one core that converts the rows.
	maxShapers = 8
)

// batch holds the rows that wait for their expressions, which take longer than all the rest of a reading.
type batch struct {
	drafts []draft
	attrs  []item.Attr // The drafts' items are parts of this, as a reader reuses its own.
	bytes  int
}

// keep returns a copy of an item that has room for more attributes.
func (b *batch) keep(it item.Item, room int) item.Item {
	start, end := len(b.attrs), len(b.attrs)+len(it)+room
	b.attrs = slices.Grow(b.attrs, end-start)[:end]
	return append(b.attrs[start:start:end], it...)
}

func (b *batch) empty() {
	clear(b.drafts)
	clear(b.attrs)
	*b = batch{drafts: b.drafts[:0], attrs: b.attrs[:0]}
}

// takeCurrent emits the current row, at once or with the next flush.
func (p *pipeline) takeCurrent() error {
	b, d := &p.batch, &p.current
	if p.where == nil && len(p.derived) == 0 {
		return p.emit(d)
	}
	b.bytes += d.Item.Size()
	if d.stage == converted {
		d.Item, d.spelled = b.keep(d.Item, len(p.derived)), b.keep(d.spelled, 0)
	}
	b.drafts = append(b.drafts, *d)
	if len(b.drafts) < maxBatchRows && b.bytes < maxBatchBytes {
		return nil
	}
	return p.flush()
}

// flush emits the rows that wait. It must follow each reader, even one that fails, and its error comes first.
func (p *pipeline) flush() error {
	defer p.batch.empty()
	drafts := p.batch.drafts
	if cores := min(runtime.GOMAXPROCS(0), maxShapers, len(drafts)/2); cores > 1 {
		if err := p.addShapers(cores); err != nil {
			return err
		}
		p.shapeAhead(drafts, p.shapers[:cores])
	}
	for i := range drafts {
		storage := drafts[i].Item
		if err := p.emit(&drafts[i]); err != nil {
			return err
		}
		clear(storage[:cap(storage)]) // Large derived values must not pile up.
		drafts[i] = draft{}
	}
	return nil
}

// shapeAhead shares out the drafts. A shaper stops early where going on could take much time or
// memory, and leaves the rest to be shaped one by one, as they are emitted.
func (p *pipeline) shapeAhead(drafts []draft, shapers []*shaper) {
	turn := min(rowsInTurn, len(drafts)/len(shapers))
	var taken atomic.Int64
	var work sync.WaitGroup
	for _, s := range shapers {
		s.builtBytes = 0
		work.Go(func() {
			for {
				start := int(taken.Add(int64(turn))) - turn
				if start >= len(drafts) || !p.shapeTurn(s, drafts[start:min(start+turn, len(drafts))]) {
					return
				}
			}
		})
	}
	work.Wait()
}

func (p *pipeline) shapeTurn(s *shaper, drafts []draft) (goesOn bool) {
	for i := range drafts {
		if d := &drafts[i]; d.stage == converted {
			s.shape(d)
		}
		if drafts[i].costlyParts > 0 || s.builtBytes > maxBatchBytes || p.ctx.Err() != nil {
			return false
		}
	}
	return true
}
