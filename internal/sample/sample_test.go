package sample_test

import (
	"fmt"
	"net/http"
	"slices"
	"sync/atomic"
	"testing"

	"github.com/aws/aws-sdk-go-v2/service/dynamodb"
	smithyhttp "github.com/aws/smithy-go/transport/http"

	"terraform-provider-dynamodb/internal/bulk"
	"terraform-provider-dynamodb/internal/dev/testenv"
	"terraform-provider-dynamodb/internal/dev/testenv/memdb"
	"terraform-provider-dynamodb/internal/item"
	"terraform-provider-dynamodb/internal/sample"
)

// partitioned is a table with a partition key for each of the sizes that it was made with.
type partitioned struct {
	*testenv.Table
	keys     item.KeySchema
	entities sample.Entities
}

func partitions(t *testing.T, endpoint string, sortKind item.Kind, padding int, sizes ...int) partitioned {
	t.Helper()
	keys := item.KeySchema{Partition: item.KeyAttr{Name: "pk", Kind: item.KindString}, Sort: item.KeyAttr{Name: "sk", Kind: sortKind}}
	var items []item.Item
	for partition, size := range sizes {
		for i := range size {
			sortKey := map[item.Kind]item.Value{
				item.KindString: item.String(fmt.Sprint("\U0001F600", i)),
				item.KindNumber: item.Int(int64(i)),
				item.KindBinary: item.Binary([]byte{0xff, byte(i >> 8), byte(i)}),
			}[sortKind]
			items = append(items, item.Item{
				{Name: "pad", Value: item.Binary(make([]byte, padding))},
				{Name: "pk", Value: item.String(fmt.Sprint("p", partition))},
				{Name: "sk", Value: sortKey},
			})
		}
	}
	table := testenv.CreateTable(t, endpoint, keys)
	table.Put(items...)
	return partitioned{Table: table, keys: keys}
}

type taken struct {
	keys        []item.Key
	byPartition map[string]int
	byEntity    map[string]int
	complete    bool
	calls       int64
}

func (p partitioned) take(t *testing.T, size int) taken {
	t.Helper()
	return p.takeWith(t, size, bulk.Options{})
}

func (p partitioned) takeWith(t *testing.T, size int, options bulk.Options) taken {
	t.Helper()
	var calls atomic.Int64
	api := testenv.Client(p.Endpoint, func(options *dynamodb.Options) {
		options.HTTPClient = smithyhttp.ClientDoFunc(func(request *http.Request) (*http.Response, error) {
			calls.Add(1)
			return http.DefaultClient.Do(request)
		})
	})
	got := taken{byPartition: map[string]int{}, byEntity: map[string]int{}}
	complete, err := sample.Take(t.Context(), bulk.New(api, p.Name, options), p.keys, p.entities, size, func(it item.Item) error {
		key, err := p.keys.KeyOf(it)
		if slices.Contains(got.keys, key) {
			t.Errorf("%s was taken twice", p.keys.Format(key))
		}
		got.keys = append(got.keys, key)
		got.byPartition[key.Partition()]++
		got.byEntity[p.entities.Of(it)]++
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	got.complete, got.calls = complete, calls.Load()
	return got
}

func TestASmallTableIsReadWholeInOneCall(t *testing.T) {
	t.Parallel()
	for _, count := range []int{0, 1, 3, 10} {
		got := partitions(t, testenv.Dynalite(t), item.KindString, 0, count).take(t, 10)
		if len(got.keys) != count || !got.complete || got.calls != 1 {
			t.Errorf("%d items: took %d in %d calls, complete %t", count, len(got.keys), got.calls, got.complete)
		}
	}
}

func TestASampleIsCompleteExactlyWhenItIsTheWholeTable(t *testing.T) {
	t.Parallel()
	// The 60 items do not fit in one page.
	table := partitions(t, testenv.Dynalite(t), item.KindNumber, 30_000, 40, 1, 7, 12)
	for size, want := range map[int]int{0: 60, 1: 1, 59: 59, 60: 60, 5000: 60} {
		if got := table.take(t, size); len(got.keys) != want || got.complete != (want == 60) {
			t.Errorf("size %d: took %d, complete %t", size, len(got.keys), got.complete)
		}
	}
}

func TestASampleIsTheSameHoweverReadsArePaced(t *testing.T) {
	t.Parallel()
	// Each of 32 streams asks for four items, and three fill a page.
	table := partitions(t, memdb.Start(t).URL, item.KindNumber, 310_000, 70, 1, 7, 30)
	free, paced := table.take(t, 96), table.takeWith(t, 96, bulk.Options{Limits: new(bulk.LimitsByTable).Of(table.Name, 5)})
	if !slices.Equal(free.keys, paced.keys) || len(free.keys) != 96 || paced.calls <= free.calls {
		t.Errorf("took %v in %d calls, and %v in %d", free.byPartition, free.calls, paced.byPartition, paced.calls)
	}
}

func TestBigPartitionsHideNoOtherAndShareWhatIsLeft(t *testing.T) {
	t.Parallel()
	sizes := append([]int{150, 150, 150}, slices.Repeat([]int{1}, 150)...)
	for _, sortKind := range []item.Kind{item.KindString, item.KindNumber, item.KindBinary} {
		table := partitions(t, testenv.Dynalite(t), sortKind, 0, sizes...)
		got := table.take(t, 240)
		if len(got.byPartition) != len(sizes) || len(got.keys) != 240 || got.complete {
			t.Errorf("%s: %d items of %d partitions, complete %t", sortKind, len(got.keys), len(got.byPartition), got.complete)
		}
		for _, big := range []string{"p0", "p1", "p2"} {
			if count := got.byPartition[big]; count < 20 || count > 40 {
				t.Errorf("%s: %s has %d of the 90 places left", sortKind, big, count)
			}
		}
		if again := table.take(t, 240); !slices.Equal(got.keys, again.keys) {
			t.Errorf("%s: a second sample differs", sortKind)
		}
	}
}

func TestJumpingOverAPartitionWorksOnMotoToo(t *testing.T) {
	t.Parallel()
	// Moto sorts binary keys by their base64, unlike DynamoDB.
	for _, sortKind := range []item.Kind{item.KindString, item.KindNumber} {
		got := partitions(t, testenv.Moto(t), sortKind, 0, 30, 1, 1, 1, 1).take(t, 8)
		if len(got.byPartition) != 5 || len(got.keys) != 8 {
			t.Errorf("%s: took %v", sortKind, got.byPartition)
		}
	}
}
