package load

import (
	"fmt"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"

	"github.com/uspadapters/usp-adapters/internal/config"
	"github.com/uspadapters/usp-adapters/internal/problem"
)

// section is the settings of one adapter in a file.
type section struct {
	typeName string
	origin   string // where they stand, if the file has several adapters
	tree     *config.Tree
}

// finder looks for the adapters in a file's documents. It adds the file's faults to the plan.
type finder struct {
	plan *Plan
	// wanted are the types to run: the one on the command line, or else all that the binary has.
	wanted []string

	found   []section
	skipped problem.List // what looks like an adapter, and is not run
}

// findSections returns the adapters of the wanted types in a file's documents.
func (p *Plan) findSections(documents []*config.Tree, wanted []string) []section {
	f := &finder{plan: p, wanted: wanted}
	for i, document := range documents {
		if document.Has("hives") {
			f.readHives(document.Get("hives"))
		} else {
			f.readDocument(document, fmt.Sprintf("document[%d]", i+1))
		}
	}

	if len(f.found) == 0 {
		p.Problems = append(p.Problems, f.skipped...)
		if len(p.Problems) == 0 {
			p.Problems.Addf("hives.external_adapter", "has no enabled record with sensor_type: %s", f.wantedAsText())
		}
		return nil
	}
	p.Warnings = append(p.Warnings, f.skipped...)
	if len(f.found) == 1 {
		f.found[0].origin = ""
	}
	return f.found
}

func (f *finder) wantedAsText() string { return strings.Join(f.wanted, " or ") }

// typesIn returns the wanted types that have a key in a document or a record. Its sensor_type chooses among them.
func (f *finder) typesIn(document *config.Tree) (types []string) {
	for _, typeName := range f.wanted {
		if document.Has(typeName) {
			types = append(types, typeName)
		}
	}
	if sensorType := document.Get("sensor_type").Text(); slices.Contains(types, sensorType) {
		return []string{sensorType}
	}
	return types
}

// readDocument takes a document that has its settings beneath the name of their type.
func (f *finder) readDocument(document *config.Tree, origin string) {
	types := f.typesIn(document)
	if len(types) == 0 {
		f.explainNoType(document, origin)
		return
	}
	for _, typeName := range types {
		found := section{typeName: typeName, origin: origin, tree: document.Get(typeName)}
		if len(types) > 1 {
			found.origin = problem.Join(origin, typeName)
		}
		f.found = append(f.found, found)
	}
	f.checkTopLevelKeys(document, types)
}

// explainNoType says why a document gives no adapter. It quotes a key only if that is nearly the name of a type,
// as a file that is no config may have a secret in the place of a key.
func (f *finder) explainNoType(document *config.Tree, origin string) {
	sensorType := document.Get("sensor_type").Text()
	isWanted := slices.Contains(f.wanted, sensorType)
	if sensorType != "" && !isWanted {
		advice := ""
		if meant := f.typeLike(sensorType); meant != "" {
			advice = "; did you mean sensor_type: " + meant + "?"
		}
		f.skipped.Addf(origin, "is for an adapter of the type %q, so it is not run%s", sensorType, advice)
		return
	}

	for _, key := range document.Keys() {
		if meant := f.typeLike(key); meant != "" {
			f.plan.Problems.Addf(origin, "has no top-level key %s: correct the spelling of %q", meant, key)
			return
		}
	}
	missing := f.wantedAsText()
	if isWanted {
		missing = sensorType
	}
	f.plan.Problems.Addf(origin, "has no top-level key %s: put the settings beneath it, indented", missing)
}

// typeLike returns the wanted type that a word may be a misspelling of, or "".
func (f *finder) typeLike(word string) string {
	const maxSlips = 2
	nearest := config.Nearest(word, f.wanted)
	if levenshtein.ComputeDistance(strings.ToLower(word), nearest) > maxSlips {
		return ""
	}
	return nearest
}

// checkTopLevelKeys reports the keys that stand beside those of the types, where they have no effect.
func (f *finder) checkTopLevelKeys(document *config.Tree, types []string) {
	known := slices.Concat(types, []string{"sensor_type", "healthcheck", Cloud})
	typeName := types[0]
	for _, key := range document.Keys() {
		if slices.Contains(known, key) {
			continue
		}
		if guarded := f.guardedKeyLike(key, typeName); guarded != "" {
			f.plan.Problems.Addf(key, "is at the top level, where it would be ignored: "+
				"if it is meant as %s, indent it beneath %s:", guarded, typeName)
			continue
		}
		f.plan.Warnings.Addf(key, "unknown key at the top level, ignored; the nearest is %s, "+
			"and an adapter's settings go beneath %s:", config.Nearest(key, known), typeName)
	}
}

// guardedKeyLike returns the key of a type that protects data, and that a misplaced key is probably meant as, or "".
func (f *finder) guardedKeyLike(key, typeName string) string {
	return config.GuardedKeyLike(key, f.plan.loader.emptySettings(typeName))
}

// readHives takes the records of a file for limacharlie sync.
func (f *finder) readHives(hives *config.Tree) {
	for _, hive := range []string{"external_adapter", "cloud_sensor"} {
		records := hives.Get(hive)
		for _, name := range records.Keys() {
			f.readRecord(hive, name, records.Get(name))
		}
	}
}

func (f *finder) readRecord(hive, name string, record *config.Tree) {
	origin := "hives." + hive + "." + name
	data := record.Get("data")
	typeName := data.Get("sensor_type").Text()
	if types := f.typesIn(data); typeName == "" && len(types) > 0 {
		typeName = types[0]
	}
	isEnabled, _ := config.ParseBool(record.Get("usr_mtd").Get("enabled").Text())

	switch {
	case !slices.Contains(f.wanted, typeName): // A sync file has the records of all of an organization's adapters.
	case hive == "cloud_sensor":
		f.skipped.Addf(origin, "LimaCharlie runs a cloud_sensor record on its own servers, with its own code; "+
			"to run it here, move it to hives.external_adapter and disable the cloud sensor, or both would collect")
	case !isEnabled:
		f.skipped.Addf(origin, "is disabled, so it is not run; a record needs usr_mtd.enabled: true")
	default:
		f.found = append(f.found, section{typeName: typeName, origin: origin, tree: data.Get(typeName)})
		f.checkRecordKeys(data, origin+".data", typeName)
	}
}

// checkRecordKeys is checkTopLevelKeys for the data of a record.
func (f *finder) checkRecordKeys(data *config.Tree, origin, typeName string) {
	for _, key := range data.Keys() {
		path := origin + "." + key
		guarded := f.guardedKeyLike(key, typeName)
		switch {
		case guarded != "":
			f.plan.Problems.Addf(path, "would be ignored here: if it is meant as %s, indent it beneath %s:",
				guarded, typeName)
		case key != typeName && key != "sensor_type":
			f.skipped.Addf(path, "is ignored here; an adapter's settings go beneath %s:, "+
				"and healthcheck on the command line", typeName)
		}
	}
}
