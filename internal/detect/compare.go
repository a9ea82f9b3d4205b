package detect

import (
	"errors"
	"fmt"
	"net/netip"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/agnivade/levenshtein"
	"go.yaml.in/yaml/v4"

	"github.com/uspadapters/usp-adapters/internal/recall"
)

// comparisons are the operators that test the values at a path. A path that
// leads nowhere fails every one of them.
var comparisons = map[string]func(condition) (leaf, error){
	"exists":          compileExists,
	"is":              textOperator(func(got, want string) bool { return got == want }),
	"starts with":     textOperator(strings.HasPrefix),
	"ends with":       textOperator(strings.HasSuffix),
	"contains":        compileContains,
	"matches":         compileMatches,
	"string distance": compileDistance,
	"is greater than": numberOperator(func(got, want float64) bool { return got > want }),
	"is lower than":   numberOperator(func(got, want float64) bool { return got < want }),
	"is older than":   compileOlder,
	"cidr":            compileCIDR,

	"is private address":      addressOperator(isPrivate),
	"is private ipv4 address": addressOperator(isPrivate, netip.Addr.Is4),
	"is private ipv6 address": addressOperator(isPrivate, netip.Addr.Is6),
	"is public address":       addressOperator(isPublic),
	"is public ipv4 address":  addressOperator(isPublic, netip.Addr.Is4),
	"is public ipv6 address":  addressOperator(isPublic, netip.Addr.Is6),
}

// onValue matches if a value at the condition's path passes the test.
func (c condition) onValue(test func(*value) bool) leaf {
	at := parsePath(c.Path)
	return leaf{test: test, holds: func(s subject) bool { return at.reaches(s.root, test) }}
}

// onText matches if a text at the condition's path, or in a list there, passes the test.
func (c condition) onText(test func(text string) bool) leaf {
	return c.onValue(orAnyItem(func(v *value) bool {
		text, ok := v.asText()
		return ok && test(text)
	}))
}

// fold returns the function that prepares a text for comparison. It lowers the case, if the condition ignores case.
func (c condition) fold() func(string) string {
	if c.CaseSensitive != nil && !*c.CaseSensitive {
		return strings.ToLower
	}
	return func(text string) string { return text }
}

// wanted returns the condition's value as it is written.
func (c condition) wanted() (string, error) {
	node := resolve(&c.Value)
	switch {
	case node.Kind != yaml.ScalarNode || node.ShortTag() == "!!null":
		return "", errors.New("it needs one value")
	case node.ShortTag() == "!!bool":
		return strings.ToLower(node.Value), nil
	case strings.HasPrefix(node.Value, "[[") && strings.HasSuffix(node.Value, "]]"):
		return "", fmt.Errorf("%s is a sensor variable, which only LimaCharlie has", node.Value)
	}
	return node.Value, nil
}

func compileExists(c condition) (leaf, error) {
	truthy := c.Truthy
	return c.onValue(func(v *value) bool {
		isEmpty := v.kind == nullKind || (v.kind == stringKind && v.text == "")
		return !truthy || !isEmpty
	}), nil
}

// textOperator compares with the condition's value or, for <<path>>, with the values at that path.
func textOperator(compare func(got, want string) bool) func(condition) (leaf, error) {
	return func(c condition) (leaf, error) {
		want, err := c.wanted()
		if err != nil {
			return leaf{}, err
		}
		fold := c.fold()
		against := func(want string) leaf {
			want = fold(want)
			return c.onText(func(got string) bool { return compare(fold(got), want) })
		}
		isPath := strings.HasPrefix(want, "<<") && strings.HasSuffix(want, ">>")
		if !isPath {
			return against(want), nil
		}
		other := parsePath(strings.Trim(want, "<>"))
		return leaf{holds: func(s subject) bool {
			return other.reaches(s.root, orAnyItem(func(v *value) bool {
				want, ok := v.asText()
				return ok && against(want).holds(s)
			}))
		}}, nil
	}
}

