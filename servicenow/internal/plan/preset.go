package plan

import (
	"fmt"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/uspadapters/usp-adapters/internal/problem"
	"github.com/uspadapters/usp-adapters/servicenow/internal/api/query"
	"github.com/uspadapters/usp-adapters/servicenow/internal/catalog"
	"github.com/uspadapters/usp-adapters/servicenow/internal/plan/settings"
)

// presetFeed is a feed of the catalog, as a config would spell it.
type presetFeed struct {
	settings.Feed
	Urgency catalog.Urgency
}

// presets returns the feeds of each preset. Callers must not change them.
var presets func() map[string][]presetFeed

// Setting presets in its declaration would be a cycle: readPresets compiles feeds, which refers back to presets.
func init() { presets = sync.OnceValue(readPresets) }

func readPresets() map[string][]presetFeed {
	var small, full []presetFeed
	for _, known := range catalog.Feeds() {
		f := presetFeedOf(known)
		full = append(full, f)
		if f.Watch { // The small preset has no watches.
			f.Watch = false
			f.TimestampField = known.FollowsInSecurity
			f.CompareInterval = 0
		}
		if known.InSecurity {
			small = append(small, f)
		}
	}
	return map[string][]presetFeed{
		catalog.Security:     withinBudget(small),
		catalog.SecurityFull: withinBudget(full),
	}
}

func presetFeedOf(known *catalog.Feed) presetFeed {
	f := settings.Feed{
		Name:            known.Name,
		Table:           known.Table.Name,
		Query:           known.Query,
		Fields:          strings.Join(known.Fields, ","),
		TimestampField:  known.TimestampField,
		PageSize:        known.PageSize,
		Watch:           known.IsWatch,
		CompareInterval: known.CompareInterval,
		RecheckWindow:   known.RecheckWindow,
	}
	for _, redaction := range known.Redact {
		f.Redact = append(f.Redact, settings.Redaction(redaction))
	}
	return presetFeed{Feed: f, Urgency: known.Urgency}
}

// idleBudget is the most requests that a preset makes in any hour while nothing happens.
const idleBudget = 720

// withinBudget gives a preset's feeds the shortest idle intervals at which they keep to idleBudget.
func withinBudget(feeds []presetFeed) []presetFeed {
	const (
		spare     = 10 // for lookups, tables that take more than a page, and tables that are empty
		mostPolls = 24 // A small preset need not spend all of the budget.
	)
	left := idleBudget - spare - fixedRequestsOf(feeds)
	for polls := mostPolls; polls > 0; polls-- {
		if total := setIdlePolls(feeds, polls); float64(total) <= left {
			break
		}
	}
	return feeds
}

// setIdlePolls takes those of a normal feed in an hour. They are whole numbers, so that no hour has one more.
// It returns those of all feeds but the urgent ones, which never slow down.
func setIdlePolls(feeds []presetFeed, polls int) (total int) {
	const fewestPolls = 4
	pollsByUrgency := map[catalog.Urgency]int{catalog.Normal: polls, catalog.Low: max(fewestPolls, polls/3)}
	for i := range feeds {
		if own := pollsByUrgency[feeds[i].Urgency]; own > 0 {
			feeds[i].IdleInterval = time.Hour / time.Duration(own)
			total += own
		}
	}
	return total
}

// fixedRequestsOf returns those of an hour that no idle interval changes: the urgent polls, and background work.
func fixedRequestsOf(feeds []presetFeed) (requests float64) {
	p := &Plan{}
	p.fillDefaults()
	for _, preset := range feeds {
		f, _ := p.compileFeed(entry{Feed: preset.Feed}) // Each plan that has the preset reports any problem.
		p.Feeds = append(p.Feeds, f)
		if preset.Urgency == catalog.Urgent {
			requests += RunsAnHour(f.Idle)
		}
	}
	return requests + p.Load().Background()
}

// ComparisonPhase returns how far into each of its intervals a preset's watch compares its table, so that
// the watches take turns. It reports false for any other feed.
func (p *Plan) ComparisonPhase(f *Feed) (phase time.Duration, hasTurn bool) {
	takingTurns := slices.DeleteFunc(slices.Clone(p.Feeds), func(f *Feed) bool { return !f.IsPreset || !f.Settings.Watch })
	turn := slices.Index(takingTurns, f)
	if turn < 0 {
		return 0, false
	}
	return f.Settings.CompareInterval / time.Duration(len(takingTurns)) * time.Duration(turn), true
}

// entry is a feed as the config and its preset give it together.
type entry struct {
	settings.Feed
	key  string      // under which its problems are listed
	base *presetFeed // nil unless it is the preset's
}

