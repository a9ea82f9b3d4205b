// Package exception takes a site's file of exceptions, and gives those of the rules and of the checks.
package exception

import (
	"cmp"
	"errors"
	"fmt"
	"net/netip"
	"slices"
	"strings"
	"time"

	"go.yaml.in/yaml/v4"

	"github.com/uspadapters/usp-adapters/internal/config"
)

// Exception holds where all that it names matches.
type Exception struct {
	Rule, Reason string
	// Actor, Target and Address are for a rule. Subject is for a check, and stands for a rule's target.
	Actor, Target, Subject string
	Address                netip.Prefix
	// It holds from From up to, but not including, Until. Either may be zero.
	From, Until time.Time
}

// IDs are those that a file may name.
type IDs struct{ Rules, Checks []string }

var keys = []string{"rule", "reason", "actor", "target", "subject", "address", "from", "until"}

// Load reads a file. Its error names the line of each problem.
func Load(path string, ids IDs) ([]Exception, error) {
	documents, err := config.ReadYAML(path)
	if err != nil {
		return nil, err
	}
	var all []Exception
	var problems []error
	for _, root := range documents {
		if root.Kind != yaml.MappingNode || len(root.Content) != 2 || root.Content[0].Value != "exceptions" || !isList(root.Content[1]) {
			return nil, fmt.Errorf("%s: line %d: it must have the one key exceptions, with a list beneath it",
				path, root.Line)
		}
		for _, entry := range root.Content[1].Content {
			e, line, err := parse(entry, ids)
			all = append(all, e)
			if err != nil {
				problems = append(problems, fmt.Errorf("%s: line %d: %w", path, line, err))
			}
		}
	}
	return all, errors.Join(problems...)
}

func isList(n *yaml.Node) bool { return n.Kind == yaml.SequenceNode || n.Tag == "!!null" }

func parse(entry *yaml.Node, ids IDs) (e Exception, line int, err error) {
	if entry.Kind != yaml.MappingNode {
		return e, entry.Line, errors.New("an exception has keys, such as rule and reason")
	}
	var given []string
	for pair := range slices.Chunk(entry.Content, 2) {
		key := pair[0].Value
		value := cmp.Or(pair[1].Alias, pair[1])
		switch text := strings.TrimSpace(value.Value); {
		case slices.Contains(given, key):
			err = fmt.Errorf("%s is given twice: begin each exception with a dash", key)
		case value.Kind != yaml.ScalarNode || text == "" || value.Tag == "!!null":
			err = fmt.Errorf("%s needs one value: write an exception for each, "+
				"and put a value that has # or brackets in quotes", key)
		default:
			err = e.set(key, text, ids)
		}
		given = append(given, key)
		if err != nil {
			return e, pair[0].Line, err
		}
	}
	switch {
	case e.Rule == "":
		err = errors.New("it needs a rule: the id of a rule or of a check")
	case e.Reason == "":
		err = errors.New("it needs a reason")
	case !e.Until.IsZero() && !e.From.Before(e.Until):
		err = errors.New("its until lies before its from")
	case slices.Contains(ids.Checks, e.Rule) && (e.Actor+e.Target != "" || e.Address.IsValid()):
		err = errors.New("a check has no actor, target or address: name its subject")
	case e.Subject != "" && e.Target != "":
		err = errors.New("for a rule, subject and target are the same: give one")
	}
	return e, entry.Line, err
}

func (e *Exception) set(key, text string, ids IDs) (err error) {
	switch key {
	case "rule":
		if known := slices.Concat(ids.Rules, ids.Checks); !slices.Contains(known, text) {
			return fmt.Errorf("%q is no rule or check; the nearest is %s", text, config.Nearest(text, known))
		}
		e.Rule = text
	case "reason":
		e.Reason = text
	case "actor":
		e.Actor = text
	case "target":
		e.Target = text
	case "subject":
		e.Subject = text
	case "address":
		e.Address, err = ParseAddress(text)
	case "from":
		e.From, err = parseTime(text, 0)
	case "until":
		e.Until, err = parseTime(text, 1)
	default:
		return fmt.Errorf("%q is no key of an exception; the nearest is %s", key, config.Nearest(key, keys))
	}
	return err
}

// ParseAddress takes an address or a network.
func ParseAddress(text string) (netip.Prefix, error) {
	if address, err := netip.ParseAddr(text); err == nil {
		return netip.PrefixFrom(address, address.BitLen()), nil
	}
	network, err := netip.ParsePrefix(text)
	if err != nil {
		return network, fmt.Errorf("%q is no address, such as 192.0.2.7, or network, such as 192.0.2.0/24", text)
	}
	return network.Masked(), nil
}

// parseTime adds some days to a date, so that until includes its day.
func parseTime(text string, days int) (time.Time, error) {
	if at, err := time.Parse(time.DateOnly, text); err == nil {
		return at.AddDate(0, 0, days), nil
	}
	at, err := time.Parse(time.RFC3339, text)
	if err != nil {
		return at, fmt.Errorf("%q is no date, such as 2027-03-31, or time, such as 2027-03-31T18:00:00Z", text)
	}
	return at, nil
}
