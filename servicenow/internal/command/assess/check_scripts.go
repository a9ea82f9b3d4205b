package assess

import (
	"fmt"
	"slices"
	"time"

	"github.com/uspadapters/usp-adapters/internal/report"
	"github.com/uspadapters/usp-adapters/internal/when"
	"github.com/uspadapters/usp-adapters/servicenow/internal/api/sysid"
	"github.com/uspadapters/usp-adapters/servicenow/internal/catalog"
)

func scriptChecks() family {
	return family{
		sources: []source{{
			// A JAR file is code too, but of that only the id and the date can be judged.
			table:    "ecc_agent_jar",
			columns:  "sys_created_on",
			optional: "name " + nameColumns,
		}},
		checks: []check{{
			id:       "script-differs-from-version",
			kind:     Intrusion,
			severity: High,
			strength: Strong,
			about:    "scripts that differ from their versions",
			action:   "Find out why the script differs from its saved version",
			needs:    slices.Concat(scriptNeeds(isTrackedCode), allOf(versionTable)),
			fix:      "Compare the script with its current version. " + investigate,
			find:     findScriptsUnlikeTheirVersions,
			limits:   countWithheldScripts,
		}, {
			id:       "dangerous-script",
			kind:     Intrusion,
			severity: Medium,
			strength: Moderate,
			about:    "scripts that do what backdoors do",
			action:   "Read the script that does what backdoors do",
			needs:    slices.Concat(scriptNeeds(isCode), originNeeds()),
			fix:      "Read the script. If it is meant, record an exception.",
			find:     findDangerousScripts,
			limits:   countWithheldScripts,
		}, {
			id:       "script-without-update",
			kind:     Intrusion,
			severity: Medium,
			strength: Weak,
			about:    "dangerous scripts that were made here and left no update",
			action:   "Ask who made the script that left no update",
			needs: slices.Concat(
				scriptNeeds(isTrackedCode),
				originNeeds(),
				allOf(upgradeTable),
				allOf(catalog.NamesOf(hasLocalRows)...),
			),
			fix:    "A plugin can make such rows as it is installed. Read the script.",
			find:   findScriptsWithoutUpdates,
			limits: countWithheldScripts,
		}},
	}
}

// result returns a result about a script. The text follows "This business rule", or the like.
func (c *code) result(text string) result {
	return result{
		subject:  c.name,
		table:    c.table.Name,
		id:       c.id,
		evidence: "This " + c.table.Noun + " " + text,
	}
}

// unknown returns the result about a script that only a person can judge.
func (c *code) unknown(text, fix string) result {
	one := c.result(text)
	one.status = Unknown
	one.fix = fix
	return one
}

// countWithheldScripts says how many scripts no check could read, or returns "".
func countWithheldScripts(f *facts) string {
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

func findScriptsUnlikeTheirVersions(f *facts) []result {
	var results []result
	for _, c := range f.code {
		saved, isContradicted := f.contradictedVersion(c)
		if !isContradicted || f.isUpgradedSince(c, saved) {
			continue
		}
		text := "differs from its current version, of " + day(saved) + "."
		if !c.updated.IsZero() {
			text += " It claims to have been last saved on " + day(c.updated) + "."
		}
		results = append(results, c.result(text))
	}
	return results
}

// isUpgradedSince reports whether an upgrade wrote a script after its version was saved, and was the last to do so.
func (f *facts) isUpgradedSince(c *code, saved time.Time) bool {
	o := f.originOf(c.key())
	isVersionFromRelease := slices.ContainsFunc(o.versions, func(v version) bool { return v.isDelivered })
	if isVersionFromRelease {
		// The upgrade that wrote the version may have logged that a little later. It is no later upgrade.
		saved = saved.Add(when.Day)
	}
	isSavedSinceUpgrade := c.updated.After(o.upgraded)
	return o.upgraded.After(saved) && !isSavedSinceUpgrade
}

// findDangerousScripts lists the scripts that do what backdoors do, and those that cannot be judged.
// It passes over stock scripts, of which many do such things for good reasons.
func findDangerousScripts(f *facts) []result {
	var results []result
	for _, c := range f.code {
		switch {
		case c.isWithheld && f.isWrittenHere(c):
			results = append(results, c.unknown(
				"was made or changed on this instance, and is protected, so no account can read it.",
				"Ask whoever made it for its script. If it is meant, record an exception."))
		case c.danger != "" && !f.countsAsStock(c):
			results = append(results, c.result(f.describeDanger(c)))
		case c.doesNotParse && !f.countsAsStock(c):
			results = append(results, c.unknown(
				"does not parse, so what it does is unknown.",
				"Read the script. If it is harmless, record an exception."))
		}
	}
	return results
}

// isWrittenHere reports whether an update, or else the script's id, says that it was written on this instance.
func (f *facts) isWrittenHere(c *code) bool {
	if f.isDelivered(c.key()) {
		return false
	}
	return f.isCustomised(c.key()) || f.isMadeHereOutsideUpgrades(c.id)
}

// countsAsStock reports whether a script is taken for the vendor's. In most tracked tables,
// it is enough that no update records a change.
func (f *facts) countsAsStock(c *code) bool {
	if !c.table.IsTracked || f.isCustomised(c.key()) {
		return false
	}
	return !c.table.NeedsProofOfStock || f.isDelivered(c.key())
}

func (f *facts) describeDanger(c *code) string {
	switch {
	case f.isCustomised(c.key()):
		return "was made or changed on this instance, and " + c.danger + "."
	case c.table.IsTracked:
		return c.danger + ". No update records it, so it may be stock."
	default:
		return c.danger + ". Its table is not tracked, so it may be stock."
	}
}

func findScriptsWithoutUpdates(f *facts) []result {
	var results []result
	for _, c := range f.code {
		if c.danger == "" || !c.table.IsTracked {
			continue
		}
		hasRecord := f.isCustomised(c.key()) || f.isDelivered(c.key())
		if hasRecord || !f.isMadeHereOutsideUpgrades(c.id) {
			continue
		}
		text := fmt.Sprintf(
			"%s. Its id says that this instance made it on %s, outside any upgrade, and no update records it.",
			c.danger, day(sysid.Time(c.id)))
		results = append(results, c.result(text))
	}
	return results
}