// entries returns the preset's feeds, with the user's changes to them, and then the user's own feeds.
func (p *Plan) entries(problems *problem.List) (entries []entry) {
	for _, base := range presets()[p.Preset] {
		p.fitPreset(&base.Feed)
		entries = append(entries, entry{Feed: base.Feed, key: "preset", base: &base})
	}
	for i, own := range p.written.Feeds {
		e := entry{Feed: own, key: fmt.Sprintf("feeds[%d]", i)}
		place := slices.IndexFunc(entries, func(other entry) bool { return nameOf(other.Feed) == nameOf(own) })
		switch {
		case place < 0 || nameOf(own) == "": // It is a new feed.
			entries = append(entries, e)
		case entries[place].key != "preset":
			problems.Addf(e.key+".name", "%q is also the name of %s: give each feed a name of its own",
				nameOf(own), entries[place].key)
		case own.Table == "" || own.Table == entries[place].Table: // It changes the preset's feed.
			entries[place].Feed = overPreset(own, entries[place].Feed)
			entries[place].key = e.key
		default: // It has another table, so it replaces the preset's feed.
			entries[place] = e
		}
	}
	if len(entries) == 0 {
		return []entry{{Feed: settings.Feed{Table: "sys_audit"}}}
	}
	return entries
}

// fitPreset fits a preset's feed to what the user has set for the adapter.
func (p *Plan) fitPreset(f *settings.Feed) {
	c := p.written
	f.Query = p.WithOwnAccount(f.Query)
	if !p.IsWithinTier(f.Table) {
		f.Enabled = new(false)
	}
	// Whoever lengthens the interval wants fewer requests, so idle feeds must not speed up to it.
	asksForSpeed := c.PollInterval != 0 && c.PollInterval <= defaultPollInterval
	if asksForSpeed || c.Schedule != "" {
		f.IdleInterval = 0
	}
	if c.CompareInterval != 0 {
		f.CompareInterval = 0
	}
	if c.PageSize != 0 {
		f.PageSize = min(f.PageSize, c.PageSize)
	}
	if c.RecheckWindow != nil && f.RecheckWindow != nil {
		f.RecheckWindow = new(min(*f.RecheckWindow, *c.RecheckWindow))
	}
}

// IsWithinTier reports whether the key tier lets the preset read a table.
func (p *Plan) IsWithinTier(table string) bool { return p.Tier == 0 || catalog.TierOf(table) <= p.Tier }

// MayLookUp reports whether the account is meant to have access to a table that a lookup needs.
func (p *Plan) MayLookUp(table string) bool {
	return p.IsWithinTier(table) || slices.ContainsFunc(p.Feeds, func(f *Feed) bool { return f.Table == table })
}

// notOwnAccount matches the conditions in a preset's query that name the adapter's own account.
var notOwnAccount = regexp.MustCompile(strings.ReplaceAll(`[a-z_]+!=OWN(\^OR[a-z_]+ISEMPTY)?\^|\^NQ[a-z_]+=OWN.*$`,
	"OWN", regexp.QuoteMeta(catalog.OwnAccount)))

// WithOwnAccount puts the username into a preset's query, or drops the condition that needs it.
func (p *Plan) WithOwnAccount(text string) string {
	if query.IsSafe(p.Username) {
		return strings.ReplaceAll(text, catalog.OwnAccount, p.Username)
	}
	return notOwnAccount.ReplaceAllString(text, "")
}

// overPreset returns a user's feed laid over the preset's. Redactions add up, so
// that one of the user's cannot switch off those that keep secrets out.
func overPreset(own, f settings.Feed) settings.Feed {
	redact := slices.Clone(f.Redact)
	for _, r := range own.Redact {
		if !slices.ContainsFunc(redact, func(other settings.Redaction) bool { return reflect.DeepEqual(r, other) }) {
			redact = append(redact, r)
		}
	}
	if own.PollInterval != 0 || own.Schedule != "" {
		f.IdleInterval = 0
	}
	merged := reflect.ValueOf(&f).Elem()
	for field, value := range reflect.ValueOf(own).Fields() {
		if !value.IsZero() {
			merged.FieldByIndex(field.Index).Set(value)
		}
	}
	f.Redact = redact
	return f
}

// dropsGuards reports whether the user has undone the query or the list of fields by which the preset's feed,
// base, keeps secrets on the instance.
func dropsGuards(f, base settings.Feed) bool {
	isGuardedByQuery := base.Table == "sys_audit" || base.Table == "sys_properties"
	dropsQuery := isGuardedByQuery && !strings.Contains(f.Query, base.Query)
	isAdded := func(name string) bool { return !slices.Contains(columnsOf(base), name) }
	addsColumns := base.Fields != "" && slices.ContainsFunc(columnsOf(f), isAdded)
	return dropsQuery || addsColumns
}

// NoTables is the message for an adapter that can see none of its feeds' tables.
const NoTables = "the instance lets this account see none of the preset's tables, so nothing is collected"
