package detect

import "go.yaml.in/yaml/v4"

// Test is a condition that a program writes, in the form that LimaCharlie reads.
type Test struct {
	// Target and Events are for the condition at the top of a rule.
	Target string   `yaml:"target,omitempty"`
	Events []string `yaml:"events,omitempty,flow"`

	Op    string `yaml:"op"`
	Path  string `yaml:"path,omitempty"`
	Value any    `yaml:"value,omitempty"` // a text, a number or a boolean
	Re    string `yaml:"re,omitempty"`
	CIDR  string `yaml:"cidr,omitempty"`
	// Truthy makes "exists" false of an empty text.
	Truthy        bool   `yaml:"truthy,omitempty"`
	CaseSensitive *bool  `yaml:"case sensitive,omitempty"`
	Not           bool   `yaml:"not,omitempty"`
	Rules         []Test `yaml:"rules,omitempty"`
}

// AnyOf returns the test that passes if one of some does.
func AnyOf(tests ...Test) Test { return joined("or", tests) }

// AllOf returns the test that passes if each of some does.
func AllOf(tests ...Test) Test { return joined("and", tests) }

// joined leaves out the levels that add nothing: a list of one, and a list within one of its own kind.
func joined(op string, tests []Test) Test {
	if len(tests) == 1 {
		return tests[0]
	}
	whole := Test{Op: op}
	for _, test := range tests {
		if test.Op == op && !test.Not {
			whole.Rules = append(whole.Rules, test.Rules...)
		} else {
			whole.Rules = append(whole.Rules, test)
		}
	}
	return whole
}

// MarshalYAML writes a comparison on one line.
func (t Test) MarshalYAML() (any, error) {
	type fields Test // which lacks this method
	var node yaml.Node
	err := node.Encode(fields(t))
	if len(t.Rules) == 0 && len(t.Events) == 0 {
		node.Style = yaml.FlowStyle
	}
	return &node, err
}
