package assess

import (
	"fmt"
	"strings"
	"testing"

	"github.com/uspadapters/usp-adapters/internal/expect"
	sim "github.com/uspadapters/usp-adapters/servicenow/sim/instance"
)

// Each of these settings stands for those of its sort.
const (
	scoredNine     = "glide.ui.jelly.js_interpolation.protect"
	secureIfAbsent = "password_reset.request.max_attempt"
	undocumented   = "glide.html.escape_script"
	inDoubt        = "glide.apply.password_policy.on_login"
	soapGuest      = "com.glide.soap.guest_user"
	xmlAllowlist   = "glide.xml.entity.whitelist"
	urlAllowlist   = "glide.security.url.whitelist"
	highSecurity   = "com.glide.high_security"
	ofHighSecurity = "glide.security.empty_acl.popup_window.enabled"
	ofDomains      = "glide.sys.domain.include_domain_condition_on_join"
	ofHR           = "sn_hr_core.restrict_guest_email"
	ofMIDServers   = "mid.log.command_audit.enable"
	mimeTypes      = "glide.ui.attachment.download_mime_types"
	downloadsAll   = "glide.ui.attachment.force_download_all_mime_types"
	emailFilter    = "com.glide.email_filter"

	mfaCriterionID = "d427668b73003300fdbd04fbc4f6a7b6"
	mfaCriterion   = "multi_factor_criteria (sys_id=" + mfaCriterionID + ")"
	badPasswords   = "blacklisted_password (all rows)"
)

var propertyCases = casesOf("hardening-setting", []checkCase{{
	name:     "insecure, with a score of 9",
	given:    withProperty(scoredNine, "false"),
	only:     scoredNine,
	want:     scoredNine + ": fail high",
	evidence: `^A crafted link may run code .*\. Its value is false\. Fix: This change cannot be undone, .* Set glide\S+ to true\. See .* sc-enable-jelly`,
}, {
	name:     "secure, under a name in other letters",
	given:    withProperty(strings.ToUpper(scoredNine), "true"),
	only:     scoredNine,
	evidence: `^Its value is true\.`,
}, {
	name:     "absent, and insecure by default",
	given:    withoutRows,
	only:     scoredNine,
	want:     scoredNine + ": fail high",
	evidence: "^A crafted link .* It is not set, so its default holds: false",
}, {
	name:     "absent, and secure by default",
	given:    withoutRows,
	only:     secureIfAbsent,
	evidence: "^It is not set, so its default holds: 3",
}, {
	name:     "over its limit",
	given:    withProperty(secureIfAbsent, "4"),
	only:     secureIfAbsent,
	want:     secureIfAbsent + ": fail medium",
	evidence: `\. Its value is 4\. Fix: Set \S+ so that it is at most 3\.`,
}, {
	name:     "absent, with no documented default and a score of 8.8",
	given:    withoutRows,
	only:     undocumented,
	want:     undocumented + ": unknown medium",
	evidence: "does not say what holds then",
}, {
	name:     "hidden",
	given:    func(b *bench) { hideProperty(b, secureIfAbsent) },
	only:     secureIfAbsent,
	want:     secureIfAbsent + ": unknown medium",
	evidence: "an ACL hides this row.* Fix: Grant this account",
}, {
	name: "its value is hidden",
	given: func(b *bench) {
		setProperty(b, scoredNine, "true")
		hideColumn(b, "sys_properties.value")
	},
	only: scoredNine,
	want: scoredNine + ": unknown high",
}, {
	name:     "the properties are refused",
	given:    func(b *bench) { refuseTable(b, propertyTable) },
	only:     secureIfAbsent,
	want:     secureIfAbsent + ": unknown medium",
	evidence: "this account may not read it",
}, {
	name:     "insecure, by pages that disagree",
	given:    withProperty(inDoubt, "false"),
	only:     inDoubt,
	want:     inDoubt + ": unknown low",
	evidence: "this is only advice",
}, {
	name:     "secure, by pages that disagree",
	given:    withProperty(inDoubt, "true"),
	only:     inDoubt,
	evidence: `^Its value is true\. Fix`,
}, {
	name:     "an insecure text is not quoted",
	given:    withProperty(soapGuest, "hunter2"),
	only:     soapGuest,
	want:     soapGuest + ": fail medium",
	evidence: `\. Its value is not soap\.guest\. Fix`,
}, {
	name:     "a long number is not quoted",
	given:    withProperty(secureIfAbsent, "12345678901"),
	only:     secureIfAbsent,
	want:     secureIfAbsent + ": fail medium",
	evidence: `\. Its value is not at most 3\. Fix`,
}, {
	name:     "a secure text is not quoted",
	given:    withProperty(urlAllowlist, "hunter2"),
	only:     urlAllowlist,
	evidence: `^Its value is not empty\. Fix`,
}, {
	name:     "empty",
	given:    withProperty(xmlAllowlist, ""),
	only:     xmlAllowlist,
	evidence: `^Its value is empty\.`,
}, {
	name:     "insecure, beside a secure alternative",
	given:    withoutRows,
	only:     urlAllowlist,
	evidence: "^It is not set, so its default holds: empty. Another setting serves the same end",
}, {
	name:  "insecure, and so is its alternative",
	given: withProperty(urlAllowlist+".strict_check", "false"),
	only:  urlAllowlist,
	want:  urlAllowlist + ": fail low",
}, {
	name: "one application's own",
	given: func(b *bench) {
		setProperty(b, "x_shop.impersonateCheck", "false")
		setProperty(b, "x_hr.impersonateCheck", "true")
	},
	only: "x_shop.impersonateCheck",
	want: "x_shop.impersonateCheck: fail low",
}, {
	name:  "one application's own, with the scope at the end",
	given: withProperty("glide.enforce_security_scope.x_shop", "false"),
	only:  "glide.enforce_security_scope.x_shop",
	want:  "glide.enforce_security_scope.x_shop: fail low",
}, {
	name: "one application's own, whose value is hidden",
	given: func(b *bench) {
		setProperty(b, "x_shop.impersonateCheck", "true")
		hideColumn(b, "sys_properties.value")
	},
	only: "x_shop.impersonateCheck",
	want: "x_shop.impersonateCheck: unknown low",
}, {
	name:     "one application's own leaves no doubt about the others",
	given:    withProperty("x_shop.impersonateCheck", "true"),
	only:     "<scope>.impersonateCheck",
	evidence: notListed,
}, {
	name:  "one application's own, whose row is hidden",
	given: func(b *bench) { hideProperty(b, "x_shop.impersonateCheck") },
	only:  "<scope>.impersonateCheck",
	want:  "<scope>.impersonateCheck: unknown low",
}, {
	name: "one application's own, whose name is hidden",
	given: func(b *bench) {
		setProperty(b, "x_shop.impersonateCheck", "true")
		hideColumn(b, "sys_properties.name")
	},
	only: "<scope>.impersonateCheck",
	want: "<scope>.impersonateCheck: unknown low",
}, {
	name:  "the applications' own are refused",
	given: func(b *bench) { refuseTable(b, propertyTable) },
	only:  "<scope>.impersonateCheck",
	want:  "<scope>.impersonateCheck: unknown low",
}, {
	name: "another property is no application's own, even if the instance ignores the condition",
	given: func(b *bench) {
		setProperty(b, "x_shop.token", "false")
		ignoreConditionsOn(b, propertyTable)
	},
	only:     "x_shop.token",
	evidence: notListed,
}})

