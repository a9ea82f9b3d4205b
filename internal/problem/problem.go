// Package problem collects what is wrong with a config, so that a user can
// mend all of it in one go.
package problem

import (
	"errors"
	"fmt"
	"strings"
)

// Problem is one fault of one setting.
type Problem struct {
	Key  string // a path such as feeds[0].table; empty for the config as a whole
	Text string
}

func (p Problem) String() string {
	if p.Key == "" {
		return p.Text
	}
	return p.Key + ": " + p.Text
}

// List is an error that holds any number of problems.
type List []Problem

// Addf adds a problem with the given key.
func (l *List) Addf(key, format string, args ...any) {
	*l = append(*l, Problem{key, fmt.Sprintf(format, args...)})
}

// Merge adds the problems in err, which may be nil, beneath the given key.
func (l *List) Merge(key string, err error) {
	inner, ok := errors.AsType[List](err)
	if !ok && err != nil {
		inner = List{{Text: err.Error()}}
	}
	for _, p := range inner {
		*l = append(*l, Problem{Join(key, p.Key), p.Text})
	}
}

// Err returns the list as an error, or nil if it is empty.
func (l List) Err() error {
	if len(l) == 0 {
		return nil
	}
	return l
}

func (l List) Error() string {
	lines := make([]string, len(l))
	for i, p := range l {
		lines[i] = p.String()
	}
	return strings.Join(lines, "\n")
}

// Join returns the path of key beneath parent. Either may be empty.
func Join(parent, key string) string {
	if parent == "" || key == "" {
		return parent + key
	}
	return parent + "." + key
}
