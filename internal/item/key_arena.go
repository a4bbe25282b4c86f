package item

import "strings"

const arenaBytes = 64 << 10

// KeyArena holds many keys in few allocations, which the garbage collector marks much faster.
// The zero KeyArena is ready for use.
type KeyArena struct {
	block strings.Builder
}

// Join returns the key that is start followed by rest.
func (a *KeyArena) Join(start Key, rest []byte) Key {
	if length := len(start) + len(rest); a.block.Cap()-a.block.Len() < length {
		size := min(2*a.block.Cap(), arenaBytes)
		a.block.Reset()
		a.block.Grow(max(size, length))
	}
	before := a.block.Len()
	a.block.WriteString(string(start))
	a.block.Write(rest)
	return Key(a.block.String()[before:])
}