func TestAPropertyIsJudgedByTheValueThatIsInEffect(t *testing.T) { propertyCases.run(t) }

func withPlugin(id, name, state string) func(*bench) {
	return func(b *bench) { add(b, pluginTable, sim.Row{"id": id, "name": name, "active": state}) }
}

var applicabilityCases = casesOf("hardening-setting", []checkCase{{
	name:  "its plugin is active",
	given: withPlugin(highSecurity, "High Security", "active"),
	only:  ofHighSecurity,
	want:  ofHighSecurity + ": fail low",
}, {
	name:  "its plugin is known by its name",
	given: withPlugin("com.glide.domain", "Domain separation - Extensions", "true"),
	only:  ofDomains,
	want:  ofDomains + ": fail low",
}, {
	name: "only another plugin is active",
	given: func(b *bench) {
		withPlugin(highSecurity, "High Security", "inactive")(b)
		withPlugin("com.snc.other", "Other", "active")(b)
	},
	only:     ofHighSecurity,
	evidence: notListed,
}, {
	name:  "it has a row, although its plugin is absent",
	given: withProperty(ofHighSecurity, "false"),
	only:  ofHighSecurity,
	want:  ofHighSecurity + ": fail low",
}, {
	name:     "it is absent, and the plugins are refused",
	given:    func(b *bench) { refuseTable(b, pluginTable) },
	only:     ofHighSecurity,
	want:     ofHighSecurity + ": unknown low",
	evidence: "not known whether the plugin or application of this setting is installed",
}, {
	name: "it has a row, and the plugins are refused",
	given: func(b *bench) {
		setProperty(b, ofHighSecurity, "false")
		refuseTable(b, pluginTable)
	},
	only: ofHighSecurity,
	want: ofHighSecurity + ": fail low",
}, {
	name:     "its application is installed",
	given:    func(b *bench) { add(b, scopeTable, sim.Row{"scope": "sn_hr_core"}) },
	only:     ofHR,
	evidence: "^It is not set, so its default holds: true",
}, {
	name:     "only another application is installed",
	given:    func(b *bench) { add(b, scopeTable, sim.Row{"scope": "sn_fsm"}) },
	only:     ofHR,
	evidence: notListed,
}, {
	name:     "it is secure by default, and the applications are refused",
	given:    func(b *bench) { refuseTable(b, scopeTable) },
	only:     ofHR,
	evidence: "^It is not set, so its default holds: true",
}, {
	name:  "the MID Servers' table exists",
	given: withoutRows,
	only:  ofMIDServers,
	want:  ofMIDServers + ": fail low",
}, {
	name: "its condition holds",
	given: func(b *bench) {
		setProperty(b, mimeTypes, "text/html")
		setProperty(b, downloadsAll, "false")
	},
	only: mimeTypes,
	want: mimeTypes + ": fail low",
}, {
	name:     "its condition does not hold",
	given:    withProperty("glide.email.read.active", "false"),
	only:     emailFilter,
	evidence: notListed,
}, {
	name:  "its condition is absent, and has no documented default",
	given: withoutRows,
	only:  emailFilter,
	want:  emailFilter + ": fail medium",
}, {
	name:  "its condition is hidden",
	given: func(b *bench) { hideProperty(b, "glide.email.read.active") },
	only:  emailFilter,
	want:  emailFilter + ": fail medium",
}})

