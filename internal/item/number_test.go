package item_test

import (
	"math/big"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"terraform-provider-dynamodb/internal/item"
	"terraform-provider-dynamodb/internal/item/itemtest"
)

func TestNumbersAreSpelledAsDynamoDBReadsThemBack(t *testing.T) {
	for text, want := range map[string]string{
		"1.10": "1.1", "1e3": "1000", "1e+5": "100000", "007": "7", "-0": "0", "-0.0": "0", ".5": "0.5", "5.": "5",
		"+3": "3", "0001.23": "1.23", "-12.5E-3": "-0.0125", "100.00": "100", "9007199254740993": "9007199254740993",
		"1e125":                               "1" + strings.Repeat("0", 125),
		"1e-130":                              "0." + strings.Repeat("0", 129) + "1",
		"00" + strings.Repeat("9", 38) + "00": strings.Repeat("9", 38) + "00",
	} {
		if got := item.Number(text); got.Kind() != item.KindNumber || got.Text() != want {
			t.Errorf("%s became %s, want %s", text, got.Text(), want)
		}
	}
}

func TestNumbersThatDynamoDBRefusesAreInvalidAndNeverRounded(t *testing.T) {
	for cause, texts := range map[string][]string{
		"not a number":          {"", "-", ".", "NaN", "Infinity", " 1", "1 ", "1e", "e5", "0x10", "1_0", "1e1_0", "1.2.3", "--1"},
		"38 significant digits": {strings.Repeat("9", 39), "0." + strings.Repeat("1", 39)},
		"outside":               {"1e126", "-1e126", "1e-131", "1e99999999999999999999", "1e-99999999999999999999"},
	} {
		for _, text := range texts {
			if err := item.Number(text).Err(); err == nil || !strings.Contains(err.Error(), cause) {
				t.Errorf("%q gave %v, want an error with %q", text, err, cause)
			}
		}
	}
}

func TestNumbersAreOrderedByValue(t *testing.T) {
	numbers := rapid.OneOf(itemtest.Number(), rapid.Map(rapid.StringMatching(`-?[01]{1,2}\.[01]{0,2}`), item.Number))
	itemtest.Check(t, func(t *rapid.T) {
		a, b := numbers.Draw(t, "a"), numbers.Draw(t, "b")
		exactA, _ := new(big.Rat).SetString(a.Text())
		exactB, _ := new(big.Rat).SetString(b.Text())
		if got, want := item.Compare(a, b), exactA.Cmp(exactB); got != want {
			t.Fatalf("Compare(%s, %s) = %d, want %d", a.Text(), b.Text(), got, want)
		}
	})
}
