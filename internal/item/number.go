package item

import (
	"cmp"
	"errors"
	"strconv"
	"strings"
)

// DynamoDB's numbers: 38 significant digits, from 1e-130 to just under 1e126.
const (
	maxDigits   = 38
	minExponent = -130
	maxExponent = 125
)

var (
	errNotNumber     = errors.New("not a number")
	errTooManyDigits = errors.New("the number has more than the 38 significant digits that DynamoDB keeps")
	errNumberRange   = errors.New("the number is outside DynamoDB's range of 1e-130 to 1e126")
)

// Int returns a whole number.
func Int(n int64) Value { return Value{kind: KindNumber, text: strconv.FormatInt(n, 10)} }

// Number returns the decimal number in text, spelled as DynamoDB reads it back:
// no exponent, plus sign or needless zeros. Anything else gives an invalid value.
func Number(text string) Value {
	canonical, err := canonicalNumber(text)
	if err != nil {
		return Invalid(err)
	}
	return Value{kind: KindNumber, text: canonical}
}

func canonicalNumber(text string) (string, error) {
	sign, rest := "", text
	if rest != "" && (rest[0] == '-' || rest[0] == '+') {
		sign, rest = rest[:1], rest[1:]
	}
	whole, rest := cutDigits(rest)
	fraction := ""
	if rest != "" && rest[0] == '.' {
		fraction, rest = cutDigits(rest[1:])
	}
	if whole == "" && fraction == "" {
		return "", errNotNumber
	}
	if rest != "" {
		exponent, err := parseExponent(rest)
		if err != nil {
			return "", err
		}
		return formatNumber(sign, whole+fraction, int64(len(whole))+exponent)
	}
	if sign == "+" || whole == "" || whole[0] == '0' || len(text) > maxDigits {
		return formatNumber(sign, whole+fraction, int64(len(whole)))
	}
	// For most numbers the canonical form is a prefix of the text, which saves an allocation.
	end := len(sign) + len(whole)
	fraction = strings.TrimRight(fraction, "0")
	if fraction != "" {
		end += len(".") + len(fraction)
	}
	return text[:end], nil
}

func cutDigits(text string) (digits, rest string) {
	i := 0
	for i < len(text) && '0' <= text[i] && text[i] <= '9' {
		i++
	}
	return text[:i], text[i:]
}

func parseExponent(text string) (int64, error) {
	if text[0] != 'e' && text[0] != 'E' {
		return 0, errNotNumber
	}
	// A huge exponent comes back clamped, which the range check then refuses.
	exponent, err := strconv.ParseInt(text[1:], 10, 32)
	if errors.Is(err, strconv.ErrSyntax) {
		return 0, errNotNumber
	}
	return exponent, nil
}

// formatNumber returns the canonical text of a number that has point digits before its
// decimal point. The count may be negative, or more than there are digits.
func formatNumber(sign, digits string, point int64) (string, error) {
	trimmed := strings.TrimLeft(digits, "0")
	point -= int64(len(digits) - len(trimmed))
	digits = strings.TrimRight(trimmed, "0")
	sign = strings.TrimPrefix(sign, "+")
	switch {
	case digits == "":
		return "0", nil
	case len(digits) > maxDigits:
		return "", errTooManyDigits
	case point-1 < minExponent || point-1 > maxExponent:
		return "", errNumberRange
	case point <= 0:
		return sign + "0." + strings.Repeat("0", int(-point)) + digits, nil
	case int(point) >= len(digits):
		return sign + digits + strings.Repeat("0", int(point)-len(digits)), nil
	}
	return sign + digits[:point] + "." + digits[point:], nil
}

func compareNumbers(a, b string) int {
	a, aNegative := strings.CutPrefix(a, "-")
	b, bNegative := strings.CutPrefix(b, "-")
	switch {
	case aNegative && bNegative:
		a, b = b, a
	case aNegative:
		return -1
	case bNegative:
		return 1
	}
	aWhole, _ := cutDigits(a)
	bWhole, _ := cutDigits(b)
	return cmp.Or(cmp.Compare(len(aWhole), len(bWhole)), cmp.Compare(a, b))
}

// numberSize takes the lower figure where the service's rule is not settled, so
// that the service, not this check, judges a borderline item.
func numberSize(text string) int {
	text, negative := strings.CutPrefix(text, "-")
	whole, fraction, _ := strings.Cut(text, ".")
	if whole == "0" {
		whole, fraction = "", strings.TrimLeft(fraction, "0")
	} else if fraction == "" {
		whole = strings.TrimRight(whole, "0")
	}
	size := 1 + (len(whole)+1)/2 + (len(fraction)+1)/2
	if negative {
		size++
	}
	return size
}