func TestASettingIsJudgedOnlyWhereItApplies(t *testing.T) { applicabilityCases.run(t) }

func withMFACriterion(isActive string) func(*bench) {
	return func(b *bench) { add(b, "multi_factor_criteria", sim.Row{"sys_id": mfaCriterionID, "active": isActive}) }
}

func withBadPasswords(n int) func(*bench) {
	return func(b *bench) {
		add(b, "blacklisted_password", nil)
		failTable(b, "blacklisted_password", sim.CountedAs(n))
	}
}

var pluginAndRowCases = casesOf("hardening-setting", []checkCase{{
	name:     "an inactive plugin",
	given:    withPlugin(highSecurity, "", "inactive"),
	only:     highSecurity,
	want:     highSecurity + ": fail high",
	evidence: `\. Its value is inactive\. Fix: Activate the plugin`,
}, {
	name:     "an active plugin",
	given:    withPlugin(highSecurity, "", "active"),
	only:     highSecurity,
	evidence: `^Its value is active\.`,
}, {
	name:     "an absent plugin",
	given:    withPlugin("com.snc.other", "", "active"),
	only:     highSecurity,
	want:     highSecurity + ": fail high",
	evidence: "\\. It is not set",
}, {
	name: "a plugin whose state is hidden",
	given: func(b *bench) {
		withPlugin(highSecurity, "", "active")(b)
		hideColumn(b, "v_plugin.active")
	},
	only: highSecurity,
	want: highSecurity + ": unknown high",
}, {
	name:     "an inactive row",
	given:    withMFACriterion("false"),
	only:     mfaCriterion,
	want:     mfaCriterion + ": fail low",
	evidence: `\. Its value is false\. Fix: Set active to true on that row`,
}, {
	name:     "an active row",
	given:    withMFACriterion("true"),
	only:     mfaCriterion,
	evidence: `^Its value is true\.`,
}, {
	name:     "an absent row",
	given:    withoutRows,
	only:     mfaCriterion,
	want:     mfaCriterion + ": fail low",
	evidence: "\\. It is not set",
}, {
	name: "a hidden row",
	given: func(b *bench) {
		withMFACriterion("true")(b)
		b.Instance.Hide("multi_factor_criteria", mfaCriterionID)
	},
	only: mfaCriterion,
	want: mfaCriterion + ": unknown low",
}, {
	name:  "a refused row",
	given: func(b *bench) { refuseTable(b, "multi_factor_criteria") },
	only:  mfaCriterion,
	want:  mfaCriterion + ": unknown low",
}, {
	name:     "one row too few",
	given:    withBadPasswords(4999),
	only:     badPasswords,
	want:     badPasswords + ": fail low",
	evidence: `\. Its value is 4999\. Fix: Have at least 5000 such rows`,
}, {
	name:     "enough rows",
	given:    withBadPasswords(5000),
	only:     badPasswords,
	evidence: `^Its value is 5000\.`,
}, {
	name: "rows that the instance does not count",
	given: func(b *bench) {
		add(b, "blacklisted_password", nil)
		b.Instance.Configure(func(o *sim.Options) { o.NoTotalCount = true })
	},
	only: badPasswords,
	want: badPasswords + ": unknown low",
}})

func TestAPluginOrARowIsJudgedLikeAProperty(t *testing.T) { pluginAndRowCases.run(t) }

func TestASettingsSeverityFollowsItsScore(t *testing.T) {
	for score, want := range map[float64]Severity{0: Low, 6.9: Low, 7: Medium, 8.9: Medium, 9: High, 10: High} {
		expect.Equal(t, fmt.Sprint(score), severityOf(score), want)
	}
}

func TestOnlyADocumentedDefaultStandsForAnAbsentProperty(t *testing.T) {
	expect.Equal(t, "documented", defaultOf(secureIfAbsent, "other"), "3")
	expect.Equal(t, "undocumented", defaultOf(undocumented, "other"), "other")
}

func TestWhatTheVendorLeavesOpenFailsNoGate(t *testing.T) {
	onQuietInstance(t, func(b *bench) {
		a := assess(b)
		for _, name := range []string{undocumented, inDoubt} {
			expect.Equal(b, name, findingOn(a, "hardening-setting", name).Cause, Undocumented)
		}
	})
}
