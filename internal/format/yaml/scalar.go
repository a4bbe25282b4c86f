package yaml

import (
	"encoding/json/jsontext"
	"errors"
	"fmt"
	"math/big"
	"regexp"
	"strings"

	"terraform-provider-dynamodb/internal/item"
	"terraform-provider-dynamodb/internal/schema"
)

// What JSON cannot express travels behind a marker: a scalar as a string with its tag
// and its text, and a set as an object of one member.
const (
	marker    = "\x00!!"
	setMarker = marker + "set"
	// This tag of our own is for a scalar whose reading depends on its declared type.
	plainTag = "!!plain"
)

var scalarTags = []string{"!!binary", "!!bool", "!!float", "!!int", "!!null"}

var (
	// Without a point or a sign, 1234e56 is as likely a hash or a colour. 1e6 is a number.
	digitsAroundE = regexp.MustCompile(`^[0-9]+[eE][0-9]+$`)
	shortPower    = regexp.MustCompile(`^[1-9][eE][1-9]?[0-9]$`)
	// JSON wants a digit on both sides of the point in .5 and 5.
	bareDecimal = regexp.MustCompile(`^-?((0|[1-9][0-9]*)\.|\.[0-9]+)([eE][-+]?[0-9]+)?$`)
	notFinite   = regexp.MustCompile(`^([-+]?\.(inf|Inf|INF)|\.(nan|NaN|NAN))$`)
	// In data, 0x1F and 1_000 are codes more often than not, so they are numbers only where declared.
	otherBase = regexp.MustCompile(`^[-+]?0(x[0-9a-fA-F_]+|o[0-7_]+|b[01_]+)$`)
	grouped   = regexp.MustCompile(`^[-+]?[0-9]+(_[0-9]+)+(\.[0-9_]+)?$`)
)

var boolWords = map[string]bool{"true": true, "yes": true, "y": true, "on": true, "false": false, "no": false, "n": false, "off": false}

func isNull(text string) bool {
	return text == "" || text == "~" || text == "null" || text == "Null" || text == "NULL"
}

func isHashOrNumber(text string) bool {
	return strings.ContainsAny(text, "eE") && digitsAroundE.MatchString(text) && !shortPower.MatchString(text)
}

// mayBeNumber spares words, dates and most codes the patterns, which are slow.
func mayBeNumber(text string) bool {
	if !strings.ContainsAny(text[:1], "+-.0123456789") {
		return false
	}
	for i := 1; i < len(text); i++ {
		if c := text[i]; c == ' ' || c == ':' || (c == '-' && text[i-1] != 'e' && text[i-1] != 'E') {
			return false
		}
	}
	return true
}

// plain writes a scalar that has neither quotes nor a tag.
func (w *yamlWriter) plain(text string) error {
	if isNull(text) {
		w.json = append(w.json, "null"...)
		return nil
	}
	switch text {
	case "true", "True", "TRUE", "false", "False", "FALSE":
		w.json = append(w.json, strings.ToLower(text)...)
		return nil
	case "on", "On", "ON", "off", "Off", "OFF":
		return w.marked(plainTag, text)
	}
	if !mayBeNumber(text) {
		return w.quoted(text)
	}
	switch isNumber := jsontext.Value(text).IsValid(); {
	case isNumber && !isHashOrNumber(text):
		w.json = append(w.json, text...)
		return nil
	case isNumber, bareDecimal.MatchString(text), notFinite.MatchString(text), otherBase.MatchString(text), grouped.MatchString(text):
		return w.marked(plainTag, text)
	}
	return w.quoted(text)
}

func (w *yamlWriter) marked(tag, text string) error {
	w.onMarker()
	return w.quoted("\x00" + tag + " " + text)
}

// restore returns the value that has no markers left. It leaves its argument as it is.
func restore(value item.Value, declared schema.Type) item.Value {
	members := value.Members()
	switch {
	case value.Kind() == item.KindString && strings.HasPrefix(value.Text(), marker):
		tag, text, _ := strings.Cut(value.Text()[1:], " ")
		return scalar(tag, text, declared)
	case value.Kind() == item.KindList:
		elements := make([]item.Value, len(value.Elements()))
		for i, element := range value.Elements() {
			elements[i] = restore(element, declared.Element())
		}
		return item.List(elements)
	case len(members) == 1 && members[0].Name == setMarker:
		return item.Set(restore(members[0].Value, declared).Elements())
	case value.Kind() == item.KindMap:
		restored := make([]item.Attr, len(members))
		for i, member := range members {
			restored[i] = item.Attr{Name: member.Name, Value: restore(member.Value, declared.Member(member.Name))}
		}
		return item.Map(item.New(restored))
	}
	return value
}

func scalar(tag, text string, declared schema.Type) item.Value {
	truth, isBool := boolWords[strings.ToLower(text)]
	switch wanted := declared.Stored(); {
	case tag == "!!binary":
		return item.Base64(strings.Join(strings.Fields(text), ""))
	case tag == "!!null" && isNull(text):
		return item.Null()
	case wanted == item.KindString, tag == "!!str":
		return item.String(text)
	case isBool && (tag == "!!bool" || (tag == plainTag && wanted == item.KindBool)):
		return item.Bool(truth)
	case tag == "!!int", tag == "!!float", tag == plainTag && (wanted == item.KindNumber || notFinite.MatchString(text) || bareDecimal.MatchString(text)):
		return number(text)
	case tag != plainTag:
		return item.Invalid(fmt.Errorf("the value does not fit its tag %s", tag))
	case isHashOrNumber(text):
		return item.Invalid(errors.New("digits around an e may be text or a number; put it in quotes, or declare it a `string` or a `number` in `schema`"))
	}
	return item.String(text)
}

// number reads any of YAML's notations but octal with a bare 0, which its versions disagree on.
func number(text string) item.Value {
	// No number of more digits than this, in any base, fits DynamoDB.
	const maxDigits = 500
	if notFinite.MatchString(text) {
		return item.Invalid(errors.New("DynamoDB cannot store NaN or infinity; put it in quotes if it is text"))
	}
	text = strings.ReplaceAll(text, "_", "")
	if len(text) <= maxDigits && otherBase.MatchString(text) {
		if whole, ok := new(big.Int).SetString(text, 0); ok {
			text = whole.String()
		}
	}
	return item.Number(text)
}
