package cli

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/spf13/cobra"

	"github.com/uspadapters/usp-adapters/internal/adapter"
	"github.com/uspadapters/usp-adapters/internal/expect"
	"github.com/uspadapters/usp-adapters/internal/host"
	"github.com/uspadapters/usp-adapters/internal/sim/cloud"
	"github.com/uspadapters/usp-adapters/internal/sim/memnet"
	"github.com/uspadapters/usp-adapters/servicenow/internal/rules"
	"github.com/uspadapters/usp-adapters/servicenow/internal/rules/analyst"
)

func TestMain(m *testing.M) {
	memnet.Install()
	m.Run()
}

const ruleHive = "dr-general"

// organizationBench is a simulated LimaCharlie that runs the rules that are pushed to it.
type organizationBench struct {
	*testing.T
	*cloud.Cloud
	words []string
}

func inOrganization(t *testing.T, test func(o *organizationBench)) {
	t.Setenv("LC_API_KEY", cloud.APIKey)
	synctest.Test(t, func(t *testing.T) {
		c := cloud.New()
		c.Configure(func(o *cloud.Options) { o.Detect = analyst.NewEngine() })
		address := memnet.Serve(t, c)
		t.Setenv("LC_API_URL", address)
		t.Setenv("LC_JWT_URL", address+"/jwt")
		test(&organizationBench{T: t, Cloud: c, words: []string{
			"servicenow", "password=env://UNSET",
			"client_options.identity.oid=" + cloud.OID, "client_options.identity.installation_key=" + cloud.InstallationKey,
			"client_options.platform=json", "client_options.sensor_seed_key=test",
			"client_options.dest_url=ws" + strings.TrimPrefix(address, "http") + "/usp",
		}})
	})
}

// push returns both outputs together.
func (o *organizationBench) push(more ...string) (string, error) {
	var out strings.Builder
	h := &host.Host{Stdout: &out, Stderr: &out, Types: map[string]func() adapter.Config{"servicenow": NewConfig}}
	root := &cobra.Command{SilenceErrors: true, SilenceUsage: true}
	root.AddCommand(Commands(h)...)
	words := slices.Concat([]string{"rules", "push"}, o.words, more)
	if !slices.Contains(words, "instance=dev") {
		words = append(words, "instance=prod")
	}
	root.SetArgs(words)
	err := root.ExecuteContext(o.Context())
	return out.String(), err
}

func (o *organizationBench) mustPush(more ...string) string {
	o.Helper()
	out, err := o.push(more...)
	expect.NoError(o, err)
	return out
}

func (o *organizationBench) plant(name string, tags ...any) {
	o.SetRecord(ruleHive, name, cloud.Record{
		Data:     map[string]any{"detect": "the site's own"},
		Metadata: map[string]any{"enabled": true, "tags": tags, "ui_actions": "kept"},
	})
}

func (o *organizationBench) enabled() (names []string) {
	for name, record := range o.Records(ruleHive) {
		if record.Metadata["enabled"] == true {
			names = append(names, rules.ShortID(name))
		}
	}
	return slices.Sorted(slices.Values(names))
}

const withPreset = "preset=security_full"

var caseRules = []string{"case-5", "case-6", "case-7", "case-8", "case-9"}

func TestAPushDisablesOurOldRulesAndTouchesNoOthers(t *testing.T) {
	for _, omitsData := range []bool{false, true} {
		inOrganization(t, func(o *organizationBench) {
			o.Configure(func(options *cloud.Options) { options.ListsOmitData = omitsData })
			o.plant("servicenow-jelly-injection", "servicenow")
			o.plant("servicenow-acl-changed", "servicenow")
			o.plant("servicenow-admin-group-joined", "servicenow")
			o.plant("servicenow-case-5", "servicenow", "team-a")
			o.plant("servicenow-copy-of-ours", "servicenow")
			o.plant("servicenow-impersonation", "adopted")
			before := o.Records(ruleHive)

			expect.Text(o, "a dry run", o.mustPush(withPreset, "--dry-run"), `(?s)^update .*case-5\nadd .*disable .*9 records would change`)
			expect.Equal(o, "after a dry run", o.Records(ruleHive), before)

			expect.Text(o, "a push", o.mustPush(withPreset), `(?s)^updated .*added +sop/servicenow-cases\n9 records changed`)
			after := o.Records(ruleHive)
			expect.Equal(o, "enabled", o.enabled(), append(slices.Clone(caseRules), "copy-of-ours", "impersonation"))
			for _, name := range []string{"servicenow-copy-of-ours", "servicenow-impersonation"} {
				expect.Equal(o, name, after[name], before[name])
			}
			expect.Equal(o, "a disabled rule's data", after["servicenow-acl-changed"].Data, before["servicenow-acl-changed"].Data)
			expect.Text(o, "what the site added", fmt.Sprint(after["servicenow-case-5"].Metadata), `team-a.*ui_actions:kept`)

			expect.Equal(o, "a second push", o.mustPush(withPreset), "0 records changed, and 6 already up to date.\n")
			expect.Equal(o, "after a second push", o.Records(ruleHive), after)
		})
	}
}

