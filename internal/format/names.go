package format

import (
	"fmt"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// TrimName removes blanks around a name, those without width included.
func TrimName(name string) string {
	return strings.TrimFunc(name, func(r rune) bool { return unicode.IsSpace(r) || r == '\ufeff' || r == '\u200b' })
}

// NameKey is equal for two names that differ only in case, in the blanks around them, in
// the kind of blank between their words, or in how their accents are composed.
func NameKey(name string) string {
	words := strings.Join(strings.Fields(TrimName(name)), " ")
	return strings.ToLower(strings.ToUpper(norm.NFC.String(words)))
}

// SameName reports whether two names have one NameKey.
func SameName(a, b string) bool {
	if isOneASCIIWord(a) && isOneASCIIWord(b) {
		return strings.EqualFold(a, b)
	}
	return NameKey(a) == NameKey(b)
}

func isOneASCIIWord(name string) bool {
	return !strings.ContainsFunc(name, func(r rune) bool { return r <= ' ' || r > '~' })
}

// Fold is NameKey without any blanks.
func Fold(name string) string { return strings.ReplaceAll(NameKey(name), " ", "") }

// QuoteAll lists names for a message.
func QuoteAll(names []string) string {
	const shown = 20
	var quoted []string
	for _, name := range names[:min(len(names), shown)] {
		quoted = append(quoted, strconv.Quote(name))
	}
	if len(names) > shown {
		quoted = append(quoted, fmt.Sprintf("and %d more", len(names)-shown))
	}
	return strings.Join(quoted, ", ")
}

// Printable escapes the characters that a terminal would obey, and bytes that are not text.
func Printable(text string) string {
	var safe strings.Builder
	for text != "" {
		r, size := utf8.DecodeRuneInString(text)
		character := text[:size]
		if unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r) || !utf8.ValidString(character) {
			character = strings.Trim(strconv.Quote(character), `"`)
		}
		safe.WriteString(character)
		text = text[size:]
	}
	return safe.String()
}
