package main

import (
	"fmt"
	"runtime"
	"slices"

	"golang.org/x/text/language"
	"golang.org/x/text/message"
)

// figure is one measurement of a round, beside that of a peer if it has one.
type figure struct {
	what, unit string
	ours       float64
	peer       peer
}

type peer struct {
	name  string
	value float64
}

func printHeader() {
	fmt.Printf("Medians of %d paired rounds; %v a call; %d cores, %s/%s.\n\n", *rounds, *delay, runtime.NumCPU(), runtime.GOOS, runtime.GOARCH)
	fmt.Println("| Scenario | Rows | Measure | Provider | Peer | Peer's figure | Ratio |")
	fmt.Println("|---|--:|---|--:|---|--:|--:|")
}

// printRows takes the median of the rounds' ratios, in which slow spells of the machine cancel out.
func printRows(name string, rows int, rounds [][]figure) {
	for i, first := range rounds[0] {
		var ours, theirs, ratios []float64
		for _, round := range rounds {
			f := round[i]
			ours, theirs, ratios = append(ours, f.ours), append(theirs, f.peer.value), append(ratios, f.ours/f.peer.value)
		}
		comparison := " | | "
		if first.peer.name != "" {
			comparison = fmt.Sprintf("%s | %s %s | %s", first.peer.name, number(median(theirs)), first.unit, ratio(median(ratios)))
		}
		fmt.Printf("| %s | %s | %s | %s %s | %s |\n", name, english.Sprint(rows), first.what, number(median(ours)), first.unit, comparison)
	}
}

func median(values []float64) float64 {
	slices.Sort(values)
	return (values[(len(values)-1)/2] + values[len(values)/2]) / 2
}

var english = message.NewPrinter(language.English)

func number(value float64) string {
	if value >= 100 {
		return english.Sprintf("%.0f", value)
	}
	return fmt.Sprintf("%.3g", value)
}

func ratio(value float64) string {
	if value < 0.5 {
		return "1/" + number(1/value)
	}
	return fmt.Sprintf("%.2fx", value)
}
