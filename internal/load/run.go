package load

import (
	"context"
	"slices"
	"sync"
	"time"

	"terraform-provider-dynamodb/internal/item"
)

// handoverWait is how long a load that meets someone else's item waits to hear that
// another load, which Terraform starts at the same moment, is giving that item up. It
// counts from when the table's loads have all read their input.
const handoverWait = time.Second

// Run is what the loads of one provider configuration know of each other during one
// plan or apply. The zero Run is ready for use.
type Run struct {
	mu     sync.Mutex
	tables map[string]*peers
}

// peers is the loads of one table.
type peers struct {
	// deleting is shared by loads that delete items, and excludes a new claim. So an
	// item is either spared, or gone before its new load looks for it.
	deleting sync.RWMutex

	mu       sync.Mutex
	surveys  map[string]*survey
	planned  []rival
	claims   []*claim
	leaving  map[item.Key]owner
	reading  int // loads that are reading their input
	lastRead time.Time
}

// claim is the items that a load of this run needs to be there when the run ends.
type claim struct {
	keys      []item.Key // sorted
	withdrawn map[item.Key]bool
}

func (r *Run) table(name string) *peers {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.tables == nil {
		r.tables = map[string]*peers{}
	}
	if r.tables[name] == nil {
		r.tables[name] = &peers{surveys: map[string]*survey{}, leaving: map[item.Key]owner{}}
	}
	return r.tables[name]
}

func (p *peers) savedSurvey(id string) *survey {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.surveys[id]
}

func (p *peers) saveSurvey(id string, s *survey) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.surveys[id] = s
}

// giveUp announces that a load is about to delete these items, unless they are claimed.
func (p *peers) giveUp(m *Manifest, positions []int) {
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, i := range positions {
		p.leaving[m.keys[i]] = m.entries[i].owner
	}
}

func (p *peers) claim(keys []item.Key) *claim {
	p.deleting.Lock()
	defer p.deleting.Unlock()
	p.mu.Lock()
	defer p.mu.Unlock()
	c := &claim{keys: keys, withdrawn: map[item.Key]bool{}}
	p.claims = append(p.claims, c)
	return c
}

func (p *peers) claimed(key item.Key) bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	return slices.ContainsFunc(p.claims, func(c *claim) bool {
		_, found := slices.BinarySearch(c.keys, key)
		return found && !c.withdrawn[key]
	})
}

// inherited is the ownership that another load has given up, or notOurs.
func (p *peers) inherited(key item.Key) owner {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.leaving[key]
}

func (p *peers) noteReading(change int) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.reading, p.lastRead = p.reading+change, time.Now()
}

func (p *peers) mayYetGiveUp(key item.Key) bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.leaving[key] == notOurs && (p.reading > 0 || time.Since(p.lastRead) < handoverWait)
}

// awaitHandover gives other loads a moment to give up the item with this key.
func (p *peers) awaitHandover(ctx context.Context, key item.Key) {
	for p.mayYetGiveUp(key) && ctx.Err() == nil {
		time.Sleep(handoverWait / 50)
	}
}

// inheritOrWithdraw takes an item over or, if no load is giving it up, stops claiming it.
func (p *peers) inheritOrWithdraw(c *claim, key item.Key) owner {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.leaving[key] == notOurs {
		c.withdrawn[key] = true
	}
	return p.leaving[key]
}
