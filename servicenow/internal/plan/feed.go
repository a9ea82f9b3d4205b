package plan

import (
	"cmp"
	"crypto/rand"
	"crypto/sha256"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/uspadapters/usp-adapters/internal/problem"
	"github.com/uspadapters/usp-adapters/internal/state"
	"github.com/uspadapters/usp-adapters/internal/when"
	"github.com/uspadapters/usp-adapters/servicenow/internal/activity"
	"github.com/uspadapters/usp-adapters/servicenow/internal/api/query"
	"github.com/uspadapters/usp-adapters/servicenow/internal/api/reader"
	"github.com/uspadapters/usp-adapters/servicenow/internal/catalog"
	"github.com/uspadapters/usp-adapters/servicenow/internal/plan/settings"
	"github.com/uspadapters/usp-adapters/servicenow/internal/transform"
	"github.com/uspadapters/usp-adapters/servicenow/internal/transform/script"
)

// Feed is a compiled feed.
type Feed struct {
	Selection
	Settings settings.Feed // with every default filled in
	Kind     Kind
	Key      state.Key
	// ExtraFilter is its extra_query, which is a part of its Filter.
	ExtraFilter query.Filter
	// Transforms have no Directory yet. If HasContext is set, whoever runs the feed gives them one.
	Transforms transform.Stage
	HasContext bool
	// OwnRedactions are the columns that the user redacts in a preset's feed.
	OwnRedactions []string
	// Form is a digest of a watch's columns and their masking. When it changes, the watch stores its rows anew.
	Form string

	IsPreset        bool // the preset asks for its table, which the instance may lack
	HasPresetFields bool // it is a preset's feed, and the user has not changed its columns
	HasPresetQuery  bool // it is a preset's feed, and the user has not changed its query

	Busy          when.Schedule // times the next poll after one that found rows
	Idle          when.Schedule // times the next poll after one that found none
	RecheckWindow time.Duration // 0 if it is not rechecked

	key       string        // its place in the config, such as feeds[0]
	own       settings.Feed // before its defaults were filled in
	base      *presetFeed   // nil unless IsPreset
	ownFilter query.Filter  // of its query alone
}

// Selection is the rows that a feed reads.
type Selection struct {
	reader.Spec
	// Identity is a digest of what, besides the table and time column, decides which rows those
	// are. Saved state holds it, so the recipe is part of that format.
	Identity string
}

// FollowsTime reports whether the feed reads its table by ranges of time.
func (f *Feed) FollowsTime() bool { return f.TimeField != "" }

// HasFixedPast reports whether the feed's rows stay at their time, so that receipts can be kept of them.
func (f *Feed) HasFixedPast() bool { return f.FollowsTime() && !catalog.IsUpdateTime(f.TimeField) }

// Stored is what the state file keeps of the feed's selection.
func (f *Feed) Stored() state.Selection {
	return state.Selection{
		Table:      f.Table,
		TimeField:  f.TimeField,
		Filter:     f.Identity,
		Query:      f.Filter.String(),
		IDField:    f.IDField,
		AllDomains: f.AllDomains,
		IsFixed:    f.RecheckWindow > 0 || f.isPlainLog(),
	}
}

// SpecOf returns how to read the rows of a selection that the feed once had.
// It reports false if too little of the selection was stored.
func (f *Feed) SpecOf(stored state.Selection) (reader.Spec, bool) {
	if f.HasSelection(stored) {
		return f.Spec, true
	}
	filter, err := query.Parse(stored.Query)
	spec := reader.Spec{
		Name:       f.Name,
		Table:      stored.Table,
		TimeField:  stored.TimeField,
		Filter:     filter,
		IDField:    stored.IDField,
		AllDomains: stored.AllDomains,
		PageSize:   f.PageSize,
	}
	return spec, err == nil && stored.IDField != ""
}

// HasSelection reports whether a stored selection is the feed's present one.
func (f *Feed) HasSelection(stored state.Selection) bool {
	return stored.Table == f.Table && stored.TimeField == f.TimeField && stored.Filter == f.Identity
}

// KeyColumns are those by which the feed keeps its place.
func (f *Feed) KeyColumns() []string { return strings.Fields(f.IDField + " " + f.TimeField) }