func compileContains(c condition) (leaf, error) {
	times := c.Count
	if times <= 1 {
		return textOperator(strings.Contains)(c)
	}
	return textOperator(func(got, want string) bool { return strings.Count(got, want) >= times })(c)
}

// knownMatches serves all regular expressions, as a file of rules may have thousands.
var knownMatches recall.Table[bool]

// compileMatches compiles the operator "matches". Unlike every other operator, it ignores case by default.
func compileMatches(c condition) (leaf, error) {
	if c.Re == nil {
		return leaf{}, errors.New("it needs a regular expression in re")
	}
	expression := *c.Re
	if c.CaseSensitive == nil || !*c.CaseSensitive {
		expression = "(?i)" + expression
	}
	pattern, err := regexp.Compile(expression)
	if err != nil {
		return leaf{}, err
	}
	return c.onText(knownMatches.Of(pattern.MatchString)), nil
}

// compileDistance compiles the operator "string distance", whose value is one text or a list of them.
func compileDistance(c condition) (leaf, error) {
	var wanted []string
	if c.Value.Decode(&wanted) != nil || len(wanted) == 0 {
		one, err := c.wanted()
		if err != nil {
			return leaf{}, err
		}
		wanted = []string{one}
	}
	fold := c.fold()
	limit := c.Max
	return c.onText(func(got string) bool {
		return slices.ContainsFunc(wanted, func(want string) bool {
			return levenshtein.ComputeDistance(fold(got), fold(want)) <= limit
		})
	}), nil
}

func numberOperator(compare func(got, want float64) bool) func(condition) (leaf, error) {
	return func(c condition) (leaf, error) {
		var want *float64
		if c.Value.Decode(&want) != nil || want == nil {
			return leaf{}, errors.New("its value must be a number")
		}
		if c.LengthOf {
			return c.onText(func(got string) bool { return compare(float64(len(got)), *want) }), nil
		}
		return c.onValue(orAnyItem(func(v *value) bool {
			got, ok := v.asNumber()
			return ok && compare(got, *want)
		})), nil
	}
}

// compileOlder reads Unix seconds or milliseconds, and compares them with this machine's clock.
func compileOlder(c condition) (leaf, error) {
	if c.Seconds <= 0 {
		return leaf{}, errors.New("it needs an age in seconds")
	}
	const tooLateForSeconds = 1e11 // the year 5138
	age := c.Seconds
	return c.onValue(func(v *value) bool {
		at, ok := v.asNumber()
		if at >= tooLateForSeconds {
			at /= 1000
		}
		return ok && at < float64(time.Now().Unix()-age)
	}), nil
}

func compileCIDR(c condition) (leaf, error) {
	network, err := netip.ParsePrefix(c.CIDR)
	if err != nil {
		return leaf{}, fmt.Errorf("cidr is %q, not a range such as 10.0.0.0/8", c.CIDR)
	}
	return addressOperator(network.Contains)(c)
}

// addressOperator matches an IP address that passes all of the tests.
func addressOperator(tests ...func(netip.Addr) bool) func(condition) (leaf, error) {
	return func(c condition) (leaf, error) {
		return c.onText(func(text string) bool {
			address, err := netip.ParseAddr(text)
			if err != nil {
				return false
			}
			for _, test := range tests {
				if !test(address.Unmap()) {
					return false
				}
			}
			return true
		}), nil
	}
}

var (
	carrierNAT = netip.MustParsePrefix("100.64.0.0/10")
	siteLocal  = netip.MustParsePrefix("fec0::/10")
)

func isPrivate(address netip.Addr) bool { return address.IsPrivate() || carrierNAT.Contains(address) }

func isPublic(address netip.Addr) bool {
	return address.IsGlobalUnicast() && !isPrivate(address) && !siteLocal.Contains(address)
}
