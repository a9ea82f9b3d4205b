package load

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"slices"

	"github.com/uspadapters/usp-adapters/internal/adapter"
	"github.com/uspadapters/usp-adapters/internal/config"
	"github.com/uspadapters/usp-adapters/internal/limacharlie/hive"
	"github.com/uspadapters/usp-adapters/internal/problem"
	"github.com/uspadapters/usp-adapters/internal/secret"
	"github.com/uspadapters/usp-adapters/internal/state"
)

// Managed is a config that LimaCharlie holds in the hive external_adapter, and
// the host's own settings, which are laid over it.
type Managed struct {
	// Show asks for each fetched config to be printed.
	Show bool
	// Doubts are what validation says of the host's settings on their own. The
	// record may settle one, as when it has the key that another needs.
	Doubts problem.List

	oid       string
	guid      string
	loader    Loader
	document  *config.Tree // the host's file, if any
	overrides settings
	log       *slog.Logger // as the host's settings ask for
	warned    problem.List // of the host's settings, so that no fetch repeats it

	firstAddresses state.Destinations // those that this process has used
}

// readManaged makes the plan one that follows a record. The words or the host's file say which.
func (p *Plan) readManaged(documents []*config.Tree, overrides settings) {
	if len(documents) > 1 {
		p.Problems.Addf(Cloud, "a process that follows a managed config runs nothing else: "+
			"keep one document in the file")
	}
	document := documents[0]
	own := func(key string) string {
		inWords := overrides.take(key, Cloud+"."+key)
		return cmp.Or(inWords, document.Get(Cloud).Get(key).Text(), document.Get(key).Text())
	}
	m := &Managed{oid: own("oid"), guid: own("conf_guid"), loader: p.loader, document: document}
	if m.oid == "" {
		p.Problems.Addf("oid", "is required: give the organization's id")
	}
	if m.guid == "" {
		p.Problems.Addf("conf_guid", "is required: give the sys_mtd.guid of the external_adapter record")
	}
	show, err := config.ParseBool(cmp.Or(own("show_config"), "false"))
	p.Problems.Merge("show_config", err)
	m.Show = show
	m.overrides = overrides
	m.firstAddresses = state.Destinations{}
	p.Managed = m
	p.judgeHostSettings()
}

// hostTree returns the settings in the host's file. They may stand beneath the
// type's key, beneath cloud, or at the top level.
func (m *Managed) hostTree(typeName string) *config.Tree {
	notSettings := append(m.loader.TypeNames(), Cloud, "sensor_type", "healthcheck", "oid", "conf_guid", "show_config")
	settings := m.loader.emptySettings(typeName)
	var merged *config.Tree
	for _, tree := range []*config.Tree{m.document, m.document.Get(Cloud)} {
		for _, key := range notSettings {
			tree, _ = tree.Without(key)
		}
		merged = config.Merge(merged, tree, settings)
	}
	return config.Merge(merged, m.document.Get(typeName), settings)
}

// judgeHostSettings finds what is wrong with the host's settings, without the record.
func (p *Plan) judgeHostSettings() {
	m := p.Managed
	// Only the record tells the type. Of those that the file names, or else of all, take the one that knows most keys.
	typeNames := m.loader.TypeNames()
	if slices.ContainsFunc(typeNames, m.document.Has) {
		typeNames = slices.DeleteFunc(typeNames, func(name string) bool { return !m.document.Has(name) })
	}
	var job Job
	var problems problem.List
	for _, typeName := range typeNames {
		candidate, warnings, faults := m.loader.decode(typeName, m.hostTree(typeName), m.overrides)
		if job.Config == nil || len(warnings) < len(m.warned) {
			job, m.warned, problems = candidate, warnings, faults
		}
	}
	m.log = job.Logger()
	// What the host leaves out, such as a password or the feeds before feeds[2], is for the record to give.
	leftToRecord := func(found problem.Problem) bool {
		given := m.overrides.has(found.Key)
		job.tree.Walk("", func(key, _ string) { given = given || within(key, found.Key) })
		return !given
	}
	m.Doubts = slices.DeleteFunc(m.loader.validate(job, problems), leftToRecord)
	p.Problems = append(p.Problems, slices.DeleteFunc(problems, leftToRecord)...)
	p.Warnings = append(p.Warnings, m.warned...)
}

