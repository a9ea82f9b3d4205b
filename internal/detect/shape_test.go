package detect

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"go.yaml.in/yaml/v4"

	"github.com/uspadapters/usp-adapters/internal/expect"
)

func pick(random *rand.Rand, texts ...string) string { return texts[random.IntN(len(texts))] }

func randomValue(random *rand.Rand, depth int) string {
	if depth == 0 || random.IntN(3) == 0 {
		return pick(random, `"x"`, `"y"`, `""`, `null`, `["x"]`, `[{"a":"x"}]`)
	}
	return randomObject(random, depth)
}

func randomObject(random *rand.Rand, depth int) string {
	var members []string
	for range random.IntN(3) {
		members = append(members, pick(random, `"a":`, `"b":`)+randomValue(random, depth-1))
	}
	return "{" + strings.Join(members, ",") + "}"
}

func randomCondition(random *rand.Rand, depth int) string {
	shared := "not: " + pick(random, "true", "false") + pick(random, "", "", ", event: one")
	if depth > 0 && random.IntN(2) == 0 {
		first, second := randomCondition(random, depth-1), randomCondition(random, depth-1)
		return fmt.Sprintf("{op: %s, rules: [%s, %s], %s}", pick(random, "and", "or"), first, second, shared)
	}
	path := pick(random, "event", "event/a", "event/b", "event/a/b", "event/a/a/a", "event/*/a", "event/a/?", "routing/event_type")
	return fmt.Sprintf("{%s, path: %q, %s}", pick(random, "op: exists", "op: is, value: x", "op: is, value: one", "op: is, value: <<event/b>>"), path, shared)
}

func TestARuleThatIsNarrowedToAShapeMatchesWhatTheWholeRuleDoes(t *testing.T) {
	random := rand.New(rand.NewPCG(5, 6))
	for range 300 {
		source := randomCondition(random, 3)
		var c condition
		expect.NoError(t, yaml.Unmarshal([]byte(source), &c))
		whole, err := c.compileTree()
		expect.NoError(t, err)
		rules := []*Rule{{tree: whole, matches: whole.matcher()}}

		e := NewEvaluator(nil)
		for range 200 {
			event := Event{Type: pick(random, "one", "two"), Record: []byte(randomObject(random, 3))}
			next, err := e.occurrenceOf(event)
			expect.NoError(t, err)
			narrowed := e.narrowed(rules, next.subject)
			if got := len(narrowed) == 1 && narrowed[0].matches(next.subject); got != rules[0].matches(next.subject) {
				t.Fatalf("narrowed, %s gives %t for %s of type %s", source, got, event.Record, event.Type)
			}
		}
	}
}
