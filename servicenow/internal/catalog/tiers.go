package catalog

import "cmp"

// Tiers say what each further set of the presets' tables lets us see. An administrator can grant them one at a time.
// Tier 1 is the first item.
var Tiers = []string{
	"logins, requests, audited changes, and who is or becomes an administrator",
	"backdoors in code, ACLs and settings, erased traces, and which release has brought a change",
	"new ways to sign in, second factors, commands for MID Servers, and where data is sent",
}

// TierOf returns the first tier in which the presets read a table.
func TierOf(table string) int { return cmp.Or(TableNamed(table).Tier, len(Tiers)) }
