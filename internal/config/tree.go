package config

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/uspadapters/usp-adapters/internal/problem"
)

// Tree is settings that have been read but not yet given types. It is a map, a
// list or a scalar; a nil *Tree is an absent value.
type Tree struct {
	kind   kind
	text   string
	quoted bool // a scalar that is text, whatever it looks like
	keys   []string
	values map[string]*Tree
	items  []*Tree
}

type kind int

const (
	mapKind kind = iota
	listKind
	scalarKind
)

// Get returns the value of a key of a map, or nil.
func (t *Tree) Get(key string) *Tree {
	if t == nil {
		return nil
	}
	return t.values[key]
}

// Has reports whether a map has the key, even with no value.
func (t *Tree) Has(key string) bool {
	if t == nil {
		return false
	}
	_, ok := t.values[key]
	return ok
}

// Keys returns a map's keys in the order in which they were written.
func (t *Tree) Keys() []string {
	if t == nil {
		return nil
	}
	return t.keys
}

// Text returns a scalar's text, and nothing for any other value.
func (t *Tree) Text() string {
	if t == nil {
		return ""
	}
	return t.text
}

func (t *Tree) put(key string, value *Tree) {
	if t.values == nil {
		t.values = map[string]*Tree{}
	}
	if !t.Has(key) {
		t.keys = append(t.keys, key)
	}
	t.values[key] = value
}

// Walk visits each scalar with its key path.
func (t *Tree) Walk(path string, visit func(path, text string)) {
	if t == nil {
		return
	}
	if t.kind == scalarKind {
		visit(path, t.text)
	}
	for _, key := range t.keys {
		t.values[key].Walk(problem.Join(path, key), visit)
	}
	for i, value := range t.items {
		value.Walk(item(path, i), visit)
	}
}

const maxItems = 10_000

var (
	keyPath = regexp.MustCompile(`^[^.\[\]]+(\[\d+\])*(\.[^.\[\]]+(\[\d+\])*)*$`)
	keyStep = regexp.MustCompile(`\[\d+\]|[^.\[\]]+`)
)

// With returns a tree in which the key path, such as feeds[0].table, has the
// given value. The receiver, which may be nil, does not change.
func (t *Tree) With(path, value string) (*Tree, error) {
	if !keyPath.MatchString(path) {
		return t, errors.New("is not a key: write it like client_options.platform or feeds[0].table")
	}
	changed, err := t.with(keyStep.FindAllString(path, -1), value)
	if err != nil {
		return t, err
	}
	return changed, nil
}

func (t *Tree) with(steps []string, value string) (*Tree, error) {
	if len(steps) == 0 {
		return &Tree{kind: scalarKind, text: value}, nil
	}
	if t == nil || t.kind == scalarKind && t.text == "" {
		t = &Tree{}
	}
	digits, isIndex := strings.CutPrefix(strings.TrimSuffix(steps[0], "]"), "[")
	if t.kind == scalarKind || isIndex && len(t.keys) > 0 || !isIndex && t.kind == listKind {
		return nil, errors.New("does not fit what is already set: lists are written like feeds[0].table, and maps like client_options.platform")
	}
	if !isIndex {
		changed := &Tree{}
		for _, key := range t.keys {
			changed.put(key, t.values[key])
		}
		inner, err := t.Get(steps[0]).with(steps[1:], value)
		changed.put(steps[0], inner)
		return changed, err
	}
	i, err := strconv.Atoi(digits)
	if err != nil || i >= maxItems {
		return nil, fmt.Errorf("a list holds at most %d items", maxItems)
	}
	changed := &Tree{kind: listKind, items: slices.Concat(t.items, make([]*Tree, max(0, i+1-len(t.items))))}
	changed.items[i], err = changed.items[i].with(steps[1:], value)
	return changed, err
}

// Without returns a tree that lacks the dotted key path, and whether it had it.
// A step such as feeds[N] stands for every item of that list.
func (t *Tree) Without(path string) (*Tree, bool) {
	step, rest, _ := strings.Cut(path, ".")
	name, inEachItem := strings.CutSuffix(step, "[N]")
	if !t.Has(name) {
		return t, false
	}
	changed := &Tree{}
	had := true
	for _, key := range t.keys {
		value := t.values[key]
		switch {
		case key != name:
		case rest == "":
			continue
		case inEachItem:
			value, had = value.itemsWithout(rest)
		default:
			value, had = value.Without(rest)
		}
		changed.put(key, value)
	}
	return changed, had
}

func (t *Tree) itemsWithout(path string) (*Tree, bool) {
	if t == nil || t.kind != listKind {
		return t, false
	}
	changed := &Tree{kind: listKind}
	anyHad := false
	for _, value := range t.items {
		value, had := value.Without(path)
		changed.items = append(changed.items, value)
		anyHad = anyHad || had
	}
	return changed, anyHad
}
