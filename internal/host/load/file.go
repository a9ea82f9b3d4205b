package load

import (
	"fmt"
	"slices"

	"github.com/uspadapters/usp-adapters/internal/config"
	"github.com/uspadapters/usp-adapters/internal/problem"
)

// section is the settings of one adapter in a file.
type section struct {
	origin string // where they stand, if the file has several adapters
	tree   *config.Tree
}

// sections finds the adapters of one type in a file's documents.
func (p *Plan) sections(documents []*config.Tree, typeName string) (sections []section) {
	var skipped problem.List // what looks like an adapter, and is not run
	for i, document := range documents {
		origin := fmt.Sprintf("document[%d]", i+1)
		sensorType := document.Get("sensor_type").Text()
		switch {
		case document.Has("hives"):
			sections = append(sections, p.hiveSections(document.Get("hives"), typeName, &skipped)...)
		case document.Has(typeName):
			sections = append(sections, section{origin, document.Get(typeName)})
			p.warnOfUnknownTopLevelKeys(document, typeName)
		case sensorType != "" && sensorType != typeName:
			skipped.Addf(origin, "is for an adapter of the type %q, so it is not run", sensorType)
		default:
			p.Problems.Addf(origin, "has no top-level key %s: put the settings beneath it, indented", typeName)
		}
	}

	if len(sections) == 0 {
		p.Problems = append(p.Problems, skipped...)
		if len(p.Problems) == 0 {
			p.Problems.Addf("hives.external_adapter", "has no enabled record with sensor_type: %s", typeName)
		}
		return nil
	}
	p.Warnings = append(p.Warnings, skipped...)
	if len(sections) == 1 {
		sections[0].origin = ""
	}
	return sections
}

func (p *Plan) warnOfUnknownTopLevelKeys(document *config.Tree, typeName string) {
	known := []string{typeName, "sensor_type", "healthcheck", Cloud}
	for _, key := range document.Keys() {
		guarded := config.GuardedKeyLike(key, p.loader.Types[typeName]().Settings())
		switch {
		case slices.Contains(known, key):
		case guarded != "":
			p.Problems.Addf(key, "is at the top level, where it would be ignored: if it is meant as %s, indent it beneath %s:", guarded, typeName)
		default:
			p.Warnings.Addf(key, "unknown key at the top level, ignored; the nearest is %s, and an adapter's settings go beneath %s:",
				config.Nearest(key, known), typeName)
		}
	}
}

// hiveSections finds the records to run in a file for limacharlie sync.
func (p *Plan) hiveSections(hives *config.Tree, typeName string, skipped *problem.List) (sections []section) {
	for _, hive := range []string{"external_adapter", "cloud_sensor"} {
		for _, name := range hives.Get(hive).Keys() {
			origin := "hives." + hive + "." + name
			record := hives.Get(hive).Get(name)
			data := record.Get("data")
			sensorType := data.Get("sensor_type").Text()
			isOurs := sensorType == typeName || sensorType == "" && data.Has(typeName)
			enabled, _ := config.ParseBool(record.Get("usr_mtd").Get("enabled").Text())
			switch {
			case !isOurs:
			case hive == "cloud_sensor":
				skipped.Addf(origin, "LimaCharlie runs a cloud_sensor record on its own servers, with its own code; "+
					"to run it here, move it to hives.external_adapter and disable the cloud sensor, or both would collect")
			case !enabled:
				skipped.Addf(origin, "is disabled, so it is not run; a record needs usr_mtd.enabled: true")
			default:
				sections = append(sections, section{origin, data.Get(typeName)})
				for _, key := range data.Keys() {
					if guarded := config.GuardedKeyLike(key, p.loader.Types[typeName]().Settings()); guarded != "" {
						p.Problems.Addf(origin+".data."+key, "would be ignored here: if it is meant as %s, indent it beneath %s:", guarded, typeName)
					} else if key != typeName && key != "sensor_type" {
						skipped.Addf(origin+".data."+key, "is ignored here; an adapter's settings go beneath %s:, and healthcheck on the command line", typeName)
					}
				}
			}
		}
	}
	return sections
}
