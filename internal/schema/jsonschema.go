package schema

import (
	"github.com/go-json-experiment/json"
)

type jsonSchema struct {
	Dialect              string                `json:"$schema,omitzero"`
	Title                string                `json:"title,omitzero"`
	Type                 jsonSchemaType        `json:"type"`
	ContentEncoding      string                `json:"contentEncoding,omitzero"`
	Properties           map[string]jsonSchema `json:"properties,omitzero"`
	Required             []string              `json:"required,omitzero"`
	AdditionalProperties *jsonSchema           `json:"additionalProperties,omitzero"`
	Items                *jsonSchema           `json:"items,omitzero"`
	UniqueItems          bool                  `json:"uniqueItems,omitzero"`
}

type jsonSchemaType struct {
	name     string
	nullable bool
}

func (t jsonSchemaType) MarshalJSON() ([]byte, error) {
	if t.nullable {
		return json.Marshal([]string{t.name, "null"})
	}
	return json.Marshal(t.name)
}

// JSONSchema describes the attribute's values as plain JSON, in draft 2020-12.
func (a Attribute) JSONSchema(title string) ([]byte, error) {
	document := a.jsonSchema()
	document.Dialect, document.Title = "https://json-schema.org/draft/2020-12/schema", title
	return json.Marshal(document, json.Deterministic(true))
}

func (a Attribute) jsonSchema() jsonSchema {
	s := jsonSchema{Type: jsonSchemaType{a.Type.kind.String(), a.Nullable}}
	switch a.Type.kind {
	case KindBool:
		s.Type.name = "boolean"
	case KindBinary:
		s.Type.name, s.ContentEncoding = "string", "base64"
	case KindList, KindSet:
		s.Type.name, s.Items, s.UniqueItems = "array", new(a.Parts[0].jsonSchema()), a.Type.kind == KindSet
	case KindMap:
		s.Type.name, s.AdditionalProperties = "object", new(a.Parts[0].jsonSchema())
	case KindObject:
		s.Properties = make(map[string]jsonSchema, len(a.Parts))
		for _, member := range a.Parts {
			s.Properties[member.Name] = member.jsonSchema()
			if !member.Nullable {
				s.Required = append(s.Required, member.Name)
			}
		}
	default: // string and number go by the same name
	}
	return s
}