// HasPlatformKeys reports whether the key columns are ones that nearly every table has.
func (f *Feed) HasPlatformKeys() bool {
	return f.IDField == catalog.ID && (f.TimeField == catalog.CreatedOn || f.TimeField == catalog.UpdatedOn)
}

// isPlainLog reports whether the feed reads a log in which a row that matches its query once should always match.
func (f *Feed) isPlainLog() bool {
	if !catalog.IsLog(f.Table) || f.TimeField != catalog.CreatedOn {
		return false
	}
	if f.Filter.MayDrift() {
		return false
	}
	canChange := func(column string) bool { return catalog.CanChange(f.Table, column) }
	return !slices.ContainsFunc(f.Filter.Columns(), canChange)
}

func nameOf(f settings.Feed) string  { return cmp.Or(f.Name, f.Table) }
func isEnabled(f settings.Feed) bool { return f.Enabled == nil || *f.Enabled }

// columnsOf returns the names in Fields, however they are spaced.
func columnsOf(f settings.Feed) []string {
	return strings.Fields(strings.ReplaceAll(f.Fields, ",", " "))
}

// compileFeeds compiles the preset's feeds and the user's. The plan's own defaults must be filled in first.
func (p *Plan) compileFeeds(problems *problem.List) {
	checkChoice(problems, "preset", p.written.Preset, catalog.Security, catalog.SecurityFull)
	p.Config.Feeds = nil
	for _, e := range p.entries(problems) {
		f, err := p.compileFeed(e)
		problems.Merge(e.key, err)
		p.Config.Feeds = append(p.Config.Feeds, f.Settings)
		if isEnabled(f.Settings) {
			p.Feeds = append(p.Feeds, f)
		} else {
			p.Disabled = append(p.Disabled, f.Name)
		}
		if !isEnabled(f.Settings) || !f.Kind.KeepsState() {
			p.Parked = append(p.Parked, f.Key)
		}
	}
	if len(p.Feeds) == 0 {
		problems.Addf("feeds", "every feed is disabled, so there is nothing to collect")
	}
}

// compileFeed compiles one feed, and returns it even if it has problems. Each problem names the key at fault.
func (p *Plan) compileFeed(e entry) (*Feed, error) {
	var problems problem.List
	f := &Feed{Settings: e.Feed, Kind: kindOf(e.Feed), IsPreset: e.base != nil, key: e.key, own: e.Feed, base: e.base}
	s := &f.Settings
	p.validateFeed(*s, &problems)
	p.fillFeedDefaults(s)
	f.Key = p.stateKey(s.Name)
	f.HasContext = *s.Context
	f.HasPresetFields = f.IsPreset && e.base.Fields == s.Fields
	f.HasPresetQuery = f.IsPreset && e.base.Query == s.Query
	if f.IsPreset {
		// The user's redactions come after the preset's.
		firstOwn := min(len(e.Redact), len(e.base.Redact))
		for _, redaction := range e.Redact[firstOwn:] {
			f.OwnRedactions = append(f.OwnRedactions, redaction.Field)
		}
	}
	p.compileSchedule(f, &problems)
	p.compileTransforms(f, &problems)
	compileSelection(f, &problems)
	f.Kind.compile(f, p, &problems)
	p.compileRechecks(f, &problems)
	validateReading(f, &problems)

	f.Identity = identityOf(f)
	return f, problems.Err()
}

func (p *Plan) compileSchedule(f *Feed, problems *problem.List) {
	f.Busy = when.Every(f.Settings.PollInterval)
	f.Idle = when.Every(max(f.Settings.PollInterval, f.Settings.IdleInterval))
	schedule := p.schedule
	if f.own.Schedule != "" {
		schedule = compileSchedule(problems, f.own.Schedule)
	}
	if f.Settings.Schedule != "" && schedule != nil {
		f.Busy = schedule
		f.Idle = schedule
	}
}

