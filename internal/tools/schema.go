package tools

import (
	"encoding/json"
	"reflect"
	"strconv"
	"strings"

	"github.com/google/jsonschema-go/jsonschema"
)

// A schemer is an argument type that gives its own schema, such as one that takes several forms.
// The method must have a value receiver.
type schemer interface {
	schema() *jsonschema.Schema
}

// schemaOf describes a Go type as JSON Schema. A struct accepts no other keys than its fields,
// those of embedded structs included. A pointer tells an omitted value from a zero one. The tags
// of a field are:
//
//	json:"name"
//	doc:"one short sentence for the model"
//	required:"true"  a string must then not be empty either
//	min:"1" max:"9"  the range of a number, or the length of a string or list
//	enum:"a,b"       the values of a string, or of the strings in a list
//	default:"a"      filled in for an omitted argument; in a nested struct it is only advertised
func schemaOf(t reflect.Type) *jsonschema.Schema {
	if t.Kind() == reflect.Pointer {
		return schemaOf(t.Elem())
	}
	if own, ok := reflect.Zero(t).Interface().(schemer); ok {
		return own.schema()
	}
	switch t.Kind() {
	case reflect.String:
		return &jsonschema.Schema{Type: "string"}
	case reflect.Bool:
		return &jsonschema.Schema{Type: "boolean"}
	case reflect.Int, reflect.Int64:
		return &jsonschema.Schema{Type: "integer"}
	case reflect.Float64:
		return &jsonschema.Schema{Type: "number"}
	case reflect.Slice:
		return &jsonschema.Schema{Type: "array", Items: schemaOf(t.Elem())}
	case reflect.Map:
		return &jsonschema.Schema{Type: "object", AdditionalProperties: schemaOf(t.Elem())}
	case reflect.Struct:
		return objectSchema(t)
	default:
		panic("no schema for an argument of type " + t.String())
	}
}

func objectSchema(t reflect.Type) *jsonschema.Schema {
	nothing := &jsonschema.Schema{Not: &jsonschema.Schema{}}
	object := &jsonschema.Schema{Type: "object", Properties: map[string]*jsonschema.Schema{}, AdditionalProperties: nothing}
	for _, field := range reflect.VisibleFields(t) {
		name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
		if name == "" || name == "-" {
			continue
		}
		object.Properties[name] = fieldSchema(field)
		object.PropertyOrder = append(object.PropertyOrder, name)
		if field.Tag.Get("required") == "true" {
			object.Required = append(object.Required, name)
		}
	}
	return object
}

func fieldSchema(field reflect.StructField) *jsonschema.Schema {
	s := schemaOf(field.Type)
	if doc := field.Tag.Get("doc"); doc != "" {
		s.Description = doc
	}
	low, high := field.Tag.Get("min"), field.Tag.Get("max")
	switch s.Type {
	case "array":
		s.MinItems, s.MaxItems = bound[int](low), bound[int](high)
	case "string":
		if low == "" && field.Tag.Get("required") == "true" {
			low = "1"
		}
		s.MinLength, s.MaxLength = bound[int](low), bound[int](high)
	default:
		s.Minimum, s.Maximum = bound[float64](low), bound[float64](high)
	}
	if values := field.Tag.Get("enum"); values != "" {
		limited := s
		if s.Items != nil {
			limited = s.Items
		}
		for value := range strings.SplitSeq(values, ",") {
			limited.Enum = append(limited.Enum, value)
		}
	}
	if value := field.Tag.Get("default"); value != "" {
		if s.Type == "string" {
			value = strconv.Quote(value)
		}
		s.Default = json.RawMessage(value)
	}
	return s
}

func bound[N int | float64](tag string) *N {
	n, err := strconv.Atoi(tag)
	if err != nil {
		return nil
	}
	return new(N(n))
}

// defaults returns the JSON object of an object schema's default values.
func defaults(object *jsonschema.Schema) []byte {
	var members []string
	for name, property := range object.Properties {
		if property.Default != nil {
			members = append(members, strconv.Quote(name)+":"+string(property.Default))
		}
	}
	return []byte("{" + strings.Join(members, ",") + "}")
}
