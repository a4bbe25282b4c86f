package load_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"terraform-provider-dynamodb/internal/load"
	"terraform-provider-dynamodb/internal/manifest"
)

func TestSequentialKeysTakeLittleMoreThanTheirDigests(t *testing.T) {
	simulate(t, load.Insert, func(w *world) {
		const count = 5000
		lines := []string{"id"}
		for i := range count {
			lines = append(lines, fmt.Sprint("product-", i))
		}
		w.csv(lines...)
		if size := len(w.apply().state.manifest); size > 9*count {
			w.Errorf("the manifest takes %d bytes for %d rows", size, count)
		}
	})
}

func TestKeysBeyondTheLimitAreRefusedBeforeAnyWrite(t *testing.T) {
	simulate(t, load.Insert, func(w *world) {
		const keyBytes, alphabet = 2000, "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/"
		random := rand.NewChaCha8([32]byte{})
		var csv strings.Builder
		key := make([]byte, keyBytes)
		for csv.Len() < manifest.MaxBytes*7/5 {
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