func TestWithoutAPresetTheSingleRulesAreEnabled(t *testing.T) {
	inOrganization(t, func(o *organizationBench) {
		all := len(caseRules) + len(rules.BuiltIn())
		o.mustPush()
		expect.Equal(o, "without a preset", len(o.enabled()), all)
		expect.Text(o, "again", o.mustPush(), "^0 records changed")
		o.mustPush(withPreset)
		expect.Equal(o, "with one", o.enabled(), caseRules)
		expect.Text(o, "with --signals", o.mustPush(withPreset, "--signals"), "^enabled ")
		expect.Equal(o, "with --signals", len(o.enabled()), all)
	})
}

func TestNothingIsDisabledUnlessAllNewRulesAreSet(t *testing.T) {
	for want, spoil := range map[string]func(*organizationBench){
		"foreign +dr-general/servicenow-case-7 lacks the tag": func(o *organizationBench) { o.plant("servicenow-case-7") },
		"failed +set servicenow-case-7 .*invalid record": func(o *organizationBench) {
			o.Configure(func(options *cloud.Options) { options.InvalidRecord = "servicenow-case-7" })
		},
	} {
		inOrganization(t, func(o *organizationBench) {
			o.plant("servicenow-jelly-injection", "servicenow")
			spoil(o)
			out, err := o.push(withPreset, "--test")
			expect.Text(o, "the output", out, want)
			expect.Text(o, "the error", fmt.Sprint(err), "no old rule was disabled")
			expect.Equal(o, "the old rule runs", slices.Contains(o.enabled(), "jelly-injection"), true)
			expect.Equal(o, "the other new ones run", slices.Contains(o.enabled(), "case-9"), true)
			expect.Equal(o, "test cases", o.Count(), 0)
		})
	}
}

func TestAMissingPermissionIsNamed(t *testing.T) {
	for permission, isFatal := range map[string]bool{"dr.list": true, "dr.set": true, "insight.det.get": true, "sop.set": false} {
		inOrganization(t, func(o *organizationBench) {
			o.Configure(func(options *cloud.Options) { options.MissingPermission = permission })
			out, err := o.push(withPreset, "--test")
			expect.Text(o, "the words", fmt.Sprint(out, err), "needs the permission "+permission)
			expect.Equal(o, permission+" is fatal", err != nil, isFatal)
			expect.Equal(o, "a test case was sent", o.Count() == 1, !isFatal)
		})
	}
}

func TestTheTestCaseIsSentOnceAndItsDetectionIsReadBack(t *testing.T) {
	inOrganization(t, func(o *organizationBench) {
		o.Configure(func(options *cloud.Options) { options.DetectionDelay, options.HistoryPage = 90*time.Second, 1 })
		o.mustPush(withPreset, "--test")
		out := o.mustPush(withPreset, "--test") // The first one's detection must not pass for this one's.
		expect.Text(o, "the output", out, `The whole path works\. After 1m3\ds, .*: ServiceNow: TEST .*\(on prod\)`)
		expect.Equal(o, "events", o.Count(), 2)
		expect.Equal(o, "it is marked", o.Events()[1].Record["test"], true)
	})
}