// compileTransforms sets up the feed's masking and added fields. It leaves out the directory that _context needs.
func (p *Plan) compileTransforms(f *Feed, problems *problem.List) {
	s := f.Settings
	redactor, err := transform.NewRedactor(rulesOf(s.Redact))
	problems.Merge("", err)
	added := s.AddFields
	if f.IsPreset { // So that an alert can name its instance.
		added = map[string]any{activity.InstanceKey: p.Name}
		maps.Copy(added, s.AddFields)
	}
	constants, err := transform.PackConstants(added)
	problems.Merge("add_fields", err)
	f.Transforms = transform.Stage{Table: s.Table, Masking: transform.Masking{Redactor: redactor}, Constants: constants}
	f.Transforms.KeyColumns = []string{s.IDField, s.TimestampField}
	f.Transforms.Scripts.Reader = script.Reader{Key: processKey, Account: p.Username}
	for _, r := range s.Redact {
		if r.Script {
			f.Transforms.Scripts.Columns = append(f.Transforms.Scripts.Columns, r.Field)
		}
	}
	if *p.RedactSecrets {
		f.Transforms.Credentials = transform.NewCredentials(s.Table, columnsOf(s), rulesOf(s.Redact)...)
		f.Transforms.MasksTypedNames = f.IsPreset && s.Table == "sysevent"
	}
}

var processKey = []byte(rand.Text())

// DigestKey returns the key of the digests that stand for masked values.
// Without a store, it lasts as long as the process.
func DigestKey(store *state.Store) []byte {
	if store == nil {
		return processKey
	}
	return store.DigestKey()
}

// AddsContext reports whether any feed adds _context.
func (p *Plan) AddsContext() bool {
	return slices.ContainsFunc(p.Feeds, func(f *Feed) bool { return f.HasContext })
}

// LooksUpAllDomains reports whether lookups ask for the rows of all domains.
// They are shared, so one feed that does is enough.
func (p *Plan) LooksUpAllDomains() bool {
	return slices.ContainsFunc(p.Feeds, func(f *Feed) bool { return f.AllDomains })
}

func rulesOf(redactions []settings.Redaction) (rules []transform.Rule) {
	for _, r := range redactions {
		rules = append(rules, transform.Rule(r))
	}
	return rules
}

// compileSelection parses the feed's queries, and fills in its Spec. The feed's kind sets the time column later.
func compileSelection(f *Feed, problems *problem.List) {
	s := f.Settings
	var err error
	f.ownFilter, err = query.Parse(s.Query)
	problems.Merge("query", err)
	f.ExtraFilter, err = query.Parse(s.ExtraQuery)
	problems.Merge("extra_query", err)
	f.Spec = reader.Spec{
		Name:          s.Name,
		Table:         s.Table,
		Filter:        f.ownFilter.Narrow(f.ExtraFilter),
		Fields:        columnsOf(s),
		Extra:         f.Transforms.Credentials.Extra(),
		IDField:       s.IDField,
		AllDomains:    s.QueryNoDomain,
		DisplayValues: s.DisplayValue == "all",
		PageSize:      s.PageSize,
		SortBy:        s.SortBy,
		Descending:    strings.HasPrefix(strings.ToLower(s.SortDirection), "desc"),
	}
}

// compileRechecks decides how far back, and how often, the feed is rechecked.
func (p *Plan) compileRechecks(f *Feed, problems *problem.List) {
	s := &f.Settings
	wantsRechecks := s.RecheckInterval != 0 || f.isPlainLog()
	if s.RecheckWindow == nil && f.HasFixedPast() && wantsRechecks {
		s.RecheckWindow = p.RecheckWindow
	}
	if s.RecheckWindow == nil || *s.RecheckWindow == 0 {
		return
	}
	if !f.HasFixedPast() {
		problems.Addf("recheck_window",
			"a watch, a snapshot and a feed on a time of update cannot be rechecked, as their rows move: "+
				"leave it out, or use watch=true to see silent changes")
	}
	f.RecheckWindow = *s.RecheckWindow
	s.RecheckInterval = cmp.Or(s.RecheckInterval, p.RecheckInterval)
}

func identityOf(f *Feed) string {
	return digestOf(fmt.Sprintf("%s\x00%s\x00%t", f.Filter, f.IDField, f.AllDomains))
}

func digestOf(text string) string {
	sum := sha256.Sum256([]byte(text))
	return fmt.Sprintf("%x", sum[:8])
}
