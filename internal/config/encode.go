package config

import (
	"fmt"
	"reflect"
	"time"

	"go.yaml.in/yaml/v4"

	"github.com/uspadapters/usp-adapters/internal/when"
)

// Encode writes settings as a YAML document of the given type of adapter. It
// leaves out what is empty, and secrets mask themselves.
func Encode(adapterType string, settings any) ([]byte, error) {
	body, err := encode(reflect.ValueOf(settings))
	if err != nil {
		return nil, err
	}
	return yaml.Dump(&yaml.Node{Kind: yaml.MappingNode, Content: []*yaml.Node{plain(adapterType), body}}, yaml.WithIndent(2), yaml.WithLineWidth(-1))
}

func plain(text string) *yaml.Node { return &yaml.Node{Kind: yaml.ScalarNode, Value: text} }

func encode(v reflect.Value) (*yaml.Node, error) {
	v = reflect.Indirect(v)
	node := &yaml.Node{}
	switch {
	case v.Type() == durationType:
		return plain(when.Short(time.Duration(v.Int()))), nil
	case v.Kind() == reflect.String && IsReference(v.String()): // It names a secret, and is none.
		return node, node.Encode(v.String())
	case v.Kind() == reflect.String:
		return node, node.Encode(fmt.Sprint(v.Interface()))
	case v.Kind() == reflect.Slice:
		node.Kind = yaml.SequenceNode
		for _, value := range v.Seq2() {
			child, err := encode(value)
			if err != nil {
				return nil, err
			}
			node.Content = append(node.Content, child)
		}
	case v.Kind() == reflect.Struct:
		node.Kind = yaml.MappingNode
		for _, f := range fieldsOf(v.Type()) {
			value := v.FieldByIndex(f.Index)
			if value.IsZero() {
				continue
			}
			child, err := encode(value)
			if err != nil {
				return nil, err
			}
			if f.key == "" {
				node.Content = append(node.Content, child.Content...)
			} else {
				node.Content = append(node.Content, plain(f.key), child)
			}
		}
	default:
		return node, node.Encode(v.Interface())
	}
	return node, nil
}
