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
	if !m.noteFields(t.Root, dot{}) {
		return nil
	}
	return m
}

// dot is what that stands for at some place in a template.
type dot struct {
	// names lead to it from the template's data.
	names []string
	// isRead means that it is a value which has been read whole already.
	isRead bool
}

func (m *templateMemo) noteField(from dot, names []string, isOnlyTested bool) {
	if !from.isRead {
		m.addField(memoField{names: slices.Concat(from.names, names), isOnlyTested: isOnlyTested})
	}
}

// noteFields adds the fields that some nodes read of the template's data. It reports false if they may read more.
func (m *templateMemo) noteFields(node parse.Node, at dot) bool {
	switch n := node.(type) {
	case *parse.TextNode, *parse.StringNode, *parse.NumberNode, *parse.BoolNode, *parse.IdentifierNode:
		return true
	case *parse.DotNode:
		m.noteField(at, nil, false)
		return true
	case *parse.FieldNode:
		m.noteField(at, n.Ident, false)
		return true
	case *parse.VariableNode:
		m.noteField(dot{}, n.Ident[1:], false)
		return n.Ident[0] == "$"
	case *parse.ActionNode:
		return m.noteFields(n.Pipe, at)
	case *parse.ListNode:
		return n == nil || noteEach(m, n.Nodes, at)
	case *parse.PipeNode:
		return len(n.Decl) == 0 && noteEach(m, n.Cmds, at)
	case *parse.CommandNode:
		return m.noteCommand(n.Args, at)
	case *parse.IfNode:
		return noteEach(m, []parse.Node{n.Pipe, n.List, n.ElseList}, at)
	case *parse.WithNode:
		return m.noteWith(n, at)
	}
	return false
}

func noteEach[N parse.Node](m *templateMemo, nodes []N, at dot) bool {
	return !slices.ContainsFunc(nodes, func(node N) bool { return !m.noteFields(node, at) })
}

// noteCommand knows two that read less than all of their arguments: not .field, and index . "name".
func (m *templateMemo) noteCommand(words []parse.Node, at dot) bool {
	function, last := words[0].String(), words[len(words)-1]
	if field, isField := last.(*parse.FieldNode); isField && len(words) == 2 && function == "not" {
		m.noteField(at, field.Ident, true)
		return true
	}
	if name, isText := last.(*parse.StringNode); isText && len(words) == 3 && function == "index" && words[1].Type() == parse.NodeDot {
		m.noteField(at, []string{name.Text}, false)
		return true
	}
	return noteEach(m, words, at)
}

func (m *templateMemo) noteWith(n *parse.WithNode, at dot) bool {
	words := n.Pipe.Cmds[0].Args
	field, isField := words[0].(*parse.FieldNode)
	if isOneField := isField && len(words) == 1 && len(n.Pipe.Cmds) == 1 && len(n.Pipe.Decl) == 0; !isOneField {
		return noteEach(m, []parse.Node{n.Pipe, n.ElseList}, at) && m.noteFields(n.List, dot{isRead: true})
	}
	m.noteField(at, field.Ident, true)
	inner := dot{names: slices.Concat(at.names, field.Ident), isRead: at.isRead}
	return m.noteFields(n.List, inner) && m.noteFields(n.ElseList, at)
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
	readsWhole := func(read memoField) bool { return len(read.names) == depth && !read.isOnlyTested }
	if v.kind != objectKind || slices.ContainsFunc(fields, readsWhole) {
		return v
	}
	members := v.parts
	v.parts = nil
	for _, member := range members {
		var through []memoField
		for _, read := range fields {
			if len(read.names) > depth && read.names[depth] == member.name {
				through = append(through, read)
			}
		}
		if len(through) > 0 {
			v.parts = append(v.parts, partOf(member, through, depth+1))
		}
	}
	if len(v.parts) == 0 { // It must not come to seem empty.
		v.parts = members[:min(len(members), 1)]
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
