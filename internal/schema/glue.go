package schema

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/text/unicode/norm"

	"terraform-provider-dynamodb/internal/item"
)

const (
	maxGlueName      = 255 - len("_500000") // This leaves room for a number that tells two columns apart.
	maxGlueType      = 131_072
	maxGluePrecision = 38
)

var notInGlueName = regexp.MustCompile(`[^\pL\p{Nd}_]`)

// GlueColumn is the column of a Glue table that holds an attribute.
type GlueColumn struct {
	Name, Type, Attribute string
}

// GlueColumns returns a column for each top-level attribute, in the order of the attributes' names.
func (in *Inference) GlueColumns() []GlueColumn {
	members := in.rootOrKeys().members
	var columns []GlueColumn
	taken, repeats := map[string]bool{}, map[string]int{}
	for _, attribute := range slices.Sorted(maps.Keys(members)) {
		plain := glueName(attribute)
		name := plain
		// An attribute whose name needs no change has the first right to it.
		for taken[name] || (name != attribute && members[name] != nil) {
			repeats[plain]++
			name = fmt.Sprintf("%s_%d", plain, repeats[plain]+1)
		}
		taken[name] = true
		columns = append(columns, GlueColumn{Name: name, Type: members[attribute].glueType(), Attribute: attribute})
	}
	return columns
}

func glueName(attribute string) string {
	name := notInGlueName.ReplaceAllString(norm.NFC.String(strings.ToLower(attribute)), "_")
	return strings.ToValidUTF8(name[:min(len(name), maxGlueName)], "")
}

// glueType holds every value that was seen, so values of several types make a string.
func (t *tally) glueType() string {
	kinds := t.kinds()
	only := func(kind item.Kind) bool { return len(kinds) == 1 && kinds[0] == kind }
	spelled := "string"
	switch {
	case only(item.KindNumber):
		spelled = t.numbers.glueType()
	case only(item.KindBool):
		spelled = "boolean"
	case only(item.KindBinary):
		spelled = "binary"
	case only(item.KindMap):
		spelled = t.glueMapType()
	case len(kinds) > 0 && !slices.ContainsFunc(kinds, func(kind item.Kind) bool { return jsonTypeOf[kind] != "array" }):
		spelled = "array<" + t.allElements().glueType() + ">"
	}
	if len(spelled) > maxGlueType {
		return "string"
	}
	return spelled
}

// glueMapType gives a map where a struct cannot have the members' names. Nothing could read a renamed member.
func (t *tally) glueMapType() string {
	if t.anyMember != nil {
		return "map<string," + t.anyMember.glueType() + ">"
	}
	fields := slices.Sorted(maps.Keys(t.members))
	if !fitGlueStruct(fields) {
		return "map<string," + union(slices.Collect(maps.Values(t.members))...).glueType() + ">"
	}
	for i, name := range fields {
		fields[i] += ":" + t.members[name].glueType()
	}
	return "struct<" + strings.Join(fields, ",") + ">"
}

func fitGlueStruct(names []string) bool {
	seen := map[string]bool{}
	for _, name := range names {
		lower := strings.ToLower(name)
		if name == "" || seen[lower] || glueName(name) != lower || !norm.NFC.IsNormalString(name) {
			return false
		}
		seen[lower] = true
	}
	return len(names) > 0
}

// numberRange is the room that some numbers need.
type numberRange struct {
	wholeDigits, fractionDigits int
	beyondInt64                 bool
}

// rangeOf takes a number in its canonical spelling, which has no exponent.
func rangeOf(number string) numberRange {
	whole, fraction, _ := strings.Cut(number, ".")
	_, err := strconv.ParseInt(whole, 10, 64)
	return numberRange{len(strings.TrimLeft(whole, "-0")), len(fraction), err != nil}
}

func (r *numberRange) widen(other numberRange) {
	*r = numberRange{max(r.wholeDigits, other.wholeDigits), max(r.fractionDigits, other.fractionDigits), r.beyondInt64 || other.beyondInt64}
}

// glueType gives a decimal all the precision there is, as numbers outside the sample may be larger.
func (r numberRange) glueType() string {
	switch {
	case r.fractionDigits == 0 && !r.beyondInt64:
		return "bigint"
	case r.wholeDigits+r.fractionDigits <= maxGluePrecision:
		return fmt.Sprintf("decimal(%d,%d)", maxGluePrecision, r.fractionDigits)
	}
	return "double"
}
