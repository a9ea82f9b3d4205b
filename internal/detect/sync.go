package detect

import (
	"errors"
	"io"
	"slices"

	"github.com/go-json-experiment/json"
	"go.yaml.in/yaml/v4"
)

// WriteSyncFile writes rules as one file for "limacharlie sync push".
func WriteSyncFile(w io.Writer, rules []*Rule) error {
	detections := &yaml.Node{Kind: yaml.MappingNode}
	for _, rule := range rules {
		if err := addRecord(detections, rule.Name, rule.source); err != nil {
			return err
		}
	}
	hives := mapping("dr-general", detections)

	file := mapping("version", scalar("3"))
	file.Content = append(file.Content, scalar("hives"), hives)
	const neverFold = -1
	dumper, err := yaml.NewDumper(w, yaml.WithV3Defaults(), yaml.WithIndent(2), yaml.WithLineWidth(neverFold))
	if err != nil {
		return err
	}
	return errors.Join(dumper.Dump(file), dumper.Close())
}

// RecordJSON returns a rule as a hive stores it: an object with data and usr_mtd.
func (r *Rule) RecordJSON() ([]byte, error) {
	hive := &yaml.Node{Kind: yaml.MappingNode}
	if err := addRecord(hive, r.Name, r.source); err != nil {
		return nil, err
	}
	var records map[string]any // A rule may have any shape that LimaCharlie takes.
	if err := hive.Decode(&records); err != nil {
		return nil, err
	}
	return json.Marshal(records[r.Name], json.Deterministic(true))
}

// addRecord adds a record to a hive. The record is either a node that was read from a file, or a struct.
func addRecord(hive *yaml.Node, name string, record any) error {
	node, wasRead := record.(*yaml.Node)
	if !wasRead {
		node = &yaml.Node{}
		if err := node.Encode(record); err != nil {
			return err
		}
	}
	hive.Content = append(hive.Content, scalar(name), expand(node))
	return nil
}

// expand copies a node with its aliases written out, so that each rule stands
// alone. It leaves out comments, and puts each comparison and each test's event on one line.
func expand(node *yaml.Node) *yaml.Node {
	node = resolve(node)
	copied := &yaml.Node{Kind: node.Kind, Style: node.Style, Tag: node.Tag, Value: node.Value}
	if isOneLiner(node) {
		copied.Style = yaml.FlowStyle
	}
	for _, child := range node.Content {
		copied.Content = append(copied.Content, expand(child))
	}
	return copied
}

// isOneLiner reports whether a node is a comparison within a list, or the event of a test.
func isOneLiner(node *yaml.Node) bool {
	if node.Kind != yaml.MappingNode {
		return false
	}
	var keys []string
	for entry := range slices.Chunk(node.Content, 2) {
		keys = append(keys, entry[0].Value)
	}
	isComparison := slices.Contains(keys, "path") && keys[0] == "op"
	return isComparison || slices.Contains(keys, "routing")
}

// resolve returns the node that an alias stands for. Any other node is returned as it is.
func resolve(node *yaml.Node) *yaml.Node {
	if node.Kind == yaml.AliasNode {
		return node.Alias
	}
	return node
}

func scalar(text string) *yaml.Node { return &yaml.Node{Kind: yaml.ScalarNode, Value: text} }

func mapping(key string, value *yaml.Node) *yaml.Node {
	return &yaml.Node{Kind: yaml.MappingNode, Content: []*yaml.Node{scalar(key), value}}
}
