package hunt

import (
	"fmt"
	"strings"
	"testing"

	"github.com/uspadapters/usp-adapters/internal/expect"
	"github.com/uspadapters/usp-adapters/servicenow/internal/cases/judge"
)

func TestWhoeverCleansUpARecordIsNotDrawnIntoItsCase(t *testing.T) {
	const link = "https://acme.test/oauth_entity.do?sys_id=1"
	const saved = `{"event_type":"oauth_clients","time":%q,"record":{"_instance":"a","_link":"` + link + `","sys_id":"1","name":"Backup",` +
		`"sys_updated_by":%q,"sys_mod_count":"%d","_context":{"actor":%[2]q,"target":"Backup"},` +
		`"_change":{"kind":"changed","previous":{"redirect_url":"x"}}}}` + "\n"
	const shipped = `{"event_type":"servicenow_adapter_case","time":"2026-03-02T09:01:00Z","record":{"adapter":"a","case":"c1","signals":[` +
		`{"rule":"servicenow-trust-changed","link":"` + link + `","title":%q,"time":%q}]}}` + "\n"
	saves := fmt.Sprintf(saved, "2026-03-02T09:00:00Z", "eve", 1) + fmt.Sprintf(saved, "2026-03-02T11:00:00Z", "nora", 2)

	for name, listed := range map[string][2]string{
		"by its title": {"eve changed Backup in oauth_clients", "2026-03-02T09:00:30Z"},
		"by its time":  {"an earlier release's words", "2026-03-02T09:00:00Z"},
	} {
		b := newBench(t, Options{Case: "c1"}, map[string]string{"a.jsonl": saves + fmt.Sprintf(shipped, listed[0], listed[1])})
		expect.NoError(t, b.Run(t.Context(), []string{"a.jsonl"}, func(judge.Judged) error { return nil }))
		found, _, err := b.WantedCase()
		expect.NoError(t, err)
		expect.Equal(t, name, strings.Join(found.Accounts(), " "), "eve")
		expect.Equal(t, name+", lacks signals", b.LacksSignals(), false)
	}
}
