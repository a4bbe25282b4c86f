package session

import (
	"context"
	"sync"

	"github.com/aws/aws-sdk-go-v2/service/dynamodb"

	"terraform-provider-dynamodb/internal/connect"
	"terraform-provider-dynamodb/internal/table"
)

// LiveTable is what a load needs to know of a table as it is now.
type LiveTable struct {
	*table.Description
	// TTLAttribute is nil if the role may not ask for it, and empty if the table has no TTL.
	TTLAttribute *string
}

// Describer is table.Describe or table.WaitUsable.
type Describer func(context.Context, *dynamodb.Client, string) (*table.Description, error)

// ttlCache asks once for each table's TTL, because DynamoDB throttles that call after a few in a row.
type ttlCache struct {
	mu     sync.Mutex
	byName map[string]*ttlAnswer
}

type ttlAnswer struct {
	mu        sync.Mutex
	identity  string // The answer is about this table. It is empty until there is an answer.
	attribute *string
}

func (c *ttlCache) answerFor(name string) *ttlAnswer {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.byName == nil {
		c.byName = map[string]*ttlAnswer{}
	}
	if c.byName[name] == nil {
		c.byName[name] = &ttlAnswer{}
	}
	return c.byName[name]
}

// Inspect describes a table and finds its TTL attribute. It returns table.ErrNotFound if there is no table.
func (s *Session) Inspect(ctx context.Context, api *dynamodb.Client, name string, describe Describer) (*LiveTable, error) {
	answer := s.ttls.answerFor(name)
	// The first load of a table makes both calls at once, which saves it a round trip.
	early := make(chan string, 1)
	if answer.isMissing() {
		go func() {
			defer close(early)
			if attribute, err := table.TTLAttribute(ctx, api, name); err == nil {
				early <- attribute
			}
		}()
	} else {
		close(early)
	}
	found, err := describe(ctx, api, name)
	if err != nil {
		return nil, err
	}
	attribute, answered := <-early

	answer.mu.Lock()
	defer answer.mu.Unlock()
	if answer.identity != found.Identity {
		if !answered {
			attribute, err = table.TTLAttribute(ctx, api, name)
		}
		if err != nil && (!connect.Refused(err) || connect.Throttled(err)) {
			return nil, err
		}
		answer.identity, answer.attribute = found.Identity, nil
		if err == nil {
			answer.attribute = &attribute
		}
	}
	return &LiveTable{Description: found, TTLAttribute: answer.attribute}, nil
}

// isMissing reports whether there is no answer yet, and nobody is fetching one.
func (a *ttlAnswer) isMissing() bool {
	if !a.mu.TryLock() {
		return false
	}
	defer a.mu.Unlock()
	return a.identity == ""
}
