package main

import (
	"cmp"
	"fmt"
	"log/slog"
	"slices"
	"strings"

	"github.com/uspadapters/usp-adapters/internal/adapter"
	"github.com/uspadapters/usp-adapters/internal/config"
	"github.com/uspadapters/usp-adapters/internal/problem"
)

// plan is what a command line asks to be run.
type plan struct {
	jobs        []job
	managed     *managed // in place of jobs, if LimaCharlie holds the config
	healthcheck string

	warnings, problems problem.List
}

// job is the config of one adapter.
type job struct {
	adapter.Config
	typeName string
}

// section is the settings of one adapter, and where they were found if that needs saying.
type section struct {
	origin string
	tree   *config.Tree
}

// report logs a plan's warnings, and returns its problems.
func (p *program) report(pl *plan) error {
	for _, warning := range pl.warnings {
		p.logger(pl).Warn(warning.String())
	}
	return adapter.Mark(adapter.ErrConfig, pl.problems.Err())
}

// logger writes as the first adapter does.
func (p *program) logger(pl *plan) *slog.Logger {
	if len(pl.jobs) > 0 {
		return pl.jobs[0].Logger()
	}
	return slog.New(slog.NewTextHandler(p.stderr, nil))
}

// read makes a plan from a type of adapter and the words after it.
func (p *program) read(args []string) (*plan, error) {
	if len(args) == 0 {
		return nil, usagef("name a type of adapter: %s", strings.Join(p.typeNames(), ", "))
	}
	typeName := args[0]
	if p.types[typeName] == nil && typeName != "cloud" {
		return nil, p.unknownCommand(typeName)
	}
	pl := &plan{}
	file, words := splitFile(args[1:])
	given := parseWords(words, &pl.warnings)
	documents := []*config.Tree{nil}
	if file == "" {
		given = append(fromEnvironment(p.environ, p.environmentKeys(typeName)), given...)
	} else {
		var err error
		if documents, err = config.ReadFile(file); err != nil {
			return nil, usagef("cannot read the config: %w", err)
		}
	}

	given.take("sensor_type")
	for _, document := range documents {
		if address := document.Get("healthcheck").Text(); pl.healthcheck != "" && address != "" && address != pl.healthcheck {
			pl.warnings.Addf("healthcheck", "a process serves one address for all its adapters, so %q is ignored", address)
		} else {
			pl.healthcheck = cmp.Or(pl.healthcheck, address)
		}
	}
	pl.healthcheck = cmp.Or(given.take("healthcheck"), pl.healthcheck)
	if _, err := listenAddress(pl.healthcheck); !config.IsReference(pl.healthcheck) {
		pl.problems.Merge("healthcheck", err)
	}

	if block := documents[0].Get("cloud"); typeName == "cloud" || block.Get("conf_guid").Text() != "" {
		if len(documents) > 1 {
			pl.problems.Addf("cloud", "a process that follows a managed config runs nothing else: keep one document in the file")
		}
		pl.managed = p.readManaged(documents[0], given, pl)
		return pl, nil
	}
	sections := []section{{}}
	if file != "" {
		sections = pl.sections(documents, typeName)
	}
	for _, s := range sections {
		if len(sections) == 1 {
			s.origin = ""
		}
		pl.add(typeName, p.types[typeName](), s, given)
	}
	return pl, nil
}

func (p *program) environmentKeys(typeName string) []config.Key {
	keys := []config.Key{{Path: "healthcheck"}}
	if typeName == "cloud" {
		return append(keys, config.Key{Path: "conf_guid"}, config.Key{Path: "oid"}, config.Key{Path: "show_config"})
	}
	return append(keys, config.Keys(p.types[typeName]().Settings())...)
}

// add decodes and validates one adapter's settings.
func (pl *plan) add(typeName string, c adapter.Config, s section, given settings) {
	var problems, invalid problem.List
	warnings, undecodable := config.Decode(given.over(s.tree, &problems), c.Settings())
	problems = append(problems, undecodable...)
	invalid.Merge("", c.Validate())
	for _, one := range invalid {
		// A value that could not be read is not also missing.
		if !slices.ContainsFunc(undecodable, func(u problem.Problem) bool { return one.Key == u.Key || strings.HasPrefix(one.Key, u.Key+".") }) {
			problems = append(problems, one)
		}
	}
	pl.warnings.Merge(s.origin, warnings.Err())
	pl.problems.Merge(s.origin, problems.Err())
	pl.jobs = append(pl.jobs, job{c, typeName})
}

// sections finds the adapters of one type in a file's documents.
func (pl *plan) sections(documents []*config.Tree, typeName string) (sections []section) {
	var passed problem.List // what looks like an adapter, and is not run
	for i, document := range documents {
		origin := fmt.Sprintf("document[%d]", i+1)
		switch other := document.Get("sensor_type").Text(); {
		case document.Has("hives"):
			sections = append(sections, hiveSections(document.Get("hives"), typeName, &passed)...)
		case document.Has(typeName):
			sections = append(sections, section{origin, document.Get(typeName)})
			known := []string{typeName, "sensor_type", "healthcheck", "cloud"}
			for _, key := range document.Keys() {
				if !slices.Contains(known, key) {
					pl.warnings.Addf(key, "unknown key at the top level, ignored; the nearest is %s, and an adapter's settings go beneath %s:", config.Nearest(key, known), typeName)
				}
			}
		case other != "" && other != typeName:
			passed.Addf(origin, "is for an adapter of the type %q, so it is not run", other)
		default:
			pl.problems.Addf(origin, "has no top-level key %s: put the settings beneath it, indented", typeName)
		}
	}
	if len(sections) > 0 {
		pl.warnings = append(pl.warnings, passed...)
	} else if pl.problems = append(pl.problems, passed...); len(pl.problems) == 0 {
		pl.problems.Addf("hives.external_adapter", "has no enabled record with sensor_type: %s", typeName)
	}
	return sections
}

// hiveSections finds the records to run in a file for limacharlie sync.
func hiveSections(hives *config.Tree, typeName string, passed *problem.List) (sections []section) {
	for _, hive := range []string{"external_adapter", "cloud_sensor"} {
		for _, name := range hives.Get(hive).Keys() {
			record, origin := hives.Get(hive).Get(name), "hives."+hive+"."+name
			data := record.Get("data")
			enabled, _ := config.ParseBool(record.Get("usr_mtd").Get("enabled").Text())
			switch other := data.Get("sensor_type").Text(); {
			case other != typeName && (other != "" || !data.Has(typeName)):
			case hive == "cloud_sensor":
				passed.Addf(origin, "LimaCharlie runs a cloud_sensor record on its own servers, with its own code; "+
					"to run it here, move it to hives.external_adapter and disable the cloud sensor, or both would collect")
			case !enabled:
				passed.Addf(origin, "is disabled, so it is not run; a record needs usr_mtd.enabled: true")
			default:
				sections = append(sections, section{origin, data.Get(typeName)})
				for _, key := range data.Keys() {
					if key != typeName && key != "sensor_type" {
						passed.Addf(origin+".data."+key, "is ignored here; an adapter's settings go beneath %s:, and healthcheck on the command line", typeName)
					}
				}
			}
		}
	}
	return sections
}
