package assess

import (
	"fmt"
	"slices"
	"strconv"
	"time"

	"github.com/uspadapters/usp-adapters/internal/report"
	"github.com/uspadapters/usp-adapters/internal/when"
	"github.com/uspadapters/usp-adapters/servicenow/internal/api/record"
	"github.com/uspadapters/usp-adapters/servicenow/internal/api/sysid"
	"github.com/uspadapters/usp-adapters/servicenow/internal/catalog"
)

const investigate = "Find out who made it and why. " +
	"If nobody owns up to it, keep it as evidence, and treat the instance as breached."

// intrusionChecks are in order of their strength.
func intrusionChecks() []check {
	return ofKind("intrusion", []check{{
		id:       "backdated-row",
		severity: Critical,
		strength: "strong",
		about:    "back-dated rows",
		needs:    dateNeeds(),
		fix:      investigate,
		find:     findBackdated,
	}, {
		id:       "script-differs-from-version",
		severity: High,
		strength: "strong",
		about:    "scripts that differ from their versions",
		needs:    slices.Concat(trackedCodeNeeds(), whole(versionTable)),
		fix:      "Compare the script with its current version. " + investigate,
		find:     findUnversioned,
		limits:   withheldScripts,
	}, {
		id:       "dangerous-script",
		severity: Medium,
		strength: "moderate",
		about:    "scripts that do what backdoors do",
		needs:    slices.Concat(codeNeeds(), originNeeds),
		fix:      "Read the script. If it is meant, record an exception.",
		find:     findDangerous,
		limits:   withheldScripts,
	}, {
		id:       "role-contains-admin",
		severity: High,
		strength: "moderate",
		about:    "roles that contain admin",
		needs:    whole(nestTable, roleTable),
		fix:      "Take admin out of the role, and grant it openly where it is due.",
		find:     findNestedAdmin,
	}, {
		id:       "unexplained-grant",
		severity: High,
		strength: "moderate",
		about:    "inherited grants that nothing explains",
		needs:    pathNeeds,
		fix: "Concurrent edits can leave one behind. " +
			"If the account is not meant to have the role, remove the grant and find out who made it.",
		find: findUnexplained,
	}, {
		id:       "token-outlives-client",
		severity: High,
		strength: "moderate",
		about:    "tokens that outlive their client's lifespan",
		needs:    whole(clientTable, tokenTable),
		fix:      "Revoke the token, unless the lifespan was longer when it was issued.",
		find:     findLongTokens,
	}, {
		id:       "older-than-its-account",
		severity: Medium,
		strength: "weak",
		about:    "grants that are older than their accounts",
		needs:    whole(userTable, grantTable, memberTable),
		fix:      investigate,
		find:     findOlderThanUser,
	}, {
		id:       "login-without-record",
		severity: Low,
		strength: "weak",
		about:    "administrators' logins that the history lacks",
		needs:    holdersAnd(loginTable),
		fix:      "A call of an API can move the time of the last login. Ask the account's owner.",
		find:     findUnrecordedLogins,
	}, {
		id:       "script-without-update",
		severity: Medium,
		strength: "weak",
		about:    "dangerous scripts that were made here and left no update",
		needs:    slices.Concat(trackedCodeNeeds(), originNeeds, whole(upgradeTable, userTable, grantTable, memberTable)),
		fix:      "A plugin can make such rows as it is installed. Read the script.",
		find:     findUntracked,
		limits:   withheldScripts,
	}})
}

// originNeeds tell a customised row from a stock one.
var originNeeds = whole(updateTable, versionTable)

// found gives a finding about a script. The text follows "This business rule", or the like.
func (c *code) found(text string) found {
	return found{subject: c.name, table: c.table.Name, id: c.id, evidence: "This " + c.table.Noun + " " + text}
}

// withheldScripts says how many scripts no check could read, or returns "".
func withheldScripts(f *facts) string {
	withheld := 0
	for _, c := range f.code {
		if c.isWithheld {
			withheld++
		}
	}
	if withheld == 0 {
		return ""
	}
	return "That leaves out " + report.Count(withheld, "protected script") + ", which the instance shows to no account."
}

func findUnversioned(f *facts) []found {
	var all []found
	for _, c := range f.code {
		saved, isContradicted := f.contradictedVersion(c)
		if !isContradicted || f.isVersionOutdated(c, saved) {
			continue
		}
		text := "differs from its current version, of " + day(saved) + "."
		if !c.updated.IsZero() {
			text += " It claims to have been last saved on " + day(c.updated) + "."
		}
		all = append(all, c.found(text))
	}
	return all
}

// isVersionOutdated reports whether an upgrade has written a script since its current version, and nobody has since.
func (f *facts) isVersionOutdated(c *code, saved time.Time) bool {
	o := f.originOf(c.key())
	if slices.ContainsFunc(o.versions, func(v version) bool { return v.isDelivered }) {
		saved = saved.Add(when.Day) // The upgrade that wrote the version may have logged it a little later.
	}
	return o.upgraded.After(saved) && !c.updated.After(o.upgraded)
}

