package query

import (
	"regexp"
	"slices"
	"strings"
)

var (
	// plainTerm matches a column and the start of an operator.
	plainTerm  = regexp.MustCompile(`^([a-z0-9_.]+)[=!<>A-Z]`)
	exoticTerm = regexp.MustCompile(`^((END)?(RLQUERY|SUBQUERY)|JOIN|GOTO|IR_|javascript:|` +
		`sys_tags\b|(variables|questions)\.)|TEXTQUERY`)
	nestedQuery  = regexp.MustCompile(`^(END)?(RLQUERY|SUBQUERY|JOIN)`)
	relativeTerm = regexp.MustCompile(`^[a-z0-9_.]+RELATIVE|` +
		`javascript:.*(Ago|beginningOf|endOf|gs\.now|Glide(Date|DateTime)\(\))`)
)

// judge sorts the conditions into those on the table's own columns, and those
// that only the instance can judge: related lists, tags and text searches.
func (f Filter) judge() (own, opaque []string) {
	depth := 0
	for _, term := range f.terms {
		nested := nestedQuery.FindStringSubmatch(term)
		switch {
		case nested != nil && nested[1] == "END":
			depth = max(0, depth-1)
		case nested != nil:
			depth++
			opaque = append(opaque, term)
		case depth > 0: // It names a column of the other table.
		case exoticTerm.MatchString(term):
			opaque = append(opaque, term)
		default:
			own = append(own, term)
		}
	}
	return own, opaque
}

// Columns returns the columns of its table that the filter names.
func (f Filter) Columns() (names []string) {
	own, _ := f.judge()
	for _, term := range own {
		if m := plainTerm.FindStringSubmatch(term); m != nil && !slices.Contains(names, m[1]) {
			names = append(names, m[1])
		}
	}
	return names
}

var equalityTerm = regexp.MustCompile(`^[a-z0-9_.]+(=|!=|IN|NOT IN|ISEMPTY|ISNOTEMPTY)`)

// RangeColumns returns those of Columns whose operator needs the ACL operation query_range.
func (f Filter) RangeColumns() []string {
	own, _ := f.judge()
	return Filter{terms: slices.DeleteFunc(own, equalityTerm.MatchString)}.Columns()
}

// Opaque returns the conditions that only the instance can judge.
func (f Filter) Opaque() []string {
	_, opaque := f.judge()
	return opaque
}

// Malformed returns the terms that do not look like a condition, which the instance drops.
func (f Filter) Malformed() []string {
	own, _ := f.judge()
	return slices.DeleteFunc(own, plainTerm.MatchString)
}

// Relative returns the conditions whose meaning moves with the clock.
func (f Filter) Relative() []string {
	return slices.DeleteFunc(slices.Clone(f.terms), func(term string) bool { return !relativeTerm.MatchString(term) })
}

// IsScripted reports whether the instance works out a value anew for each request.
func (f Filter) IsScripted() bool {
	return slices.ContainsFunc(f.terms, func(term string) bool {
		return strings.Contains(term, "javascript:") || strings.Contains(term, "DYNAMIC")
	})
}

// MayDrift reports whether a row could start or stop matching though none of the columns that the filter names changes.
func (f Filter) MayDrift() bool {
	return f.IsScripted() || len(f.Relative()) > 0 || len(f.Opaque()) > 0
}