// Fetch returns the plan of the record and its etag. If the record still has the
// etag that is given, the plan is nil.
func (m *Managed) Fetch(ctx context.Context, etag string) (*Plan, string, error) {
	written := map[string]string{"oid": m.oid, "conf_guid": m.guid}
	keys, err := secret.Resolve(ctx, written, secret.Organization{OID: m.oid})
	if err != nil {
		return nil, "", err
	}
	record, err := hive.FetchAdapterConfig(ctx, keys["oid"], keys["conf_guid"], etag)
	switch {
	case err != nil:
		return nil, "", fmt.Errorf("fetch the managed config (check conf_guid and oid, "+
			"and that the record has no tag that starts with acl:): %w", err)
	case etag != "" && (record == nil || record.ETag == etag):
		return nil, etag, nil
	case record == nil:
		return nil, "", adapter.Mark(adapter.ErrConfig,
			errors.New("the managed config is empty: check conf_guid, and that the external_adapter record has data"))
	}
	plan := m.planOf(record)
	if len(plan.Problems) == 0 {
		if err := m.guardCredentials(ctx, plan, keys["oid"], keys["conf_guid"]); err != nil {
			return nil, "", err
		}
	}
	return plan, record.ETag, nil
}

// guardCredentials adds a problem to a record's plan for each way in which it would get the host's credentials.
func (m *Managed) guardCredentials(ctx context.Context, plan *Plan, oid, guid string) error {
	job := plan.Jobs[0]
	host := valuesOf(m.hostSettings(job.Type))
	plan.refuseBorrowedSecrets(job, host)

	// The default folder of an adapter will not do, because the record's instance and sensor choose it.
	written := map[string]string{"state_dir": host["state_dir"]}
	folders, err := secret.Resolve(ctx, written, secret.Organization{OID: oid})
	if err != nil {
		return err
	}
	stateDir := cmp.Or(folders["state_dir"], m.loader.StateDir)
	use := &firstUse{inProcess: m.firstAddresses}
	if m.loader.StateHome != "" {
		use.homeFile = state.DestinationsFile(m.loader.StateHome, guid)
	}
	if dir := cmp.Or(stateDir, m.loader.StateHome); dir != "" {
		use.file = state.DestinationsFile(dir, guid)
	}
	destinations := slices.Concat(destinationsOf(job.Config), cloudDestinations(job, host, oid))
	plan.holdToFirstAddresses(use, host, destinations)
	return nil
}

// hostSettings returns the host's file with its words laid over it.
func (m *Managed) hostSettings(typeName string) *config.Tree {
	tree, _ := m.overrides.over(m.hostTree(typeName)) // Plan.add reports those that do not fit.
	return tree
}

// planOf returns the plan of a fetched record, with the host's settings laid over it.
func (m *Managed) planOf(record *hive.AdapterConfig) *Plan {
	plan := &Plan{loader: m.loader}
	if record.Disabled {
		plan.Warnings.Addf("usr_mtd.enabled", "the record is disabled, which does not stop an adapter on a host; "+
			"stop this process to stop collecting")
	}
	documents, err := config.Parse(record.Document)
	if err != nil {
		plan.Problems.Merge("the managed config", err)
		return plan
	}
	typeName := documents[0].Get("sensor_type").Text()
	newConfig := m.loader.Types[typeName]
	if newConfig == nil {
		plan.Problems.Addf("sensor_type", "%q is not a type that this binary has: %v", typeName, m.loader.TypeNames())
		return plan
	}

	fetched := plan.confine(documents[0], typeName, newConfig())
	host := m.hostSettings(typeName)
	fetched = plan.dropDetours(fetched, valuesOf(host), destinationsOf(newConfig()))
	merged := config.Merge(fetched, m.hostTree(typeName), newConfig().Settings())
	plan.add(section{typeName: typeName, tree: merged}, m.overrides)
	wasGiven := func(warning problem.Problem) bool { return slices.Contains(m.warned, warning) }
	plan.Warnings = slices.DeleteFunc(plan.Warnings, wasGiven)

	plan.Jobs[0].EndedByRecord = hasEnd(plan.Jobs[0].tree) && !hasEnd(host)
	return plan
}

// hasEnd reports whether some settings ask for a run that ends by itself.
func hasEnd(tree *config.Tree) bool {
	once, _ := config.ParseBool(tree.Get("once").Text())
	return once || tree.Get("latest").Text() != ""
}

// confine returns a fetched document's settings without their hold on the host.
// Whoever can edit the record must not thereby read files or open ports here.
func (p *Plan) confine(document *config.Tree, typeName string, scratch adapter.Config) *config.Tree {
	const ignored = "is ignored in a fetched config; give it on the command line"
	if document.Has("healthcheck") {
		p.Warnings.Addf("healthcheck", ignored)
	}
	tree := document.Get(typeName)
	for _, key := range config.Keys(scratch.Settings()) {
		without, had := tree.Without(key.Path)
		if key.Host && had {
			tree = without
			p.Warnings.Addf(key.Path, ignored)
		}
	}
	// Look at what will be resolved, not at what was written: decoding splits a list at its commas.
	_, _ = config.Decode(tree, scratch.Settings()) // add reports its faults.
	config.MapText(scratch.Settings(), func(key, value string) string {
		if config.IsLocal(value) {
			p.Problems.Addf(key, "a fetched config cannot read this host's files or environment: "+
				"use hive://secret/NAME, or give the key on the command line")
		}
		return value
	})
	return tree
}
