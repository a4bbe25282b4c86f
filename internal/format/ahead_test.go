package format

import (
	"errors"
	"testing"
)

func TestAheadKeepsTheOrderOfValuesAndErrors(t *testing.T) {
	errProducer, errConsumer := errors.New("producer"), errors.New("consumer")
	const never = 1 << 40
	for _, c := range []struct {
		produced, accepted, size int
		want                     error
	}{
		{0, never, 1, errProducer},
		{3*batchLength + 1, never, 1, errProducer},
		{10, 9, 1, errConsumer},
		{never, 1000, 1, errConsumer},
		{never, 3, batchBytes, errConsumer},
	} {
		emitted, consumed, hasEnded := 0, 0, false
		err := Ahead(func(emit Emit[int]) error {
			defer func() { hasEnded = true }()
			for ; emitted < c.produced; emitted++ {
				if err := emit(new(emitted), c.size); err != nil {
					return err
				}
			}
			return errProducer
		}, func(value *int) { *value = -*value }, func(value int) error {
			if value != -consumed || consumed == c.accepted {
				return errConsumer
			}
			consumed++
			return nil
		})
		mostAhead := (batchesAhead + 2) * min(batchLength, batchBytes/c.size)
		if !errors.Is(err, c.want) || consumed != min(c.produced, c.accepted) || !hasEnded || emitted > consumed+mostAhead {
			t.Errorf("%+v: %v after %d of %d values; ended: %t", c, err, consumed, emitted, hasEnded)
		}
	}
}
