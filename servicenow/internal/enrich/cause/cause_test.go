package cause_test

import (
	"log/slog"
	"testing"
	"time"

	"github.com/uspadapters/usp-adapters/internal/expect"
	"github.com/uspadapters/usp-adapters/servicenow/internal/api/lookup"
	"github.com/uspadapters/usp-adapters/servicenow/internal/collect/feedtest"
	"github.com/uspadapters/usp-adapters/servicenow/internal/enrich/cause"
	"github.com/uspadapters/usp-adapters/servicenow/internal/plan"
	sim "github.com/uspadapters/usp-adapters/servicenow/sim/instance"
)

func TestMain(m *testing.M) { feedtest.Main(m) }

func newFinder(b *feedtest.Bench) *cause.Finder {
	options := lookup.Options{Instance: b.Connect(plan.ToRead).Source, Log: slog.New(slog.DiscardHandler)}
	return cause.NewFinder(lookup.NewSource(options), []byte("key"))
}

func TestAnExplanationIsRecentAndAgreesWithItsRow(t *testing.T) {
	const name, saved = "sys_script_1", "<record_update><sys_script><script>a();</script></sys_script></record_update>"
	update := func(set, payload string) sim.Row {
		return sim.Row{"name": name, "update_set": set, "payload": payload, "sys_updated_by": "sam", "sys_mod_count": "0"}
	}
	file := func(disposition string) sim.Row {
		return sim.Row{"file_name": name, "upgrade_history": "u", "disposition": disposition}
	}
	for what, tt := range map[string]struct {
		table   string
		row     sim.Row
		age     time.Duration
		updated time.Duration // ago, by the row's own date
		want    cause.Cause
	}{
		"a commit":            {cause.Updates, update("committed", saved), 0, time.Hour, cause.Cause{Kind: cause.UpdateSet, Name: "Leave", By: "sam", Release: "committed"}},
		"a save":              {cause.Updates, update("default", saved), 0, 0, cause.Cause{Kind: cause.Save, Name: "Default", By: "sam"}},
		"a preview":           {cause.Updates, update("", saved), 0, time.Hour, cause.Cause{}},
		"other code":          {cause.Updates, update("committed", "<a><script>b();</script></a>"), 0, time.Hour, cause.Cause{}},
		"an old commit":       {cause.Updates, update("committed", saved), 2 * time.Hour, time.Hour, cause.Cause{}},
		"a patch":             {cause.UpgradeLog, file("2"), 0, time.Hour, cause.Cause{Kind: cause.Patch, Name: "glide-a-patch2.zip", Release: "u"}},
		"a second pass":       {cause.UpgradeLog, file("102"), 0, time.Hour, cause.Cause{Kind: cause.Patch, Name: "glide-a-patch2.zip", Release: "u"}},
		"a base application":  {cause.UpgradeLog, file("201"), 0, time.Hour, cause.Cause{Kind: cause.Patch, Name: "glide-a-patch2.zip", Release: "u"}},
		"a deleted file":      {cause.UpgradeLog, file("103"), 0, time.Hour, cause.Cause{}},
		"a file skipped late": {cause.UpgradeLog, file("104"), 0, time.Hour, cause.Cause{}},
		"a skipped file":      {cause.UpgradeLog, file("4"), 0, time.Hour, cause.Cause{}},
		"an edit after patch": {cause.UpgradeLog, file("2"), 30 * time.Minute, 0, cause.Cause{}},
	} {
		feedtest.Run(t, func(b *feedtest.Bench) {
			now := b.Instance.Now()
			b.Instance.Insert(cause.UpdateSets, now, sim.Row{"sys_id": "committed", "name": "Leave", "remote_sys_id": "r"})
			b.Instance.Insert(cause.UpdateSets, now, sim.Row{"sys_id": "default", "name": "Default"})
			b.Instance.Insert(cause.Upgrades, now, sim.Row{"sys_id": "u", "from_version": "glide-a-patch1.zip", "to_version": "glide-a-patch2.zip"})
			b.Instance.Insert(tt.table, now.Add(-tt.age), tt.row)
			finder := newFinder(b)
			columns := map[string]string{"script": "a();\r\n", "sys_updated_on": sim.Stamp(now.Add(-tt.updated))}
			change := finder.Describe(cause.Change{Table: "sys_script", ID: "1", Since: now.Add(-time.Hour).Unix()}, columns)
			expect.Equal(b, what, finder.Explain(b.Context(), []cause.Change{change}), []cause.Answer{{Cause: tt.want}})
		})
	}
}
