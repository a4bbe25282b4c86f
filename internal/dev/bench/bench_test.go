package main

import (
	"strings"
	"testing"
)

func TestRowsHaveTheStatedWidth(t *testing.T) {
	for want, s := range map[int]shape{140: plain, 1400: widened(1400)} {
		var text strings.Builder
		writeCSV(&text, s.rows(0, 1000))
		if got := text.Len() / 1000; got < want*99/100 || got > want*101/100 {
			t.Errorf("a row takes %d bytes, want %d", got, want)
		}
	}
}

func TestContentsIgnoreOrderAndNothingElse(t *testing.T) {
	s := shape(plain)
	want := contentsOf(s.rows(0, 10))
	if contentsOf(s.rows(5, 10), s.rows(0, 5)) != want {
		t.Error("order counts")
	}
	for fault, last := range map[string]rows{"missing": s.rows(9, 9), "extra": s.rows(9, 11), "changed": restocked.rows(9, 10)} {
		if contentsOf(s.rows(0, 9), last) == want {
			t.Errorf("a row that is %s goes unseen", fault)
		}
	}
}
