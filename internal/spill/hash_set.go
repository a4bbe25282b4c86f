package spill

import (
	"encoding/binary"
	"slices"
	"sort"

	"terraform-provider-dynamodb/internal/storage"
)

const (
	hashBytes    = 8
	hashesInPage = 256
)

// HashSet is a sorted file of hashes, of which memory has only the first on each page.
// Several goroutines may call Has at once, but none while Add runs.
type HashSet struct {
	file   *storage.Scratch
	firsts []uint64
}

// NewHashSet returns an empty set. Its file lasts until nothing refers to the set.
func NewHashSet() (*HashSet, error) {
	file, err := storage.NewScratch()
	if err != nil {
		return nil, err
	}
	return &HashSet{file: file}, nil
}

// Add sorts hashes and adds them. None may be less than one that an earlier call has added.
func (s *HashSet) Add(hashes []uint64) error {
	slices.Sort(hashes)
	before := int(s.file.Size() / hashBytes)
	encoded := make([]byte, 0, hashBytes*len(hashes))
	for i, hash := range hashes {
		if (before+i)%hashesInPage == 0 {
			s.firsts = append(s.firsts, hash)
		}
		encoded = binary.LittleEndian.AppendUint64(encoded, hash)
	}
	_, err := s.file.Append(encoded)
	return err
}

// Has reports whether the hash is in the set.
func (s *HashSet) Has(hash uint64) (bool, error) {
	pageAfter, isFirst := slices.BinarySearch(s.firsts, hash)
	if isFirst || pageAfter == 0 {
		return isFirst, nil
	}
	offset := int64(pageAfter-1) * hashesInPage * hashBytes
	page := make([]byte, min(hashesInPage*hashBytes, s.file.Size()-offset))
	if _, err := s.file.ReadAt(page, offset); err != nil {
		return false, readError(err)
	}
	hashAt := func(i int) uint64 { return binary.LittleEndian.Uint64(page[i*hashBytes:]) }
	at := sort.Search(len(page)/hashBytes, func(i int) bool { return hashAt(i) >= hash })
	return at < len(page)/hashBytes && hashAt(at) == hash, nil
}
