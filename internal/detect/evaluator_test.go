package detect

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"
)

var noon = time.Date(2026, 3, 2, 12, 0, 0, 0, time.UTC)

func evaluatorOf(t *testing.T, rules string) *Evaluator {
	t.Helper()
	parsed, err := Parse("mine.yaml", strings.NewReader(rules))
	if err != nil {
		t.Fatal(err)
	}
	return NewEvaluator(parsed)
}

func eventAt(second int, record string) Event {
	return Event{Type: "feed", Time: noon.Add(time.Duration(second) * time.Second), Record: []byte(record)}
}

func reportNames(t *testing.T, e *Evaluator, events ...Event) (names []string) {
	t.Helper()
	for _, event := range events {
		findings, err := e.Evaluate(event)
		if err != nil {
			t.Fatal(err)
		}
		for _, finding := range findings {
			names = append(names, finding.Name)
		}
	}
	return names
}

func TestOperatorsMeanWhatLimaCharlieDocuments(t *testing.T) {
	const record = `{"name":"Zo\u00eb Admin","role.name":"admin","size":"120","count":12,"empty":"","nothing":null,"id":"007",
		"ip":"100.64.1.2","far":"2001:4860::1","by":"admin","at":1000000000000,
		"_change":{"backdated":true},"items":[{"a":"1","b":"2"},{"a":"2","b":"1"}],"tags":["x","y"]}`
	for detect, want := range map[string]bool{
		`op: is, path: event/name, value: Zoë Admin`:                                        true,
		`op: is, path: event/name, value: zoë admin`:                                        false,
		`op: is, path: event/name, value: ZOË admin, case sensitive: false`:                 true,
		`op: is, path: event/role.name, value: admin`:                                       true,
		`op: is, path: event/role/name, value: admin`:                                       false,
		`op: is, path: event/id, value: 007`:                                                true,
		`op: is, path: event/_change/backdated, value: True`:                                true,
		`op: is, path: event/_change/backdated, value: false`:                               false,
		`op: is, path: event/missing, value: ''`:                                            false,
		`op: is, path: event/missing, value: x, not: true`:                                  true,
		`op: is, path: event/by, value: <<event/role.name>>`:                                true,
		`op: is, path: event/name, value: <<event/role.name>>`:                              false,
		`op: is, path: routing/event_type, value: feed`:                                     true,
		`op: is, path: event/tags, value: y`:                                                true,
		`op: is, path: "event/tags/[0]", value: y`:                                          false,
		`op: is, path: "event/tags/[1]", value: y`:                                          true,
		`op: is, path: event/items/b, value: 1`:                                             true,
		`op: exists, path: "event/?/backdated"`:                                             true,
		`op: exists, path: "?/backdated"`:                                                   false,
		`op: exists, path: "*/backdated"`:                                                   true,
		`op: exists, path: event/empty`:                                                     true,
		`op: exists, path: event/empty, truthy: true`:                                       false,
		`op: exists, path: event/nothing, truthy: true`:                                     false,
		`op: exists, path: event/missing, not: true, event: other`:                          false,
		`op: exists, path: event/name, events: [other, feed]`:                               true,
		`op: matches, path: event/name, re: admin$`:                                         true,
		`op: matches, path: event/name, re: admin$, case sensitive: true`:                   false,
		`op: starts with, path: event/name, value: Zo`:                                      true,
		`op: ends with, path: event/name, value: Zo`:                                        false,
		`op: contains, path: event/id, value: 0, count: 2`:                                  true,
		`op: contains, path: event/id, value: 0, count: 3`:                                  false,
		`op: string distance, path: event/by, value: [root, adm1n], max: 1`:                 true,
		`op: string distance, path: event/by, value: root, max: 1`:                          false,
		`op: is greater than, path: event/count, value: 11`:                                 true,
		`op: is greater than, path: event/size, value: 11`:                                  false,
		`op: is lower than, path: event/size, value: 4, length of: true`:                    true,
		`op: is older than, path: event/at, seconds: 60`:                                    true,
		`op: cidr, path: event/ip, cidr: 100.64.0.0/24`:                                     false,
		`op: is private address, path: event/ip`:                                            true,
		`op: is public address, path: event/ip`:                                             false,
		`op: is public ipv4 address, path: event/far`:                                       false,
		`op: is public ipv6 address, path: event/far`:                                       true,
		`op: or, rules: [{op: exists, path: event/x}, {op: exists, path: event/id}]`:        true,
		`op: and, rules: [{op: exists, path: event/x}, {op: exists, path: event/id}]`:       false,
		`op: scope, path: event/items, rule: {op: is, path: event/a, value: 2}`:             true,
		`op: scope, path: event/items, rule: {op: is, path: event/a, value: "<<event/b>>"}`: false,
	} {
		e := evaluatorOf(t, "detect: {"+detect+"}\nrespond: [{action: report, name: hit}]")
		if got := len(reportNames(t, e, eventAt(0, record))) == 1; got != want {
			t.Errorf("{%s} gives %t", detect, got)
		}
	}
}

