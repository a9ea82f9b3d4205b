package detect

import "fmt"

// Test is a condition that a program writes, in the form that LimaCharlie reads.
type Test struct {
	// Target, and Event or Events, are for the condition at the top of a rule.
	Target string   `yaml:"target,omitempty"`
	Event  string   `yaml:"event,omitempty"`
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

// asRead returns the test as if it had been read from a file.
func (t Test) asRead() condition {
	c := condition{
		Target:        t.Target,
		Event:         t.Event,
		Events:        t.Events,
		Op:            t.Op,
		Path:          t.Path,
		CIDR:          t.CIDR,
		Truthy:        t.Truthy,
		CaseSensitive: t.CaseSensitive,
		Not:           t.Not,
	}
	if t.Re != "" {
		c.Re = &t.Re
	}
	if t.Value != nil {
		c.Value = *scalar(fmt.Sprint(t.Value))
	}
	if _, isText := t.Value.(string); isText {
		c.Value.Tag = "!!str"
	}
	for _, part := range t.Rules {
		c.Rules = append(c.Rules, part.asRead())
	}
	return c
}
