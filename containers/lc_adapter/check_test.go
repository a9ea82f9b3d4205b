package main

import (
	"fmt"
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

func TestCheckGivesEachCauseOneLineAndSaysWhatItCosts(t *testing.T) {
	for _, preset := range []string{"security", "security_full"} {
		inBubble(t, func(t *testing.T, b *bubble) {
			words := b.words("preset="+preset, "state_dir="+t.TempDir())
			feeds := b.stockTables(words,
				[]string{"protected_table_log", "sys_security_table_level_audit"},
				[]string{"sys_audit_role", "sys_audit_delete"})
			b.forbid("oauth_entity", "sys_security_acl", "sys_security_acl_role")
			out, code := b.outcomeOf(append([]string{"check"}, words...)...)
			expect.Equal(t, "exit code", code, 1)

			expect.Text(t, "the order", out,
				`\A(fail .*\n)+(warn .*\n)+(unknown .*\n)+\n(ok .*\n)+\n\d+ of \d+ feeds ok, \d+ warnings, \d unknown, 2 failed; .*\n\nMade by .*\n\z`)
			for _, cause := range []string{
				`fail +table: .*HTTP 403.* 3 feeds: acl_changes \(sys_security_acl\).* Fix: have the administrator`,
				`fail +lookups: a change that opens an ACL .*: sys_security_acl, sys_security_acl_role\.`,
				`warn +table: .*no table.* 2 feeds: .*log_tampering \(protected_table_log\)`,
				`warn +no input: without sys_security_acl, sys_security_acl_role, .*servicenow-acl-public$`,
				fmt.Sprintf(`warn +coverage: %d of %d feeds read; \d+ of \d+ rules have input; lookups refused in `, feeds-5, feeds),
				`unknown +columns, hidden rows, time zone, retention: .* 2 feeds: role_audit, deletions\.`,
				fmt.Sprintf(`ok +%d feeds can be read`, feeds-5),
			} {
				expect.Text(t, "a line", out, "(?m)^"+cause)
			}
		})
	}
}