func TestNamesSeeTheEventAndTheDetectionAndSurviveAFailingTemplate(t *testing.T) {
	e := evaluatorOf(t, `
detect: {op: exists, path: event}
respond:
  - {action: add tag, tag: seen}
  - {action: report, name: '{{ or .detect.event._context.actor .detect.event.by }} {{ index .detect.event "role.name" }}'}
  - {action: report, name: '{{ .event.by }}'}
  - {action: report, name: '{{ .detect.event.by.name }}'}`)
	got := reportNames(t, e, eventAt(0, `{"by":"{{ jo }}","role.name":"admin"}`))
	if want := []string{"{{ jo }} admin", "{{ jo }}", "{{ .detect.event.by.name }}"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

const thirdInAMinute = `
detect: {op: exists, path: event/by}
respond:
  - action: report
    name: '{{ .detect.event.by }}'
    suppression: {min_count: 3, max_count: 3, period: 1m, keys: ['{{ .event.by }}']}`

func TestThresholdsGoByEventTimeInFixedWindows(t *testing.T) {
	for _, c := range []struct {
		seconds []int
		want    int
	}{
		{[]int{0, 1, 59}, 1},
		{[]int{0, 1, 60}, 0},
		{[]int{58, 61, 62}, 1}, // A window opens with its first event, not on the minute.
		{[]int{0, 50, 70, 80}, 0},
		{[]int{0, 1, 2, 3, 4, 5, 60, 61, 62}, 2},
		{[]int{62, 61, 58}, 1},
		{[]int{0, 3600, 1, 3601, 2, 3602}, 2},
		{[]int{7200, 3600, 0}, 0},
	} {
		e := evaluatorOf(t, thirdInAMinute)
		got := 0
		for _, second := range c.seconds {
			got += len(reportNames(t, e, eventAt(second, `{"by":"jo"}`), eventAt(second, fmt.Sprintf(`{"by":"%d"}`, second))))
		}
		if got != c.want {
			t.Errorf("events at %v give %d findings, want %d", c.seconds, got, c.want)
		}
	}
}

func TestShuffledBurstsAreEachFoundOnce(t *testing.T) {
	var events []Event
	for burst := range 200 {
		for i := range 5 {
			events = append(events, eventAt(burst*307+i*11, `{"by":"jo"}`))
		}
	}
	rand.New(rand.NewPCG(1, 2)).Shuffle(len(events), func(i, j int) { events[i], events[j] = events[j], events[i] })
	if got := len(reportNames(t, evaluatorOf(t, thirdInAMinute), events...)); got != 200 {
		t.Errorf("found %d of 200", got)
	}
}

func TestAFloodOfKeysIsBoundedAndAdmitted(t *testing.T) {
	e := evaluatorOf(t, thirdInAMinute)
	var got []string
	for i := range 3 * generationSize {
		got = append(got, reportNames(t, e, eventAt(0, fmt.Sprintf(`{"by":"%d"}`, i)))...)
		if i%generationSize == generationSize/2 {
			got = append(got, reportNames(t, e, eventAt(0, `{"by":"jo"}`))...)
		}
	}
	if held := len(e.counters.recent) + len(e.counters.older); held > 2*generationSize || e.Forgotten() == 0 {
		t.Errorf("it holds %d counts, and admits dropping %d", held, e.Forgotten())
	}
	if !slices.Equal(got, []string{"jo"}) {
		t.Errorf("found %q, want the one key that stayed in use", got)
	}
}

func TestCountPathReportsWhenTheSumPassesTheThreshold(t *testing.T) {
	e := evaluatorOf(t, `
detect: {op: exists, path: event/n}
respond: [{action: report, name: '{{ .detect.event.n }}', suppression: {min_count: 10, max_count: 10, period: 1h, count_path: event/n}}]`)
	if got := reportNames(t, e, eventAt(0, `{"n":6}`), eventAt(1, `{"n":7}`), eventAt(2, `{"n":8}`)); !slices.Equal(got, []string{"7"}) {
		t.Errorf("got %q", got)
	}
}

func TestTwoRulesCountDistinctValues(t *testing.T) {
	e := evaluatorOf(t, `
hives:
  dr-general:
    first:
      data:
        detect: {op: exists, path: event/ip}
        respond: [{action: report, name: __new, suppression: {max_count: 1, period: 1h, keys: ['{{ .event.ip }}']}}]
    second:
      data:
        detect: {target: detection, event: __new, op: exists, path: detect/event/ip}
        respond: [{action: report, name: '{{ .detect.detect.event.ip }}', suppression: {min_count: 2, max_count: 2, period: 1h}}]
    off:
      data: {detect: {op: exists, path: event}, respond: [{action: report, name: disabled}]}
      usr_mtd: {enabled: false}`)
	if got := reportNames(t, e, eventAt(0, `{"ip":"a"}`), eventAt(1, `{"ip":"a"}`), eventAt(2, `{"ip":"b"}`)); !slices.Equal(got, []string{"b"}) {
		t.Errorf("got %q", got)
	}
}

func TestWithEventsReportsTheEventThatWasFollowedInTime(t *testing.T) {
	e := evaluatorOf(t, `
detect: {op: exists, path: event/opens, with events: {op: exists, path: event/follows, count: 2, within: 10}}
respond: [{action: report, name: '{{ .detect.event.opens }}'}]`)
	const follows = `{"follows":1}`
	got := reportNames(t, e,
		eventAt(0, follows), eventAt(1, `{"opens":"too early"}`), eventAt(2, follows),
		eventAt(9, `{"opens":"in time"}`), eventAt(12, follows), eventAt(13, follows), eventAt(14, follows))
	if !slices.Equal(got, []string{"in time"}) {
		t.Errorf("got %q", got)
	}
}
