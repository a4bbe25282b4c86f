package load_test

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"terraform-provider-dynamodb/internal/load"
)

func TestAnyDamageToAManifestIsAnError(t *testing.T) {
	simulate(t, load.Upsert, func(w *world) {
		w.json(`{"id":"a","v":1}`, `{"id":"b"}`)
		w.apply()
		for i := range w.state {
			flipped := slices.Clone(w.state)
			flipped[i] ^= 1
			for _, damaged := range [][]byte{flipped, w.state[:i]} {
				_, err := load.DecodeManifest(damaged)
				w.expectError(err, "damaged")
			}
		}
		w.state[0]++
		if _, err := load.DecodeManifest(w.state); !errors.As(err, new(*load.NewerFormatError)) {
			w.Errorf("a later format gives %v", err)
		}
	})
}

func TestSequentialKeysTakeLittleMoreThanTheirDigests(t *testing.T) {
	simulate(t, load.Insert, func(w *world) {
		const count = 5000
		lines := []string{"id"}
		for i := range count {
			lines = append(lines, fmt.Sprint("product-", i))
		}
		w.csv(lines...)
		if w.apply(); len(w.state) > 9*count {
			w.Errorf("the manifest takes %d bytes for %d rows", len(w.state), count)
		}
	})
}

func TestKeysBeyondTheLimitAreRefusedBeforeAnyWrite(t *testing.T) {
	simulate(t, load.Insert, func(w *world) {
		const keyBytes, alphabet = 2000, "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/"
		random := rand.NewChaCha8([32]byte{})
		var csv strings.Builder
		key := make([]byte, keyBytes)
		for csv.Len() < load.MaxManifestBytes*7/5 {
			_, _ = random.Read(key)
			for i, b := range key {
				key[i] = alphabet[b%64]
			}
			csv.Write(key)
			csv.WriteByte('\n')
		}
		w.csv("id", csv.String())
		w.applyFails("64 MiB", "action")
		w.expect()
	})
}
