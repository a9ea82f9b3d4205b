package upgrade

import (
	"bytes"
	"slices"
	"testing"

	"github.com/tinylib/msgp/msgp"

	"github.com/uspadapters/usp-adapters/internal/expect"
	"github.com/uspadapters/usp-adapters/internal/state"
	"github.com/uspadapters/usp-adapters/servicenow/internal/api/record"
	"github.com/uspadapters/usp-adapters/servicenow/internal/catalog"
	"github.com/uspadapters/usp-adapters/servicenow/internal/plan"
	"github.com/uspadapters/usp-adapters/servicenow/internal/plan/settings"
)

// feedOf returns a feed of the full preset, with what the user has set for it.
func feedOf(t *testing.T, own settings.Feed) (*plan.Plan, *plan.Feed) {
	t.Helper()
	config := settings.Config{Username: "collector", Preset: catalog.SecurityFull, Feeds: []settings.Feed{own}}
	p, err := plan.Compile(config, plan.Options{Purpose: plan.ToDescribe})
	expect.NoError(t, err)
	return p, p.Feeds[slices.IndexFunc(p.Feeds, func(f *plan.Feed) bool { return f.Name == own.Name })]
}

// The digests in these tests are those by which released versions know state of format 2. They must never change.

func TestReceiptsUnderThePresetsQueriesOfFormat2CanBeReadAgain(t *testing.T) {
	for feed, digests := range map[string][]string{
		"sys_audit":      {"e36edd030de41fc6", "8678e917acb503ad"},
		"secret_changes": {"7602aa83bd26a72a"},
		"transactions":   {"5acc720bd7eade91"},
		"mid_commands":   {"ae4a4f8d87ce2f41"},
	} {
		p, f := feedOf(t, settings.Feed{Name: feed})
		selections := Selections(p, f, nil)
		expect.Equal(t, feed+"'s selections", len(selections), len(digests)+1)
		for _, digest := range append(digests, f.Identity) {
			_, isKnown := f.SpecOf(selections[digest])
			expect.Equal(t, feed+" can read "+digest, isKnown, true)
		}
	}
}

func TestSelectionIsFilledInOnlyIfItsDigestIsExplained(t *testing.T) {
	const former = "tablename=sys_properties^ORfieldnameINuser_password,client_secret,password"
	_, old := feedOf(t, settings.Feed{Name: "secret_changes", Query: former, ExtraQuery: "user!=x"})
	whole := old.Stored()
	bare := state.Selection{Table: old.Table, TimeField: old.TimeField, Filter: old.Identity}

	p, f := feedOf(t, settings.Feed{Name: "secret_changes", ExtraQuery: "user!=x"})
	expect.Equal(t, "the preset's former query", Selection(p, f, bare), whole)
	expect.Equal(t, "among the stored ones", Selections(p, f, map[string]state.Selection{"a": bare})["a"], whole)

	whole.IsFixed = false
	expect.Equal(t, "one that was stored whole", Selection(p, f, whole), whole)
	ofOtherTable, ofOtherTime := bare, bare
	ofOtherTable.Table, ofOtherTime.TimeField = "other", "other"
	expect.Equal(t, "one of another table", Selection(p, f, ofOtherTable), ofOtherTable)
	expect.Equal(t, "one of another time column", Selection(p, f, ofOtherTime), ofOtherTime)

	p, f = feedOf(t, settings.Feed{Name: "secret_changes", Query: "user=own", ExtraQuery: "user!=x"})
	expect.Equal(t, "once the user has a query of their own", Selection(p, f, bare), bare)
}