func TestTheTestFailsWhereThePathIsBroken(t *testing.T) {
	type rules = map[string]cloud.Record
	for want, spoil := range map[string]func(*cloud.Options){
		"no detection came within 5m": func(o *cloud.Options) { o.Detect = nil },
		"lacks its title or its id": func(o *cloud.Options) {
			o.Detect = func(rules, cloud.Event) []cloud.Detection { return []cloud.Detection{{Name: "ServiceNow: "}} }
		},
		"send the test case": func(o *cloud.Options) { o.Refusal = "not authorized" },
		"no ack came": func(o *cloud.Options) {
			o.Judge = func(int, cloud.Event) cloud.Verdict { return cloud.Swallow }
		},
	} {
		inOrganization(t, func(o *organizationBench) {
			o.Configure(spoil)
			_, err := o.push(withPreset, "--test")
			expect.Text(o, "the error", fmt.Sprint(err), want)
		})
	}
}

func TestTheSilenceAlertNeedsASensorAndAHeartbeat(t *testing.T) {
	inOrganization(t, func(o *organizationBench) {
		const flag = "--silence=hive://secret/key"
		for want, words := range map[string][]string{
			"has no sensor":    {withPreset, flag},
			"set heartbeat":    {flag},
			"name of a secret": {withPreset, "--silence=" + cloud.APIKey},
			"give one of them": {withPreset, "--test", "--dry-run"},
		} {
			_, err := o.push(words...)
			expect.Text(o, "the error", fmt.Sprint(err), want)
		}
		expect.Equal(o, "records", len(o.Records(ruleHive)), 0)

		o.mustPush(withPreset, "--test") // Its event makes the sensor.
		expect.Text(o, "the push", o.mustPush(withPreset, flag), `^added +playbook/servicenow-silence\nadded +dr-general/servicenow-silence-\S+\n2 rec`)
		o.mustPush(withPreset)
		name := slices.Max(slices.Collect(maps.Keys(o.Records(ruleHive))))
		expect.Text(o, "the rule, after a push without the flag", fmt.Sprint(o.Records(ruleHive)[name]),
			`30m_per_org.*credentials:{{ "hive://secret/key" }}.*seconds:3600.*enabled:true`)
	})
}

func TestAPushKeepsWhatAnotherConfigAndTheSiteRelyOn(t *testing.T) {
	inOrganization(t, func(o *organizationBench) {
		all := len(caseRules) + len(rules.BuiltIn())
		o.mustPush("instance=dev")
		rule := o.Records(ruleHive)["servicenow-case-5"]
		actions, _ := rule.Data["respond"].([]any)
		rule.Data["respond"] = append(actions, map[string]any{"action": "output", "name": "pager"})
		rule.Data["detect"] = "outdated"
		o.SetRecord(ruleHive, "servicenow-case-5", rule)
		o.SetRecord("sop", "servicenow-cases", cloud.Record{Data: map[string]any{"text": "the site's own"}})

		expect.Text(o, "the push", o.mustPush(withPreset, "--test"), `(?s)^updated .*foreign +sop/.*keeps \d+ single rules enabled.*path works`)
		expect.Equal(o, "enabled", len(o.enabled()), all)
		expect.Text(o, "the site's action", fmt.Sprint(o.Records(ruleHive)["servicenow-case-5"].Data["respond"]), "action:report.*name:pager")
		expect.Text(o, "again", o.mustPush(withPreset), "0 records changed")

		o.mustPush("instance=dev", withPreset)
		expect.Equal(o, "once that adapter has a preset too", o.enabled(), caseRules)
	})
}

func TestSignalsStayOnForAnotherConfigWhichSaysWhatItOverwrites(t *testing.T) {
	inOrganization(t, func(o *organizationBench) {
		o.mustPush("instance=dev", withPreset, "--signals")
		o.mustPush(withPreset)
		expect.Equal(o, "enabled", len(o.enabled()), len(caseRules)+len(rules.BuiltIn()))

		name := rules.BuiltIn()[0].Name
		rule := o.Records(ruleHive)[name]
		rule.Data["detect"] = "with the other config's exception"
		o.SetRecord(ruleHive, name, rule)
		expect.Text(o, "the push", o.mustPush(), `(?s)overwrote +dr-general/`+name+`\n.*the same file`)
	})
}
