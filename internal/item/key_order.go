package item

import (
	"cmp"
	"strings"
)

// Compare orders keys as a person would: numbers by value, and text without regard to
// case and with each run of digits as one number, so that "row2" comes before "Row10".
func (s KeySchema) Compare(a, b Key) int {
	if order := compareKeyValues(s.Partition.Kind, a.Partition(), b.Partition()); order != 0 || s.Sort.Name == "" {
		return order
	}
	return compareKeyValues(s.Sort.Kind, string(a[a.partitionEnd():]), string(b[b.partitionEnd():]))
}

func compareKeyValues(kind Kind, a, b string) int {
	if kind == KindString {
		if order := compareNaturally(a, b); order != 0 {
			return order
		}
	}
	return Compare(Value{kind: kind, text: a}, Value{kind: kind, text: b})
}

func compareNaturally(a, b string) int {
	for a != "" && b != "" {
		var order int
		if isDigit(a[0]) && isDigit(b[0]) {
			var numberA, numberB string
			numberA, a = cutDigits(a)
			numberB, b = cutDigits(b)
			numberA, numberB = strings.TrimLeft(numberA, "0"), strings.TrimLeft(numberB, "0")
			order = cmp.Or(len(numberA)-len(numberB), strings.Compare(numberA, numberB))
		} else {
			order = cmp.Compare(lowerASCII(a[0]), lowerASCII(b[0]))
			a, b = a[1:], b[1:]
		}
		if order != 0 {
			return order
		}
	}
	return len(a) - len(b)
}

func isDigit(b byte) bool { return '0' <= b && b <= '9' }

func lowerASCII(b byte) byte {
	if 'A' <= b && b <= 'Z' {
		return b + 'a' - 'A'
	}
	return b
}
