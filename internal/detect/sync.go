package detect

import (
	"io"

	"go.yaml.in/yaml/v4"
)

// WriteSyncFile writes rules, and any false-positive records, as one file for "limacharlie sync push".
func WriteSyncFile(w io.Writer, rules []*Rule, falsePositives ...*FalsePositive) error {
	records := &yaml.Node{Kind: yaml.MappingNode}
	for _, rule := range rules {
		records.Content = append(records.Content, scalar(rule.Name), expand(rule.source))
	}
	file := mapping("version", scalar("3"))
	hives, exceptions := mapping("dr-general", records), &yaml.Node{Kind: yaml.MappingNode}
	for _, fp := range falsePositives {
		exceptions.Content = append(exceptions.Content, scalar(fp.Name), fp.record)
	}
	if len(falsePositives) > 0 {
		hives.Content = append(hives.Content, scalar("fp"), exceptions)
	}
	file.Content = append(file.Content, scalar("hives"), hives)

	encoder := yaml.NewEncoder(w)
	encoder.SetIndent(2)
	if err := encoder.Encode(file); err != nil {
		return err
	}
	return encoder.Close()
}

// expand copies a node with its aliases written out, so that each rule stands
// alone. It leaves out comments, which speak of the rule's place in its file.
func expand(node *yaml.Node) *yaml.Node {
	node = resolve(node)
	copied := &yaml.Node{Kind: node.Kind, Style: node.Style, Tag: node.Tag, Value: node.Value}
	for _, child := range node.Content {
		copied.Content = append(copied.Content, expand(child))
	}
	return copied
}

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
