package session

import (
	"sync"

	"github.com/zeebo/xxh3"

	"terraform-provider-dynamodb/internal/manifest"
)

// Manifests passes a decoded manifest from one of Terraform's calls to the next, which
// comes with the same private state. The zero Manifests is ready for use.
type Manifests struct {
	mu    sync.Mutex
	known map[xxh3.Uint128]*manifest.Manifest
}

// Share takes the manifest that a private state holds. Nothing may change it afterwards.
func (m *Manifests) Share(private []byte, decoded *manifest.Manifest) {
	digest := xxh3.Hash128(private)
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.known == nil {
		m.known = map[xxh3.Uint128]*manifest.Manifest{}
	}
	m.known[digest] = decoded
}

// Shared returns the manifest of a private state, or nil if nobody has shared it.
func (m *Manifests) Shared(private []byte) *manifest.Manifest {
	digest := xxh3.Hash128(private)
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.known[digest]
}
