package detect

import (
	"encoding/binary"
	"slices"
	"sync"
	"text/template"
	"text/template/parse"
)

// templateMemo keeps what a template gave for each set of values of the fields that it reads.
// A suppression key is rendered for every event that matches, and running its template takes far longer than this.
type templateMemo struct {
	fields []memoField
	mu     sync.Mutex
	known  map[string]string
}

type memoField struct {
	names []string
	// isOnlyTested means that all that counts is whether it is empty.
	isOnlyTested bool
}

// memoFor returns nil for a template of which it cannot tell what it reads.
func memoFor(t *template.Template) *templateMemo {
	m := &templateMemo{known: map[string]string{}}
	if !m.noteFields(t.Root, true) {
		return nil
	}
	return m
}

// noteFields adds the fields that some nodes read of the template's data. It reports false if they may read more.
// Inside a "with", the dot stands for what its pipeline has read already.
func (m *templateMemo) noteFields(node parse.Node, isDotWhole bool) bool {
	switch n := node.(type) {
	case *parse.TextNode, *parse.StringNode, *parse.NumberNode, *parse.BoolNode, *parse.IdentifierNode:
		return true
	case *parse.DotNode:
		return !isDotWhole
	case *parse.FieldNode:
		if isDotWhole {
			m.addField(memoField{names: n.Ident})
		}
		return true
	case *parse.VariableNode:
		m.addField(memoField{names: n.Ident[1:]})
		return n.Ident[0] == "$"
	case *parse.ActionNode:
		return m.noteFields(n.Pipe, isDotWhole)
	case *parse.ListNode:
		return n == nil || noteEach(m, n.Nodes, isDotWhole)
	case *parse.PipeNode:
		return len(n.Decl) == 0 && noteEach(m, n.Cmds, isDotWhole)
	case *parse.CommandNode:
		if tested, isField := n.Args[len(n.Args)-1].(*parse.FieldNode); isField && isDotWhole && isNegation(n) {
			m.addField(memoField{names: tested.Ident, isOnlyTested: true})
			return true
		}
		return noteEach(m, n.Args, isDotWhole)
	case *parse.IfNode:
		return noteEach(m, []parse.Node{n.Pipe, n.List, n.ElseList}, isDotWhole)
	case *parse.WithNode:
		return noteEach(m, []parse.Node{n.Pipe, n.ElseList}, isDotWhole) && m.noteFields(n.List, false)
	}
	return false
}

func noteEach[N parse.Node](m *templateMemo, nodes []N, isDotWhole bool) bool {
	return !slices.ContainsFunc(nodes, func(node N) bool { return !m.noteFields(node, isDotWhole) })
}

func isNegation(command *parse.CommandNode) bool {
	return len(command.Args) == 2 && command.Args[0].String() == "not"
}

func (m *templateMemo) addField(fresh memoField) {
	isSame := func(known memoField) bool {
		return known.isOnlyTested == fresh.isOnlyTested && slices.Equal(known.names, fresh.names)
	}
	if !slices.ContainsFunc(m.fields, isSame) {
		m.fields = append(m.fields, fresh)
	}
}

// of returns the template's text for some data. It calls execute only if it does not have that text already.
func (m *templateMemo) of(data *value, execute func(*value) string) string {
	const (
		longestKey = 1024
		maxKept    = 5000
	)
	executeOnPart := func() string { return execute(new(partOf(*data, m.fields, 0))) }
	key := make([]byte, 0, longestKey)
	for _, read := range m.fields {
		field, depth := deepestOn(read.names, data)
		key = append(key, byte(depth), byte(field.kind))
		if depth < len(read.names) {
			continue
		}
		isWhole := field.kind == objectKind || field.kind == listKind
		if isWhole && read.isOnlyTested {
			key = append(key, byte(min(len(field.parts), 1)))
			continue
		}
		if isWhole || len(key)+len(field.text) > longestKey {
			return executeOnPart()
		}
		key = binary.AppendUvarint(key, uint64(len(field.text)))
		key = append(key, field.text...)
	}

	m.mu.Lock()
	defer m.mu.Unlock()
	text, isKnown := m.known[string(key)]
	if !isKnown {
		if len(m.known) == maxKept {
			clear(m.known)
		}
		text = executeOnPart()
		m.known[string(key)] = text
	}
	return text
}

// partOf returns a value without the members that the template does not read. The fields lead through it, and it lies at some depth.
func partOf(v value, fields []memoField, depth int) value {
	endsHere := func(read memoField) bool { return len(read.names) == depth }
	if v.kind != objectKind || slices.ContainsFunc(fields, endsHere) {
		return v
	}
	members := v.parts
	v.parts = nil
	for _, member := range members {
		var through []memoField
		for _, read := range fields {
			if read.names[depth] == member.name {
				through = append(through, read)
			}
		}
		if len(through) > 0 {
			v.parts = append(v.parts, partOf(member, through, depth+1))
		}
	}
	return v
}

// deepestOn follows the names of a field as far as they lead, and says how far that is.
func deepestOn(names []string, data *value) (reached *value, depth int) {
	for i, name := range names {
		member := data.member(name)
		if member == nil {
			return data, i
		}
		data = member
	}
	return data, len(names)
}
