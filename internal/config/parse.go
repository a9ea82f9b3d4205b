package config

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"regexp"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
	"go.yaml.in/yaml/v4"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

const (
	maxBytes  = 1 << 20
	maxValues = 1 << 20 // after YAML's aliases have been expanded
	maxDepth  = 100
)

var errTooLarge = errors.New("it is over the limit of 1 MiB for a config")

// TextReader reads UTF-8, or the UTF-8 or UTF-16 that follows a byte order mark.
func TextReader(r io.Reader) io.Reader { return transform.NewReader(r, TextDecoder()) }

// TextDecoder returns the decoder of a TextReader, for a caller that chains it with another.
func TextDecoder() transform.Transformer { return unicode.BOMOverride(transform.Nop) }

// ReadFile returns the documents in a YAML or JSON file.
func ReadFile(path string) ([]*Tree, error) {
	data, err := readText(path)
	if err != nil {
		return nil, err
	}
	documents, err := Parse(data)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return documents, nil
}

func readText(path string) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return io.ReadAll(io.LimitReader(TextReader(file), maxBytes+1))
}

// ReadYAML returns the roots of a file's documents, which know their lines.
func ReadYAML(path string) (roots []*yaml.Node, err error) {
	data, err := readText(path)
	if err != nil {
		return nil, err
	}
	if len(data) > maxBytes {
		return nil, fmt.Errorf("%s: it is over the limit of 1 MiB", path)
	}
	for decoder := yaml.NewDecoder(bytes.NewReader(data)); ; {
		var document yaml.Node
		if err := decoder.Decode(&document); errors.Is(err, io.EOF) {
			return roots, nil
		} else if err != nil {
			return nil, fmt.Errorf("%s: %w", path, ExplainYAML(err, data))
		}
		if root := document.Content[0]; root.Tag != "!!null" {
			roots = append(roots, root)
		}
	}
}

// Parse returns the documents in YAML, or in JSON objects one after another.
// It leaves out those that are empty.
func Parse(data []byte) ([]*Tree, error) {
	if len(data) > maxBytes {
		return nil, errTooLarge
	}
	documents, err := parseJSON(data)
	if err != nil {
		// YAML takes nearly all JSON too, and its errors name a line.
		documents, err = parseYAML(data)
	}
	if err != nil {
		return nil, err
	}
	documents = slices.DeleteFunc(documents, func(t *Tree) bool { return t == nil })
	if len(documents) == 0 {
		return nil, errors.New("it holds no settings")
	}
	return documents, nil
}

func parseJSON(data []byte) (documents []*Tree, err error) {
	decoder := jsontext.NewDecoder(bytes.NewReader(data))
	for {
		document, err := fromJSON(decoder)
		if errors.Is(err, io.EOF) {
			return documents, nil
		}
		if err != nil {
			return nil, err
		}
		documents = append(documents, document)
	}
}

func fromJSON(decoder *jsontext.Decoder) (*Tree, error) {
	token, err := decoder.ReadToken()
	if err != nil || token.Kind() == 'n' {
		return nil, err
	}
	if token.Kind() != '{' && token.Kind() != '[' {
		return &Tree{kind: scalarKind, text: token.String(), quoted: token.Kind() == '"'}, nil
	}
	t := &Tree{}
	if token.Kind() == '[' {
		t.kind = listKind
	}
	for decoder.PeekKind() != '}' && decoder.PeekKind() != ']' {
		itemOrKey, err := fromJSON(decoder)
		if err != nil {
			return nil, err
		}
		if t.kind == listKind {
			t.items = append(t.items, itemOrKey)
			continue
		}
		value, err := fromJSON(decoder)
		if err != nil {
			return nil, err
		}
		t.put(itemOrKey.Text(), value)
	}
	_, err = decoder.ReadToken()
	return t, err
}

