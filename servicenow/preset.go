package servicenow

import (
	"reflect"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/uspadapters/usp-adapters/servicenow/internal/preset"
	"github.com/uspadapters/usp-adapters/servicenow/internal/query"
	"github.com/uspadapters/usp-adapters/servicenow/internal/table"
)

// presets are the feeds of each preset, which nothing may change.
var presets = sync.OnceValue(func() map[string][]Feed {
	all := map[string][]Feed{}
	for _, name := range []string{preset.Security, preset.SecurityFull} {
		feeds, err := preset.Feeds[Feed](name)
		if err != nil {
			panic(err) // The files are built in, and every test of a preset reads them.
		}
		all[name] = feeds
	}
	return all
})

func (c Config) presetName() string { return strings.ToLower(c.Preset) }

// presetFeeds returns the preset's feeds, fitted to what the user has set for the adapter.
func (c Config) presetFeeds() []Feed {
	if c.Preset == "" {
		return nil
	}
	feeds := slices.Clone(presets()[c.presetName()])
	for i := range feeds {
		f := &feeds[i]
		f.Query = c.withOwnAccount(f.Query)
		if c.PollInterval != 0 || c.Schedule != "" {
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
	return feeds
}

// withOwnAccount puts the username into a preset's query, or drops the condition that needs it.
func (c Config) withOwnAccount(text string) string {
	if query.IsSafe(c.Username) {
		return strings.ReplaceAll(text, preset.OwnAccount, c.Username)
	}
	return strings.ReplaceAll(text, table.CreatedBy+"!="+preset.OwnAccount+"^OR"+table.CreatedBy+"ISEMPTY^", "")
}

// presetFeed returns the preset's feed that one of the user's changes, if there is one.
func (c Config) presetFeed(own Feed) (base Feed, ok bool) {
	for _, base := range c.presetFeeds() {
		if base.Name == own.name() && (own.Table == "" || own.Table == base.Table) {
			return base, true
		}
	}
	return Feed{}, false
}

// overPreset returns a user's feed laid over the preset's. Redactions add up, so
// that one of the user's cannot switch off those that keep secrets out.
func (c Config) overPreset(own Feed) Feed {
	f, ok := c.presetFeed(own)
	if !ok {
		return own
	}
	redact := slices.Clone(f.Redact)
	for _, r := range own.Redact {
		if !slices.ContainsFunc(redact, func(other Redaction) bool { return reflect.DeepEqual(r, other) }) {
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

// withPreset returns the preset's feeds as the user's change them, and then the user's own.
func (c Config) withPreset() []Feed {
	feeds := c.presetFeeds()
	fromPreset := len(feeds)
	for _, own := range c.Feeds {
		i := slices.IndexFunc(feeds[:fromPreset], func(base Feed) bool { return base.Name == own.name() })
		if i >= 0 {
			feeds[i] = c.overPreset(own)
		} else {
			feeds = append(feeds, own)
		}
	}
	return feeds
}

var orEmpty = regexp.MustCompile(`\^OR[a-z_]+ISEMPTY`)

// asReleased returns an expanded feed with the query under which state of format 2
// may have its receipts: the preset's, before that took in empty columns.
func (c Config) asReleased(f Feed) Feed {
	if base, ok := c.presetFeed(f); ok && base.Query == f.Query {
		f.Query = orEmpty.ReplaceAllString(f.Query, "")
	}
	return f
}

// unguards reports whether a user's feed drops a part of the preset's that keeps secrets out.
func unguards(own, base Feed) bool {
	isGuardedByQuery := base.Table == "sys_audit" || base.Table == "sys_properties"
	dropsQuery := isGuardedByQuery && own.Query != "" && !strings.Contains(own.Query, base.Query)
	addsColumns := base.Fields != "" && slices.ContainsFunc(own.columns(), func(name string) bool { return !slices.Contains(base.columns(), name) })
	return dropsQuery || addsColumns
}
