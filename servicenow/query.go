package servicenow

import (
	"errors"
	"fmt"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"time"
)

// maxURL is the length above which the instance answers 414.
const maxURL = 8192

var (
	// plainTerm matches a column and the start of an operator.
	plainTerm    = regexp.MustCompile(`^([a-z0-9_.]+)[=!<>A-Z]`)
	exoticTerm   = regexp.MustCompile(`^((END)?(RLQUERY|SUBQUERY)|JOIN|GOTO|IR_|javascript:)`)
	relativeTerm = regexp.MustCompile(`^[a-z0-9_.]+RELATIVE|javascript:.*(Ago|beginningOf|endOf|gs\.now|Glide(Date|DateTime)\(\))`)

	// safeID matches the ids that mean only themselves in a query, where a caret
	// or a comma ends a value and javascript: starts a script.
	safeID = regexp.MustCompile(`^[A-Za-z0-9_][A-Za-z0-9_.-]{0,99}$`)
)

// filter is a user's encoded query. ^NQ is the loosest operator and there are
// no parentheses, so any condition that we add must go into every branch.
type filter struct {
	branches []string
	terms    []string // the conditions, without what joins them
}

func parseFilter(query string) (filter, error) {
	query = strings.TrimSpace(query)
	if strings.ContainsAny(query, "\r\n\x00") {
		return filter{}, errors.New("must be one line, because a line break would become part of a value")
	}
	var f filter
	startsBranch, ended := true, false
	// ^^ is a literal caret.
	for part := range strings.SplitSeq(strings.ReplaceAll(query, "^^", "\x00"), "^") {
		part = strings.ReplaceAll(part, "\x00", "^^")
		for strings.HasPrefix(part, "NQ") {
			part, startsBranch = part[2:], true
		}
		term, isOr := strings.CutPrefix(part, "OR")
		switch {
		case strings.HasPrefix(part, "ORDERBY"):
			return filter{}, errors.New("must not have ORDERBY: a feed keeps its place by reading in order of time and id (a snapshot has sort_by)")
		case strings.HasPrefix(part, "GROUPBY"):
			return filter{}, errors.New("must not have GROUPBY: it is for lists on screen, and could hide rows from a feed")
		case part == "EQ":
			ended = true
			continue
		case term == "":
			continue
		case ended:
			return filter{}, fmt.Errorf("has %q after ^EQ, where ServiceNow would ignore it: remove the ^EQ", term)
		case strings.HasPrefix(term, "^"):
			return filter{}, fmt.Errorf("has %q where a column's name should be: remove the extra carets", term)
		case startsBranch && isOr:
			return filter{}, fmt.Errorf("has ^OR with no condition before it, at %q: remove the OR", term)
		case startsBranch:
			f.branches, startsBranch = append(f.branches, part), false
		default:
			f.branches[len(f.branches)-1] += "^" + part
		}
		f.terms = append(f.terms, term)
	}
	return f, nil
}

// and returns the query for the rows that match both the filter and all of the
// conditions. They lead each branch, where nothing that the user wrote can
// reach them. They hold no ^OR, so one that the instance drops widens the
// result, which shows, and never narrows it.
func (f filter) and(conditions ...string) string {
	branches := slices.Clone(f.branches)
	if len(branches) == 0 {
		return joinTerms(conditions...)
	}
	for i, branch := range branches {
		branches[i] = joinTerms(joinTerms(conditions...), branch)
	}
	return strings.Join(branches, "^NQ")
}

// room returns how many bytes each branch can gain, beyond a time range and a
// usual id, before a request of the feed is too long.
func (f filter) room(feed Feed) int {
	const otherParameters = 400
	longest := f.and(between(feed.TimestampField, 0, 0), feed.IDField+">"+strings.Repeat("0", 32))
	return (maxURL - otherParameters - len(url.QueryEscape(longest+feed.Fields+feed.Table))) / max(1, len(f.branches))
}

// columns returns the columns that the filter names.
func (f filter) columns() (names []string) {
	for _, term := range f.terms {
		if m := plainTerm.FindStringSubmatch(term); m != nil && !strings.Contains(term, "TEXTQUERY") && !slices.Contains(names, m[1]) {
			names = append(names, m[1])
		}
	}
	return names
}

func joinTerms(terms ...string) string {
	return strings.Join(slices.DeleteFunc(slices.Clone(terms), func(t string) bool { return t == "" }), "^")
}

// between is the condition for a half-open range of Unix seconds. Plain literals
// are UTC, where gs.dateGenerate would be in the user's zone.
func between(column string, from, to int64) string {
	return column + ">=" + stamp(from) + "^" + column + "<" + stamp(to)
}

func stamp(second int64) string { return time.Unix(second, 0).UTC().Format(time.DateTime) }
