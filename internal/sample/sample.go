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
func Take(ctx context.Context, client *bulk.Client, keys item.KeySchema, size int, visit func(item.Item) error) (complete bool, err error) {
	s := &sampler{client: client, keys: keys, wanted: size, visit: visit}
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
	segments := min(size, maxSegments)
	for segment := range segments {
		s.segments = append(s.segments, stream{PageRequest: bulk.PageRequest{Segment: segment, Segments: segments}})
	}
	pageItems := s.pageSizeFor(segments)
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
func (s *sampler) pageSizeFor(streams int) int { return min(s.wanted/streams+1, maxPageItems) }

// readRound reads a page of each stream at the head of queue, and queues what is left of them.
func (s *sampler) readRound(ctx context.Context, queue *[]stream, pageItems int) error {
	streams := slices.Clone((*queue)[:min(len(*queue), maxSegments)])
	*queue = (*queue)[len(streams):]
	pages := make([]bulk.Page, len(streams))
	group, ctx := errgroup.WithContext(ctx)
	for i, from := range streams {
		from.Limit = pageItems
		group.Go(func() (err error) {
			pages[i], err = s.read(ctx, from)
			return err
		})
	}
	if err := group.Wait(); err != nil {
		return err
	}
	for i, page := range pages {
		if !page.Last {
			*queue = append(*queue, s.advance(streams[i], page))
		}
	}
	items := interleave(pages)
	s.overflowed = len(items) > s.wanted
	if s.overflowed {
		items = items[:s.wanted]
	}
	s.wanted -= len(items)
	return s.visitAll(items)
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
		from.After = bulk.After(item.Item{}.With(s.keys.Partition.Name, partition).With(s.keys.Sort.Name, lastSortKey(s.keys.Sort.Kind)))
	}
	return from
}

func lastSortKey(kind item.Kind) item.Value {
	switch kind {
	case item.KindNumber:
		return item.Number("9.9999999999999999999999999999999999999e125")
	case item.KindBinary:
		return item.Binary(bytes.Repeat([]byte{0xff}, item.MaxSortKeyBytes))
	default:
		return item.String(strings.Repeat(string(utf8.MaxRune), item.MaxSortKeyBytes/utf8.UTFMax))
	}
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
