package detect

import "slices"

// MayMatch reports whether the rule could match an event, when only its type and some of its columns are known.
func (r *Rule) MayMatch(eventType string, columns map[string]string) bool {
	if !r.Reads(eventType) {
		return false
	}
	routing := object(value{name: "event_type", kind: stringKind, text: eventType})
	event := object()
	for name, text := range columns {
		event.parts = append(event.parts, value{name: name, kind: stringKind, text: text})
	}
	known := subject{kind: eventType, root: object(event.named("event"), routing.named("routing"))}
	return r.condition.mayHold(known)
}

// mayHold reports whether the condition could be true. A comparison with a missing value could go either way.
func (c condition) mayHold(known subject) bool {
	mayHold := func(part condition) bool { return part.mayHold(known) }
	cannotHold := func(part condition) bool { return !part.mayHold(known) }
	switch {
	case c.Op == "or" && !c.Not:
		return slices.ContainsFunc(c.Rules, mayHold)
	case c.Op == "and" && !c.Not:
		return !slices.ContainsFunc(c.Rules, cannotHold)
	}
	isKnown := c.Path != "" && parsePath(c.Path).reaches(known.root, func(*value) bool { return true })
	if !isKnown {
		return true
	}
	matches, err := c.compile()
	return err != nil || matches(known)
}

// Paths returns the paths that the rule's condition tests.
func (r *Rule) Paths() []string { return r.condition.paths() }

func (c condition) paths() (all []string) {
	if c.Path != "" {
		all = append(all, c.Path)
	}
	for _, part := range c.Rules {
		all = append(all, part.paths()...)
	}
	return all
}
