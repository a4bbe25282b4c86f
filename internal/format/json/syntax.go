package json

import (
	"bytes"
	"encoding/json/jsontext"
	"errors"
	"fmt"
	"io"
	"strings"
	"unicode/utf8"
)

var (
	errCutShort = errors.New("not valid JSON: it is cut short, or a bracket or a quote is not closed")
	// The decoder's own message for this quotes a part of the value.
	errBadEscape = errors.New("not valid JSON: a string has a bad escape; write a backslash that is text twice")
)

// syntaxCause words a decoder's error. The text starts between two tokens, at the given
// offset of the decoder's input.
func syntaxCause(err error, text []byte, offset int64) error {
	syntax, isSyntax := errors.AsType[*jsontext.SyntacticError](err)
	switch {
	case errors.Is(err, io.ErrUnexpectedEOF):
		return errCutShort
	case !isSyntax:
		return fmt.Errorf("not valid JSON: %w", err)
	case errors.Is(err, jsontext.ErrDuplicateName):
		return fmt.Errorf("the name %q is there twice in one object", syntax.JSONPointer.LastToken())
	}
	at := max(0, min(len(text), int(syntax.ByteOffset-offset)))
	if strings.Contains(syntax.Err.Error(), "escape") || strings.Contains(syntax.Err.Error(), "surrogate") {
		return errBadEscape
	}
	return fmt.Errorf("not valid JSON: %w%s", syntax.Err, syntaxAdvice(text[:at], text[at:]))
}

// syntaxAdvice names the usual cause of a fault that lies between before and after.
func syntaxAdvice(before, after []byte) string {
	found, _ := utf8.DecodeRune(after)
	if endsInString(before) {
		if found == '\n' || found == '\r' {
			return "; a quote is not closed"
		}
		return ""
	}
	switch found {
	case '/', '#':
		return "; JSON has no comments"
	case '\'':
		return "; JSON needs double quotes"
	case '“':
		return "; JSON needs straight quotes"
	case ',':
		return "; remove the stray or trailing comma"
	case 'I':
		return "; JSON has no Infinity"
	case 'N':
		return "; JSON has no NaN or None, so write null"
	}
	if found == '}' && bytes.HasSuffix(bytes.TrimSpace(before), []byte(",")) {
		return "; remove the trailing comma"
	}
	return ""
}

func endsInString(text []byte) bool {
	inString := false
	for i := 0; i < len(text); i++ {
		switch text[i] {
		case '\\':
			i++
		case '"':
			inString = !inString
		}
	}
	return inString
}
