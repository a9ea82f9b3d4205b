package rules

import (
	"strconv"
	"strings"

	"go.yaml.in/yaml/v4"
)

// SourceTests returns the tests that are written in each rule's source, by the id that is written there.
func SourceTests() map[string]*yaml.Node {
	tests := map[string]*yaml.Node{}
	for id := range builtIn().sources {
		tests[SourceOf(id)] = &builtIn().sources[id].Tests
	}
	return tests
}

// SourceOf returns the id under which a rule is written.
func SourceOf(id string) string {
	s := builtIn().sources[id]
	if s.PriorityFrom != "" {
		return strings.TrimSuffix(s.ID, strconv.Itoa(s.Priority)) + "N"
	}
	return s.ID
}

// PriorityFrom returns the keys of the column from which a rule takes its priority, or nil.
func PriorityFrom(id string) []string {
	if field := builtIn().sources[id].PriorityFrom; field != "" {
		return keysOf(field)
	}
	return nil
}
