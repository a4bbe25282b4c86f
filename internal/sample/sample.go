// Package sample picks items from all over a table, and the same ones for the same data.
package sample

import (
	"bytes"
	"context"
	"slices"
	"strings"
	"sync"
	"unicode/utf8"

	"golang.org/x/sync/errgroup"

	"terraform-provider-dynamodb/internal/bulk"
	"terraform-provider-dynamodb/internal/item"
)

// Together these bound the items in memory.
const (
	maxSegments  = 32
	maxPageItems = 1000
	maxPageBytes = 900 << 10 // This is under DynamoDB's 1 MB, so that one call can fill a page.
)

// Take calls visit, never concurrently, with each of size items, or with every item if size is 0.
// It reports whether those were the whole table.
//
// A scan returns one partition key's items together, so its first items may all be
// of one kind. Take reads a little of many segments, skips any partition that
// fills a page, and comes back to those only when nothing else is left.
// If entities has an attribute, Take first looks for entities that this would miss.
func Take(ctx context.Context, client *bulk.Client, keys item.KeySchema, entities Entities, size int, visit func(item.Item) error) (complete bool, err error) {
	s := &sampler{client: client, keys: keys, wanted: size, visit: visit, found: map[item.Key]bool{}}
	if size == 0 {
		return true, s.takeAll(ctx)
	}
	first, err := s.fullPage(ctx, bulk.PageRequest{Limit: size + 1})
	if err != nil {
		return false, err
	}
	if first.Last && len(first.Items) <= size {
		return true, s.visitAll(first.Items)
	}
	if entities.Attribute != "" && keys.Sort.Name != "" {
		err = s.findEntities(ctx, entities)
	}
	s.segments = segmentsOf(min(size, maxSegments))
	pageItems := s.pageSizeFor(len(s.segments))
	for err == nil && !s.overflowed && len(s.segments) > 0 {
		err = s.readRound(ctx, &s.segments, pageItems)
	}
	for err == nil && !s.overflowed && len(s.skipped) > 0 {
		err = s.readRound(ctx, &s.skipped, s.pageSizeFor(len(s.skipped)))
	}
	return !s.overflowed, err
}

type sampler struct {
	client *bulk.Client
	keys   item.KeySchema
	visit  func(item.Item) error
	found  map[item.Key]bool // The search for entities has put these items in the sample.

	wanted     int
	overflowed bool     // More items were read than wanted, so the sample is not the whole table.
	segments   []stream // These segments have not been read to their end.
	skipped    []stream // These partitions were skipped because they filled a page.
}

// stream is a place in the table from which to go on reading.
type stream struct {
	bulk.PageRequest
	partition item.Value // If this is present, the stream ends where this partition does.
}

func segmentsOf(count int) []stream {
	streams := make([]stream, count)
	for segment := range streams {
		streams[segment].PageRequest = bulk.PageRequest{Segment: segment, Segments: count}
	}
	return streams
}

func (s *sampler) takeAll(ctx context.Context) error {
	var visiting sync.Mutex
	return s.client.Scan(ctx, func(items []item.Item) error {
		visiting.Lock()
		defer visiting.Unlock()
		return s.visitAll(items)
	})
}

func (s *sampler) visitAll(items []item.Item) error {
	for _, it := range items {
		if err := s.visit(it); err != nil {
			return err
		}
	}
	return nil
}

// pageSizeFor returns a page size at which that many streams together read more than is wanted.
// The items that were found earlier may be among them.
func (s *sampler) pageSizeFor(streams int) int {
	return min((s.wanted+len(s.found))/streams+1, maxPageItems)
}

// readRound reads a page of each stream at the head of queue, and queues what is left of them.
func (s *sampler) readRound(ctx context.Context, queue *[]stream, pageItems int) error {
	streams := slices.Clone((*queue)[:min(len(*queue), maxSegments)])
	*queue = (*queue)[len(streams):]
	pages, err := s.readEach(ctx, streams, pageItems)
	if err != nil {
		return err
	}
	for i, page := range pages {
		if !page.Last {
			*queue = append(*queue, s.advance(streams[i], page))
		}
	}
	items := slices.DeleteFunc(interleave(pages), s.wasFound)
	s.overflowed = len(items) > s.wanted
	if s.overflowed {
		items = items[:s.wanted]
	}
	s.wanted -= len(items)
	return s.visitAll(items)
}

