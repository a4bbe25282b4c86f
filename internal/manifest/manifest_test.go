package manifest_test

import (
	"encoding/binary"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/zeebo/xxh3"

	"terraform-provider-dynamodb/internal/item"
	"terraform-provider-dynamodb/internal/manifest"
)

// everyState yields an entry for each status and owner.
func everyState(yield func(manifest.Entry) bool) {
	for status := manifest.Loaded; status <= manifest.Unconfirmed; status++ {
		for owner := manifest.NotOurs; owner <= manifest.Created; owner++ {
			if !yield(manifest.Entry{Status: status, Owner: owner}) {
				return
			}
		}
	}
}

func sample(t testing.TB) (m *manifest.Manifest, encoded []byte) {
	t.Helper()
	keys := item.KeySchema{Partition: item.KeyAttr{Name: "id", Kind: item.KindString}}
	m = &manifest.Manifest{TableIdentity: "id", Account: "1", Region: "r", KeySchema: keys, Action: "upsert", FullPaths: []uint64{1 << 63}}
	shapes := []*manifest.Shape{nil, shapeOf(new(manifest.Names), map[string]manifest.Role{"id": manifest.Typed, "u": manifest.Initial, "v": manifest.Typed})}
	for e := range everyState {
		i := len(m.Keys)
		key, err := keys.KeyOf(item.Item{{Name: "id", Value: item.String(fmt.Sprintf("row%02d", i))}})
		if err != nil {
			t.Fatal(err)
		}
		e.Row, e.Item, e.Shape, e.Drift = item.Digest(i), item.Digest(i/2*2), shapes[i%2], manifest.Drift(i%2)
		e.Expiry, e.Shared = manifest.Expiry(i%3*2_000_000_000), i%4 == 1
		m.Keys, m.Entries = append(m.Keys, key), append(m.Entries, e)
	}
	encoded, err := m.Encode()
	if err != nil {
		t.Fatal(err)
	}
	return m, encoded
}

func TestAManifestSurvivesItsEncoding(t *testing.T) {
	want, encoded := sample(t)
	got, err := manifest.Decode(encoded)
	if err != nil {
		t.Fatal(err)
	}
	want.Checksum = got.Checksum
	if !reflect.DeepEqual(got, want) {
		t.Errorf("decoded %+v, want %+v", got, want)
	}
}

func TestAnyDamageToAManifestIsAnError(t *testing.T) {
	_, encoded := sample(t)
	for i := 1; i < len(encoded); i++ {
		flipped := slices.Clone(encoded)
		flipped[i] ^= 1
		for _, damaged := range [][]byte{flipped, encoded[:i]} {
			if _, err := manifest.Decode(damaged); err == nil || !strings.Contains(err.Error(), "damaged") {
				t.Fatalf("damage at byte %d gives %v", i, err)
			}
		}
	}
	encoded[0]++
	if _, err := manifest.Decode(encoded); !errors.As(err, new(*manifest.NewerFormatError)) {
		t.Errorf("a later format gives %v", err)
	}
}

func TestOnlyAWriteToAFreeKeyMakesALoadTheCreator(t *testing.T) {
	for before := range everyState {
		for event := manifest.ItemCreated; event <= manifest.ItemLost; event++ {
			after := before.After(event)
			creates := event == manifest.ItemCreated || event == manifest.CreateUnanswered
			if after.Owner == manifest.Created && before.Owner != manifest.Created && !creates {
				t.Errorf("event %d takes %+v to %+v", event, before, after)
			}
		}
	}
}

func TestDoubtNeverGivesAnUnconditionalRightToAnItem(t *testing.T) {
	for before := range everyState {
		for _, event := range []manifest.Event{manifest.CreateUnanswered, manifest.WriteUnanswered, manifest.DeleteUnanswered} {
			wasOursAndStillExists := before.Owner != manifest.NotOurs && event == manifest.WriteUnanswered
			if after := before.After(event); after.Status != manifest.Unconfirmed && !wasOursAndStillExists {
				t.Errorf("event %d takes %+v to %+v", event, before, after)
			}
		}
		if after := before.After(manifest.ItemLost); after.Owner != manifest.NotOurs || after.Status != before.Status {
			t.Errorf("a lost item takes %+v to %+v", before, after)
		}
	}
}

// FuzzDecode gives each input a right checksum, as the checksum alone would stop nearly all.
func FuzzDecode(f *testing.F) {
	_, encoded := sample(f)
	f.Add(encoded[:len(encoded)-8])
	f.Fuzz(func(t *testing.T, body []byte) {
		m, err := manifest.Decode(binary.LittleEndian.AppendUint64(body, xxh3.Hash(body)))
		if err == nil && (len(m.Keys) != len(m.Entries) || !slices.IsSorted(m.Keys)) {
			t.Errorf("decoded %+v", m)
		}
	})
}

func TestAnItemThatWasSavedAsMissingIsNotOurs(t *testing.T) {
	m, _ := sample(t)
	m.Entries[0] = manifest.Entry{Status: manifest.Loaded, Owner: manifest.Created, Drift: manifest.Missing}
	encoded, err := m.Encode()
	if err == nil {
		m, err = manifest.Decode(encoded)
	}
	if err != nil || m.Entries[0].Owner != manifest.NotOurs {
		t.Errorf("decoded %+v, %v", m, err)
	}
}
