package main

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/uspadapters/usp-adapters/internal/adapter"
	"github.com/uspadapters/usp-adapters/internal/expect"
	"github.com/uspadapters/usp-adapters/servicenow"
	"github.com/uspadapters/usp-adapters/servicenow/sim/instance"
)

// stockTables gives the tables of a config's feeds an old row and a recent one, and returns the number of feeds.
func (b *bubble) stockTables(words []string, absent, empty []string) int {
	plan, err := b.program.Loader().Read(words)
	expect.NoError(b.t, err)
	expander, _ := plan.Jobs[0].Config.(adapter.Expander)
	config, _ := expander.Expanded().(servicenow.Config)
	for _, f := range config.Feeds {
		row := instance.Row{"sys_mod_count": "0"}
		const others = ",name,tablename,fieldname,payload,oldvalue,newvalue,document,internal_type," +
			"update_set,remote_update_set"
		for column := range strings.SplitSeq(f.Fields+others, ",") {
			if !slices.Contains([]string{"", "sys_id", "sys_created_on", "sys_updated_on"}, column) {
				row[column] = "1"
			}
			if reference, walked, isWalked := strings.Cut(column, "."); isWalked {
				b.instance.CreateTable("u_referenced", walked)
				b.instance.Reference(f.Table, reference, "u_referenced")
			}
		}
		switch {
		case slices.Contains(empty, f.Table):
			b.instance.CreateTable(f.Table, "sys_updated_on")
		case !slices.Contains(absent, f.Table):
			b.instance.Insert(f.Table, b.instance.Now().Add(-5*time.Hour), row)
			b.instance.Insert(f.Table, b.instance.Now().Add(-5*time.Minute), row)
		}
	}
	return len(config.Feeds)
}

func TestCheckGivesEachCauseAndEachHealthyFeedOneLine(t *testing.T) {
	for _, preset := range []string{"security", "security_full"} {
		inBubble(t, func(t *testing.T, b *bubble) {
			words := b.words("preset="+preset, "state_dir="+t.TempDir())
			feeds := b.stockTables(words,
				[]string{"protected_table_log", "sys_security_table_level_audit"},
				[]string{"sys_audit_role", "sys_audit_delete"})
			b.instance.Configure(func(o *instance.Options) {
				o.Forbidden = map[string]bool{"oauth_entity": true, "sys_security_acl": true, "sys_security_acl_role": true}
			})
			var out strings.Builder
			b.program.Stdout = &out
			expect.Equal(t, "exit code", b.program.main(t.Context(), append([]string{"check"}, words...)), 1)
			t.Log("\n" + out.String())

			expect.Text(t, "the order", out.String(),
				`\Afail .*\n(warn .*\n)+(unknown .*\n)+\n(ok .*\n)+\n\d+ of \d+ feeds ok, \d+ warnings, \d unknown, 1 failed; .*\n\z`)
			for _, cause := range []string{
				`fail +table: .*HTTP 403.* 3 feeds: acl_changes \(sys_security_acl\).* Fix: grant`,
				`warn +table: .*no table.* 2 feeds: .*log_tampering \(protected_table_log\)`,
				`unknown +columns, hidden rows, time zone, retention: .* 2 feeds: role_audit, deletions\.`,
				`ok +feed role_audit: 0 rows an hour \(unconfirmed: columns`,
			} {
				expect.Text(t, "a line", out.String(), "(?m)^"+cause)
			}
			expect.Equal(t, "lines of healthy feeds", strings.Count(out.String(), "\nok       feed "), feeds-5)
		})
	}
}
