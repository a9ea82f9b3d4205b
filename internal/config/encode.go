package config

import (
	"fmt"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"time"

	"go.yaml.in/yaml/v4"

	"github.com/uspadapters/usp-adapters/internal/when"
)

const mask = "********"

// Encode writes settings as a YAML document of the given type of adapter. It
// leaves out what is empty, and masks what has a secret tag or masks itself.
func Encode(adapterType string, settings any) ([]byte, error) {
	body, err := encode(reflect.ValueOf(settings), "")
	if err != nil {
		return nil, err
	}
	document := &yaml.Node{Kind: yaml.MappingNode, Content: []*yaml.Node{plain(adapterType), body}}
	return yaml.Dump(document, yaml.WithIndent(2), yaml.WithLineWidth(-1))
}

func plain(text string) *yaml.Node { return &yaml.Node{Kind: yaml.ScalarNode, Value: text} }

func scalar[T any](value T) (*yaml.Node, error) {
	node := &yaml.Node{}
	return node, node.Encode(value)
}

// encode takes the secret tag of the field that v is, or is a part of.
func encode(v reflect.Value, secretTag string) (*yaml.Node, error) {
	switch v.Kind() {
	case reflect.Invalid:
		return plain("null"), nil
	case reflect.Pointer, reflect.Interface:
		return encode(v.Elem(), secretTag)
	case reflect.String:
		return scalar(printable(v, secretTag))
	case reflect.Slice:
		return encodeList(v, secretTag)
	case reflect.Map:
		return encodeMap(v, secretTag)
	case reflect.Struct:
		return encodeStruct(v)
	default:
		if v.Type() == durationType {
			return plain(when.Short(time.Duration(v.Int()))), nil
		}
		return scalar(v.Interface())
	}
}

func encodeList(v reflect.Value, secretTag string) (*yaml.Node, error) {
	node := &yaml.Node{Kind: yaml.SequenceNode}
	for _, value := range v.Seq2() {
		child, err := encode(value, secretTag)
		if err != nil {
			return nil, err
		}
		node.Content = append(node.Content, child)
	}
	return node, nil
}

func encodeMap(v reflect.Value, secretTag string) (*yaml.Node, error) {
	node := &yaml.Node{Kind: yaml.MappingNode}
	keys := v.MapKeys()
	slices.SortFunc(keys, func(a, b reflect.Value) int { return strings.Compare(a.String(), b.String()) })
	for _, key := range keys {
		name, err := scalar(key.String())
		if err != nil {
			return nil, err
		}
		child, err := encode(v.MapIndex(key), secretTag)
		if err != nil {
			return nil, err
		}
		node.Content = append(node.Content, name, child)
	}
	return node, nil
}

func encodeStruct(v reflect.Value) (*yaml.Node, error) {
	node := &yaml.Node{Kind: yaml.MappingNode}
	for _, f := range fieldsOf(v.Type()) {
		value := v.FieldByIndex(f.Index)
		if value.IsZero() {
			continue
		}
		child, err := encode(value, f.Tag.Get("secret"))
		if err != nil {
			return nil, err
		}
		if f.key == "" {
			node.Content = append(node.Content, child.Content...)
		} else {
			node.Content = append(node.Content, plain(f.key), child)
		}
	}
	return node, nil
}

// bareBase64 matches a key that was pasted without the lines around it.
var bareBase64 = regexp.MustCompile(`^[A-Za-z0-9+/= ]{64,}$`)

// printable returns a piece of text without the secrets that it may hold.
func printable(v reflect.Value, secretTag string) string {
	if IsReference(v.String()) { // It names a secret, and is none.
		return v.String()
	}
	text := fmt.Sprint(v.Interface())
	isPEM := strings.Contains(text, "-----") || strings.Contains(text, "\n") || bareBase64.MatchString(text)
	switch {
	case text == "", secretTag == "", secretTag == "pem" && !isPEM:
		return text
	case secretTag == "url":
		return maskURL(text)
	}
	return mask
}

// maskURL hides a URL's user, password and query. It does not parse the URL,
// because an unescaped / or # in a password would pass for the end of the host.
func maskURL(text string) string {
	scheme := ""
	for _, known := range []string{"http://", "https://", "ws://", "wss://", "socks5://", "socks5h://"} {
		if strings.HasPrefix(text, known) {
			scheme = known
		}
	}
	address, query, hasQuery := strings.Cut(text[len(scheme):], "?")
	if strings.Contains(query, "@") { // There is no telling the password from the query.
		return scheme + mask
	}
	if at := strings.LastIndex(address, "@"); at >= 0 {
		address = mask + address[at:]
	}
	if hasQuery {
		address += "?" + mask
	}
	return scheme + address
}