func TestEachWatchOfThePresetKnowsItsDigestOfFormat2(t *testing.T) {
	for feed, digest := range map[string]string{
		"new_users":              "67f1caba9ae07bbd",
		"role_grants":            "67f1caba9ae07bbd",
		"timed_role_grants":      "67f1caba9ae07bbd",
		"groups":                 "67f1caba9ae07bbd",
		"group_members":          "67f1caba9ae07bbd",
		"group_roles":            "67f1caba9ae07bbd",
		"nested_roles":           "67f1caba9ae07bbd",
		"acl_changes":            "04f03303cb387aed",
		"acl_roles":              "67f1caba9ae07bbd",
		"knowledge_readers":      "67f1caba9ae07bbd",
		"security_settings":      "1e254ea1756dda10",
		"auth_policies":          "67f1caba9ae07bbd",
		"auth_policy_conditions": "67f1caba9ae07bbd",
		"auth_policy_criteria":   "67f1caba9ae07bbd",
		"auth_group_filters":     "67f1caba9ae07bbd",
		"auth_filter_groups":     "67f1caba9ae07bbd",
		"business_rules":         "04f03303cb387aed",
		"script_includes":        "b3b36fb9fb00e539",
		"login_scripts":          "b3b36fb9fb00e539",
		"scheduled_jobs":         "04f03303cb387aed",
		"rest_endpoints":         "582ee6f0ff4c85c9",
		"portal_widgets":         "b3b36fb9fb00e539",
		"user_criteria":          "b3b36fb9fb00e539",
		"transform_maps":         "b3b36fb9fb00e539",
		"report_jobs":            "04f03303cb387aed",
		"mid_plugins":            "67f1caba9ae07bbd",
		"triggers":               "7610c885add85dc9",
		"processors":             "b3b36fb9fb00e539",
		"agent_tools":            "b3b36fb9fb00e539",
		"public_pages":           "67f1caba9ae07bbd",
		"table_audit":            "1d7a9c02efcac60e",
	} {
		_, f := feedOf(t, settings.Feed{Name: feed})
		expect.Equal(t, feed, WatchOf(f).Place(state.Watch{Filter: digest}).Filter, f.Identity)
	}
}

func TestWatchOfFormat2KeepsItsPlaceUnlessItsSettingsHaveChanged(t *testing.T) {
	saved := state.Watch{Filter: "04f03303cb387aed", Polled: 7}
	_, f := feedOf(t, settings.Feed{Name: "business_rules"})
	expect.Equal(t, "the place", WatchOf(f).Place(saved), state.Watch{Filter: f.Identity, Polled: 7, Horizon: 7})

	saved.Horizon = 3
	_, f = feedOf(t, settings.Feed{Name: "business_rules", Redact: []settings.Redaction{{Field: "name"}}})
	expect.Equal(t, "after a new redaction", WatchOf(f).Place(saved), saved)
}

func TestRowOfFormat2BecomesOneOfFormat3Once(t *testing.T) {
	for hidden, status := range map[string]string{"\xc2": "\x00", "\xc3": "\x01"} {
		row := Row([]byte(hidden + "\xa3t 1" + "\x81\xa4name\xa1a"))
		expect.Equal(t, "the row", string(row), status+"\x00\xc3"+"\xa3t 1"+"\xa4name\xa1a")
		expect.Equal(t, "converted again", Row(row), row)
	}
}

func TestScriptOfFormat2IsUnchangedIfItsPatternsMaskItAlike(t *testing.T) {
	_, f := feedOf(t, settings.Feed{Name: "business_rules"})
	const masked = "var password = '[redacted]';"
	for name, tt := range map[string]struct {
		stored, now        string
		isRelearning, want bool
	}{
		"the same":                       {stored: masked, now: "var password = 'hunter2';", want: true},
		"an edit":                        {stored: masked, now: "var password = 'hunter2'; run();"},
		"masking that is not known":      {stored: masked, now: "run();", isRelearning: true, want: true},
		"a digest of unknown masking":    {stored: "sha256:00", now: "run();", isRelearning: true, want: true},
		"an edit of what was not masked": {stored: "stop();", now: "run();", isRelearning: true},
	} {
		row, err := record.Pack(map[string]string{"script": tt.now})
		expect.NoError(t, err)
		stored := msgp.AppendString(nil, tt.stored)
		value := Value{Column: "script", Stored: stored, Matches: func(other []byte) bool { return bytes.Equal(other, stored) }}
		expect.Equal(t, name, WatchOf(f).IsOnlyMasked(value, row, tt.isRelearning), tt.want)
	}
}
