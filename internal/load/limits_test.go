package load_test

import (
	"fmt"
	"math/rand/v2"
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

func TestAManifestBeyondTheLimitIsRefusedBeforeAnyWrite(t *testing.T) {
	// An insert keeps only keys, and an upsert also the names of each row's attributes.
	for action, line := range map[load.Action]string{load.Insert: `{"id":"%d%s"}`, load.Upsert: `{"id":"%d","%s":1}`} {
		t.Run(string(action), func(t *testing.T) {
			simulate(t, action, func(w *world) {
				const textBytes, alphabet = 2000, "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/"
				random, text := rand.NewChaCha8([32]byte{}), make([]byte, textBytes)
				lines := make([]string, manifest.MaxBytes*7/5/textBytes)
				for number := range lines {
					_, _ = random.Read(text)
					for i, b := range text {
						text[i] = alphabet[b%64]
					}
					lines[number] = fmt.Sprintf(line, number, text)
				}
				w.json(lines...)
				w.applyFails("64 MiB", "action")
				w.expect()
			})
		})
	}
}