func (s *sampler) readEach(ctx context.Context, streams []stream, pageItems int) ([]bulk.Page, error) {
	pages := make([]bulk.Page, len(streams))
	group, ctx := errgroup.WithContext(ctx)
	for i, from := range streams {
		from.Limit = pageItems
		group.Go(func() (err error) {
			pages[i], err = s.read(ctx, from)
			return err
		})
	}
	return pages, group.Wait()
}

func (s *sampler) read(ctx context.Context, from stream) (bulk.Page, error) {
	page, err := s.fullPage(ctx, from.PageRequest)
	if end := s.partitionEnd(from.partition, page.Items); from.partition.Kind() != item.KindAbsent && end >= 0 {
		page.Items, page.Last = page.Items[:end], true
	}
	return page, err
}

// fullPage reads up to the request's limit or maxPageBytes, in as many calls as that takes.
// The sample then depends on the data alone, and not on how reads are paced.
func (s *sampler) fullPage(ctx context.Context, request bulk.PageRequest) (bulk.Page, error) {
	var full bulk.Page
	for size := 0; request.Limit > 0 && !full.Last; {
		page, err := s.client.Page(ctx, request)
		if err != nil {
			return bulk.Page{}, err
		}
		for _, it := range page.Items {
			full.Items = append(full.Items, it)
			size += it.Size()
			if size >= maxPageBytes {
				full.Next = bulk.After(it.Filter(s.keys.Has))
				return full, nil
			}
		}
		full.Next, full.Last = page.Next, page.Last
		request.After, request.Limit = page.Next, request.Limit-len(page.Items)
	}
	return full, nil
}

// partitionEnd returns the index of the first item of another partition, or -1.
func (s *sampler) partitionEnd(partition item.Value, items []item.Item) int {
	return slices.IndexFunc(items, func(it item.Item) bool { return !it.Get(s.keys.Partition.Name).Equal(partition) })
}

// advance moves a stream past page. If one partition filled the page, the stream skips
// the rest of that partition, which is kept for later.
func (s *sampler) advance(from stream, page bulk.Page) stream {
	from.After = page.Next
	if s.keys.Sort.Name == "" || from.partition.Kind() != item.KindAbsent || len(page.Items) == 0 {
		return from
	}
	if partition := page.Items[0].Get(s.keys.Partition.Name); s.partitionEnd(partition, page.Items) < 0 {
		s.skipped = append(s.skipped, stream{from.PageRequest, partition})
		from.After = after(s.keys, partition, lastSortKey(s.keys.Sort.Kind))
	}
	return from
}

func after(keys item.KeySchema, partition, sort item.Value) bulk.Cursor {
	return bulk.After(item.Item{}.With(keys.Partition.Name, partition).With(keys.Sort.Name, sort))
}

func lastSortKey(kind item.Kind) item.Value {
	switch kind {
	case item.KindNumber:
		return item.Number("9.9999999999999999999999999999999999999e125")
	case item.KindBinary:
		return item.Binary(bytes.Repeat([]byte{0xff}, item.MaxSortKeyBytes))
	default:
		return lastStartingWith("")
	}
}

func lastStartingWith(prefix string) item.Value {
	return item.String(prefix + strings.Repeat(string(utf8.MaxRune), (item.MaxSortKeyBytes-len(prefix))/utf8.UTFMax))
}

// interleave takes the pages' items in turns, so that cutting off the end takes evenly from each page.
func interleave(pages []bulk.Page) []item.Item {
	var items []item.Item
	for turn, more := 0, true; more; turn++ {
		more = false
		for _, page := range pages {
			if turn < len(page.Items) {
				items = append(items, page.Items[turn])
				more = true
			}
		}
	}
	return items
}
