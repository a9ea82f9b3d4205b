package detect

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"go.yaml.in/yaml/v4"
)

// condition is a node of a rule's detect, as it is written.
type condition struct {
	Target string   `yaml:"target"`
	Event  string   `yaml:"event"`
	Events []string `yaml:"events"`

	Op    string      `yaml:"op"`
	Not   bool        `yaml:"not"`
	Rules []condition `yaml:"rules"`
	Rule  *condition  `yaml:"rule"`

	Path          string    `yaml:"path"`
	Value         yaml.Node `yaml:"value"`
	Re            *string   `yaml:"re"`
	CaseSensitive *bool     `yaml:"case sensitive"`
	Truthy        bool      `yaml:"truthy"`
	LengthOf      bool      `yaml:"length of"`
	Max           int       `yaml:"max"`
	Seconds       int64     `yaml:"seconds"`
	CIDR          string    `yaml:"cidr"`
	Count         int       `yaml:"count"`

	WithEvents   *condition `yaml:"with events"`
	Within       int        `yaml:"within"` // seconds
	IsStateless  bool       `yaml:"is stateless"`
	ReportLatest bool       `yaml:"report latest event"`

	Unknown map[string]yaml.Node `yaml:",inline"`
}

// subject is what a rule judges: an event, or another rule's detection.
type subject struct {
	kind string // the event's type, or the detection's name
	root *value
}

// matcher is a condition that is ready to run.
type matcher func(subject) bool

func (c condition) eventTypes() []string {
	if c.Event != "" {
		return append([]string{c.Event}, c.Events...)
	}
	return c.Events
}

// compile checks the condition and all below it.
func (c condition) compile() (matcher, error) {
	tree, err := c.compileTree()
	if err != nil {
		return nil, err
	}
	return tree.matcher(), nil
}

func (c condition) compileTree() (t tree, err error) {
	t = tree{types: c.eventTypes(), isNegated: c.Not, isOr: c.Op == "or"}
	if c.Op == "and" || c.Op == "or" {
		t.parts, err = c.compileParts()
	} else {
		t.leaf, err = c.compileOperator()
		t.path = parsePath(c.Path)
		t.testsTypeAlone = c.Op == "is" && c.Path == typePath && !strings.HasPrefix(resolve(&c.Value).Value, "<<")
	}
	switch {
	case err != nil:
		return t, err
	case c.WithEvents != nil:
		return t, errors.New(`"with events" can be run only at the top of detect`)
	case len(c.Unknown) > 0:
		return t, unknownKey(c.Unknown)
	}
	return t, nil
}

// unknownKey returns the error for keys that are not known. It names the first in alphabetical order.
func unknownKey(keys map[string]yaml.Node) error {
	key := slices.Min(slices.Collect(maps.Keys(keys)))
	return fmt.Errorf("line %d: the key %q is misspelt, or is one that only LimaCharlie can run", keys[key].Line, key)
}

func (c condition) compileOperator() (leaf, error) {
	if c.Op == "" {
		return leaf{}, errors.New("a condition has no op")
	}
	compile, known := comparisons[c.Op]
	switch {
	case !known && c.Op != "scope":
		names := append(slices.Sorted(maps.Keys(comparisons)), "scope", "and", "or")
		return leaf{}, fmt.Errorf("unknown operator %q: those that can be run here are %s", c.Op, strings.Join(names, ", "))
	case c.Path == "":
		return leaf{}, fmt.Errorf("%q needs a path, such as event/name", c.Op)
	case c.Op == "scope":
		return c.compileScope()
	}
	match, err := compile(c)
	if err != nil {
		return leaf{}, fmt.Errorf("%q on %s: %w", c.Op, c.Path, err)
	}
	return match, nil
}

func (c condition) compileParts() ([]tree, error) {
	if len(c.Rules) == 0 {
		return nil, fmt.Errorf("%q needs a list of rules", c.Op)
	}
	parts := make([]tree, len(c.Rules))
	for i, rule := range c.Rules {
		part, err := rule.compileTree()
		if err != nil {
			return nil, err
		}
		parts[i] = part
	}
	return parts, nil
}

// compileScope makes each value at the path the event of the inner rule, in turn.
func (c condition) compileScope() (leaf, error) {
	if c.Rule == nil {
		return leaf{}, errors.New(`"scope" needs a rule`)
	}
	inner, err := c.Rule.compile()
	if err != nil {
		return leaf{}, err
	}
	at := parsePath(c.Path)
	return leaf{holds: func(s subject) bool {
		return at.reaches(s.root, orAnyItem(func(v *value) bool {
			return inner(subject{kind: s.kind, root: object(v.named("event"))})
		}))
	}}, nil
}

// columns returns the keys at the top of an event that a condition tests.
func (c condition) columns() (names []string) {
	for _, path := range c.paths() {
		name, isOfEvent := strings.CutPrefix(path, "event/")
		if isOfEvent && !strings.Contains(name, "/") {
			names = append(names, name)
		}
	}
	return names
}
