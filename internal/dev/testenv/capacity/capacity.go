// Package capacity throttles as DynamoDB does: by table and by partition key.
package capacity

import (
	"sync"
	"time"
)

// Limits are in units a second, and zero is no limit.
type Limits struct {
	WriteUnits, ReadUnits                   float64 // These apply to each table.
	PartitionWriteUnits, PartitionReadUnits float64 // These apply to each partition key.
	// Burst is how many seconds of unused capacity are saved up. The default is one, and AWS saves up to 300.
	Burst float64
}

// WriteUnits is the cost of writing an item of this size.
func WriteUnits(size int) float64 { return float64(max(1, (size+1023)/1024)) }

// ReadUnits is the cost of a consistent read of this many bytes.
func ReadUnits(size int) float64 { return float64(max(1, (size+4095)/4096)) }

// Meter applies limits. It is safe for concurrent use.
type Meter struct {
	limits Limits

	mu      sync.Mutex
	buckets map[scope]*bucket
}

type scope struct {
	write            bool
	table, partition string
}

// NewMeter returns a meter with all its burst available.
func NewMeter(limits Limits) *Meter { return &Meter{limits: limits, buckets: map[scope]*bucket{}} }

// Write reports whether a write fits, and if so charges for it.
func (m *Meter) Write(table, partition string, units float64) bool {
	return m.admit(scope{true, table, partition}, units, m.limits.WriteUnits, m.limits.PartitionWriteUnits)
}

// Read reports whether a read fits, and if so charges for it. A scan has no partition.
func (m *Meter) Read(table, partition string, units float64) bool {
	return m.admit(scope{false, table, partition}, units, m.limits.ReadUnits, m.limits.PartitionReadUnits)
}

func (m *Meter) admit(key scope, units, tableRate, partitionRate float64) bool {
	if tableRate == 0 && partitionRate == 0 {
		return true
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	var charged []*bucket
	if tableRate > 0 {
		charged = append(charged, m.refilled(scope{key.write, key.table, ""}, tableRate))
	}
	if partitionRate > 0 && key.partition != "" {
		charged = append(charged, m.refilled(key, partitionRate))
	}
	for _, b := range charged {
		if b.balance < 1 {
			return false
		}
	}
	for _, b := range charged {
		b.balance -= units
	}
	return true
}

// A bucket can go into debt, or an item larger than the burst would never fit.
type bucket struct {
	balance float64
	at      time.Time
}

func (m *Meter) refilled(key scope, rate float64) *bucket {
	now, burst := time.Now(), max(rate*max(m.limits.Burst, 1), 1)
	b := m.buckets[key]
	if b == nil {
		b = &bucket{balance: burst, at: now}
		m.buckets[key] = b
	}
	b.balance, b.at = min(burst, b.balance+rate*now.Sub(b.at).Seconds()), now
	return b
}