// findDangerous passes over stock scripts, of which many do such things for good reasons.
func findDangerous(f *facts) []found {
	var all []found
	for _, c := range f.code {
		if c.danger == "" && !c.doesNotParse && !c.isWithheld {
			continue
		}
		isCustomised := f.isCustomised(c.key())
		isDelivered := !f.deliveredAt(c.key()).IsZero()
		isStock := c.table.IsTracked && !isCustomised && (isDelivered || !c.table.NeedsProofOfStock)
		switch {
		case c.isWithheld:
			if isCustomised || (!isDelivered && f.isMadeOutsideUpgrades(c)) {
				all = append(all, c.unreadable(
					"was made or changed on this instance, and is protected, so no account can read it.",
					"Ask whoever made it for its script. If it is meant, record an exception."))
			}
		case isStock:
		case c.danger == "":
			all = append(all, c.unreadable("does not parse, so what it does is unknown.",
				"Read the script. If it is harmless, record an exception."))
		case isCustomised:
			all = append(all, c.found("was made or changed on this instance, and "+c.danger+"."))
		case c.table.IsTracked:
			all = append(all, c.found(c.danger+". No update records it, so it may be stock."))
		default:
			all = append(all, c.found(c.danger+". Its table is not tracked, so it may be stock."))
		}
	}
	return all
}

// unreadable gives the finding about a script that only a person can judge.
func (c *code) unreadable(text, fix string) found {
	one := c.found(text)
	one.status = IsUnknown
	one.cause = Unread
	one.fix = fix
	return one
}

func findUntracked(f *facts) []found {
	var all []found
	for _, c := range f.code {
		if c.danger == "" || !c.table.IsTracked {
			continue
		}
		hasRecord := f.isCustomised(c.key()) || !f.deliveredAt(c.key()).IsZero()
		if !hasRecord && f.isMadeOutsideUpgrades(c) {
			all = append(all, c.found(fmt.Sprintf(
				"%s. Its id says that this instance made it on %s, outside any upgrade, and no update records it.",
				c.danger, day(sysid.Time(c.id)))))
		}
	}
	return all
}

// isMadeOutsideUpgrades reports whether a script's id says that this instance made it while no upgrade ran.
func (f *facts) isMadeOutsideUpgrades(c *code) bool {
	made := sysid.Time(c.id)
	isDuring := func(upgrade row) bool {
		end := record.Time(upgrade["upgrade_finished"]).Add(time.Minute)
		return !made.Before(upgradeStart(upgrade)) && !made.After(end)
	}
	return f.isMadeHere(c.id) && !slices.ContainsFunc(f.rows[upgradeTable], isDuring)
}

func findNestedAdmin(f *facts) []found {
	var all []found
	for _, r := range f.rows[nestTable] {
		outer, inner := f.roleName(r["role"]), f.roleName(r["contains"])
		isAdminAnyway := catalog.PowerOf(outer).Reach == catalog.Admin || outer == "maint"
		if catalog.PowerOf(inner).Reach == catalog.Admin && !isAdminAnyway {
			all = append(all, found{
				subject:  outer,
				table:    nestTable,
				id:       r[catalog.ID],
				evidence: "This role contains " + inner + ", so whoever has it is an administrator.",
			})
		}
	}
	return all
}

// findUnexplained accuses no grant while a row that would explain it may be hidden.
func findUnexplained(f *facts) []found {
	if f.mayHideRows(groupTable, grantTable, timedTable, memberTable, groupRoleTable, nestTable) {
		return nil
	}
	var all []found
	for _, h := range f.holders {
		for _, w := range h.ways {
			if w.isInherited && w.Reach >= catalog.Likely {
				all = append(all, found{
					subject:  w.Steps[0].Name + " for " + h.name,
					table:    w.table,
					id:       w.id,
					evidence: "This grant is stored as inherited, and no group or role that the account now has passes it on.",
				})
			}
		}
	}
	return all
}

func findLongTokens(f *facts) []found {
	var all []found
	clients := byID(f.rows[clientTable])
	for _, token := range f.rows[tokenTable] {
		client, expires := clients[token["peer"]], record.Time(token["expires"])
		seconds, err := strconv.ParseInt(client[token["type"]+"_lifespan"], 10, 32)
		if err != nil || seconds <= 0 || client["type"] != "client" {
			continue
		}
		lifespan := time.Duration(seconds) * time.Second
		if expires.After(f.now.Add(lifespan + when.Day)) {
			all = append(all, found{
				subject: f.userName(token["user"]) + " through " + client["name"],
				table:   tokenTable,
				id:      token[catalog.ID],
				evidence: fmt.Sprintf("This token lasts until %s, and its client issues them for %s.",
					day(expires), when.Short(lifespan)),
			})
		}
	}
	return all
}

// adminsWithKeptLogins returns the human administrators whose last login the history should still hold.
func (f *facts) adminsWithKeptLogins() []*holder {
	keptFrom := f.oldest[loginTable]
	if keptFrom.IsZero() || f.isInDoubt(loginTable) {
		return nil
	}
	var admins []*holder
	for _, h := range f.holders {
		if h.reach() == catalog.Admin && !h.isMachine && h.lastLogin.After(keptFrom.Add(when.Day)) {
			admins = append(admins, h)
		}
	}
	return admins
}

func findUnrecordedLogins(f *facts) []found {
	var all []found
	for _, h := range f.adminsWithKeptLogins() {
		if !f.hasLoginRow[h.id] {
			all = append(all, found{
				subject: h.name,
				table:   userTable,
				id:      h.id,
				evidence: fmt.Sprintf(
					"The account last logged in on %s. The login history reaches back to %s, and has no row of it.",
					day(h.lastLogin), day(f.oldest[loginTable])),
			})
		}
	}
	return all
}