func parseYAML(data []byte) (documents []*Tree, err error) {
	decoder := yaml.NewDecoder(bytes.NewReader(data))
	budget := maxValues
	for {
		var node yaml.Node
		err := decoder.Decode(&node)
		if errors.Is(err, io.EOF) {
			return documents, nil
		}
		if err != nil {
			return nil, ExplainYAML(err, data)
		}
		document, err := fromYAML(&node, 0, &budget)
		if err != nil {
			return nil, err
		}
		documents = append(documents, document)
	}
}

var fence = regexp.MustCompile("(?m)^[ \\t]*```")

// ExplainYAML names the usual causes of an error in some YAML.
func ExplainYAML(err error, data []byte) error {
	load, ok := errors.AsType[*yaml.LoadError](err)
	if !ok {
		return err
	}
	switch {
	case fence.Match(data):
		line := 1 + bytes.Count(data[:fence.FindIndex(data)[0]], []byte("\n"))
		return fmt.Errorf("line %d is a Markdown fence, which was pasted with the text: delete the lines of backticks", line)
	case strings.Contains(load.Message, "unknown anchor"):
		// This error quotes the file, most often a password that starts with an asterisk.
		return fmt.Errorf("line %d: a value starts with *, which YAML reads as an alias: put it in quotes", load.Mark.Line)
	case indentedWithTab(data, load.Mark.Line) && !strings.Contains(load.ContextMsg, "flow") && !strings.Contains(load.ContextMsg, "quoted"):
		return fmt.Errorf("line %d is indented with a tab, which YAML does not allow: replace each tab at the start of a line with spaces", load.Mark.Line)
	case load.ContextMsg != "" && load.ContextMark.Line < load.Mark.Line:
		// A quote or bracket left open is noticed far below the line to mend.
		return fmt.Errorf("%w, %s that starts on line %d", err, load.ContextMsg, load.ContextMark.Line)
	}
	return err
}

// indentedWithTab reports whether a line, counted from 1, has a tab in its
// indentation. Tabs are welcome in JSON, so they are never its fault.
func indentedWithTab(data []byte, number int) bool {
	lines := strings.Split(string(data), "\n")
	if number < 1 || number > len(lines) || bytes.HasPrefix(bytes.TrimSpace(data), []byte("{")) {
		return false
	}
	return strings.HasPrefix(strings.TrimLeft(lines[number-1], " -"), "\t")
}

func fromYAML(node *yaml.Node, depth int, budget *int) (*Tree, error) {
	*budget--
	if *budget < 0 || depth > maxDepth {
		return nil, fmt.Errorf("line %d: aliases or nesting make the config too large", node.Line)
	}
	switch node.Kind {
	case yaml.DocumentNode:
		return fromYAML(node.Content[0], depth, budget)
	case yaml.AliasNode:
		return fromYAML(node.Alias, depth+1, budget)
	case yaml.ScalarNode:
		tag := node.ShortTag()
		switch {
		case tag == "!!null":
			return nil, nil
		case len(tag) < 2 || tag[1] != '!':
			return nil, fmt.Errorf("line %d: a value starts with !, which YAML reads as a tag: put it in quotes", node.Line)
		default:
			return &Tree{kind: scalarKind, text: node.Value, quoted: tag == "!!str"}, nil
		}
	}

	var children []*Tree
	for _, child := range node.Content {
		t, err := fromYAML(child, depth+1, budget)
		if err != nil {
			return nil, err
		}
		children = append(children, t)
	}
	if node.Kind == yaml.SequenceNode {
		return &Tree{kind: listKind, items: children}, nil
	}
	t := &Tree{}
	var merged []*Tree
	for i := 0; i+1 < len(children); i += 2 {
		key, value := children[i].Text(), children[i+1]
		switch {
		case node.Content[i].ShortTag() == "!!merge" && value != nil:
			merged = append(merged, value)
			merged = append(merged, value.items...)
		case t.Has(key):
			return nil, fmt.Errorf("line %d: the key %q is given twice: keep one, or separate two adapters with a line of ---", node.Content[i].Line, key)
		default:
			t.put(key, value)
		}
	}
	for _, source := range merged {
		for _, key := range source.Keys() {
			if !t.Has(key) {
				t.put(key, source.Get(key))
			}
		}
	}
	return t, nil
}
