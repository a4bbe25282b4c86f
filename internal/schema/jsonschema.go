package schema

import (
	"encoding/json/v2"
	"maps"
	"slices"

	"golang.org/x/text/unicode/norm"

	"terraform-provider-dynamodb/internal/item"
)

type jsonSchema struct {
	Dialect              string                `json:"$schema,omitzero"`
	Title                string                `json:"title,omitzero"`
	Type                 jsonTypes             `json:"type,omitzero"`
	ContentEncoding      string                `json:"contentEncoding,omitzero"`
	Properties           map[string]jsonSchema `json:"properties,omitzero"`
	Required             []string              `json:"required,omitzero"`
	AdditionalProperties *jsonSchema           `json:"additionalProperties,omitzero"`
	Items                *jsonSchema           `json:"items,omitzero"`
	UniqueItems          bool                  `json:"uniqueItems,omitzero"`
}

type jsonTypes []string

func (t jsonTypes) MarshalJSON() ([]byte, error) {
	if len(t) == 1 {
		return json.Marshal(t[0])
	}
	return json.Marshal([]string(t))
}

var jsonTypeOf = map[item.Kind]string{
	item.KindString: "string", item.KindBinary: "string", item.KindNumber: "number", item.KindBool: "boolean", item.KindMap: "object",
	item.KindList: "array", item.KindStringSet: "array", item.KindNumberSet: "array", item.KindBinarySet: "array",
}

// JSONSchema returns a document, in draft 2020-12, that accepts each added item as plain JSON.
func (in *Inference) JSONSchema(title string) ([]byte, error) {
	document := in.rootOrKeys().jsonSchema()
	document.Dialect, document.Title = "https://json-schema.org/draft/2020-12/schema", title
	return json.Marshal(document, json.Deterministic(true))
}

func (t *tally) jsonSchema() jsonSchema {
	var s jsonSchema
	for _, kind := range t.kinds() {
		if !slices.Contains(s.Type, jsonTypeOf[kind]) {
			s.Type = append(s.Type, jsonTypeOf[kind])
		}
	}
	if t.counts[item.KindNull] > 0 {
		s.Type = append(s.Type, "null")
	}
	if t.counts[item.KindBinary] > 0 && t.counts[item.KindString] == 0 {
		s.ContentEncoding = "base64"
	}
	if slices.Contains(s.Type, "array") {
		s.Items, s.UniqueItems = new(t.allElements().jsonSchema()), t.counts[item.KindList] == 0
	}
	if t.anyMember != nil {
		s.AdditionalProperties = new(t.anyMember.jsonSchema())
	} else if t.counts[item.KindMap] > 0 {
		s.Properties = make(map[string]jsonSchema, len(t.members))
	}
	for _, name := range slices.Sorted(maps.Keys(t.members)) {
		// Terraform's jsondecode fails on a key that is not normalised, and the normal one is another attribute's.
		if norm.NFC.IsNormalString(name) {
			s.Properties[name] = t.members[name].jsonSchema()
		}
		if t.members[name].total() == t.counts[item.KindMap] {
			s.Required = append(s.Required, name)
		}
	}
	return s
}
