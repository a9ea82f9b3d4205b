package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/uspadapters/usp-adapters/internal/adapter"
	"github.com/uspadapters/usp-adapters/internal/config"
	"github.com/uspadapters/usp-adapters/internal/hive"
	"github.com/uspadapters/usp-adapters/internal/secret"
	"github.com/uspadapters/usp-adapters/internal/when"
)

const (
	fetchInterval = time.Minute
	verifyLimit   = 3 * time.Minute
)

// managed is a config that LimaCharlie holds in the hive external_adapter.
type managed struct {
	oid, guid string
	show      bool
	local     settings // from this host; they win over what is fetched
	etag      string   // of the last record that was taken up or refused for good
}

func (p *program) readManaged(document *config.Tree, given settings, pl *plan) *managed {
	block := document.Get("cloud")
	m := &managed{
		oid:  cmp.Or(given.take("oid", "cloud.oid"), block.Get("oid").Text()),
		guid: cmp.Or(given.take("conf_guid", "cloud.conf_guid"), block.Get("conf_guid").Text()),
	}
	var err error
	m.show, err = config.ParseBool(cmp.Or(given.take("show_config", "cloud.show_config"), block.Get("show_config").Text(), "false"))
	pl.problems.Merge("show_config", err)
	if m.oid == "" {
		pl.problems.Addf("oid", "is required: give the organization's id")
	}
	if m.guid == "" {
		pl.problems.Addf("conf_guid", "is required: give the sys_mtd.guid of the external_adapter record")
	}
	for _, name := range p.typeNames() {
		document.Get(name).Walk("", func(key, value string) { m.local = append(m.local, setting{key, value}) })
	}
	m.local = append(m.local, given...)
	return m
}

// fetch returns the plan of the managed config and its etag, or nil if it has not changed.
func (p *program) fetch(ctx context.Context, m *managed) (*plan, string, error) {
	keys, err := secret.Resolve(ctx, map[string]string{"oid": m.oid, "conf_guid": m.guid}, secret.Organization{OID: m.oid})
	if err != nil {
		return nil, "", err
	}
	record, err := hive.FetchAdapterConfig(ctx, keys["oid"], keys["conf_guid"], m.etag)
	switch {
	case err != nil:
		return nil, "", fmt.Errorf("fetch the managed config (check conf_guid and oid): %w", err)
	case record == nil && m.etag == "":
		return nil, "", usagef("the managed config is empty: check conf_guid, and that the external_adapter record has data")
	case record == nil || record.ETag == m.etag && m.etag != "":
		return nil, "", nil
	}

	pl := &plan{}
	if record.Disabled {
		pl.warnings.Addf("usr_mtd.enabled", "the record is disabled, which does not stop an adapter on a host; stop this process to stop collecting")
	}
	documents, err := config.Parse(record.Document)
	if err != nil {
		pl.problems.Merge("the managed config", err)
		return pl, record.ETag, nil
	}
	typeName := documents[0].Get("sensor_type").Text()
	if p.types[typeName] == nil {
		pl.problems.Addf("sensor_type", "%q is not a type that this binary has: %v", typeName, p.typeNames())
		return pl, record.ETag, nil
	}
	confined := pl.confine(documents[0], typeName, p.types[typeName]())
	pl.add(typeName, p.types[typeName](), section{tree: confined}, m.local)
	return pl, record.ETag, nil
}

// confine returns a fetched document's settings without their hold on the host.
// Whoever can edit the record must not thereby read files or open ports here.
func (pl *plan) confine(document *config.Tree, typeName string, scratch adapter.Config) *config.Tree {
	const ignored = "is ignored in a fetched config; give it on the command line"
	if document.Has("healthcheck") {
		pl.warnings.Addf("healthcheck", ignored)
	}
	tree := document.Get(typeName)
	for _, key := range config.Keys(scratch.Settings()) {
		if without, had := tree.Without(key.Path); key.Host && had {
			tree = without
			pl.warnings.Addf(key.Path, ignored)
		}
	}
	// Look at what will be resolved, not at what was written: decoding splits a list at its commas.
	_, _ = config.Decode(tree, scratch.Settings()) // add reports its faults.
	config.MapText(scratch.Settings(), func(key, value string) string {
		if config.IsLocal(value) {
			pl.problems.Addf(key, "a fetched config cannot read this host's files or environment: use hive://secret/NAME, or give the key on the command line")
		}
		return value
	})
	return tree
}

// openManaged opens the adapter of a fetched plan.
func (p *program) openManaged(ctx context.Context, m *managed, pl *plan, previous adapter.Instance) (adapter.Instance, error) {
	if err := p.report(pl); err != nil {
		return nil, err
	}
	if m.show {
		if err := printConfig(p.stderr, pl); err != nil {
			return nil, err
		}
	}
	return pl.jobs[0].Open(ctx, previous)
}

// generation is one managed config, opened.
type generation struct {
	adapter.Instance
	plan *plan
}

// runManaged runs the managed config, and each new one once it has proved itself.
func (p *program) runManaged(ctx context.Context, local *plan) error {
	m := local.managed
	pl, etag, err := p.fetch(ctx, m)
	if err != nil {
		return err
	}
	first, err := p.openManaged(ctx, m, pl, nil)
	if err != nil {
		return err
	}
	m.etag = etag
	monitor, err := listen(ctx, local.healthcheck, p.logger(pl))
	if err != nil {
		return errors.Join(err, first.Shutdown(ctx))
	}
	defer monitor.close()

	for current := (&generation{first, pl}); ; {
		log := p.logger(current.plan)
		current.Start()
		monitor.watch(current.Instance)
		serving, retire := context.WithCancel(ctx)
		stopped := make(chan error, 1)
		go func(in adapter.Instance) {
			stopped <- supervise(serving, in, log)
			retire()
		}(current.Instance)

		var next *generation
		for next == nil && when.Sleep(serving, fetchInterval) == nil {
			next = p.successor(serving, m, current, "the old one keeps running")
		}
		retire()
		err := <-stopped
		if next == nil && errors.Is(err, adapter.ErrCredentials) && ctx.Err() == nil {
			m.etag = etag // A password that was refused ahead of its time may be the right one now.
			next = p.successor(ctx, m, current, "the old one has stopped")
		}
		if next == nil {
			return err
		} else if ctx.Err() != nil {
			return errors.Join(err, next.Shutdown(ctx))
		}
		log.Info("switching to the new managed config; the feeds that it keeps go on from their last acks")
		current, etag = next, m.etag
	}
}

// successor returns the managed config if it has changed and both ends accept it, or nil.
func (p *program) successor(ctx context.Context, m *managed, current *generation, otherwise string) *generation {
	log := p.logger(current.plan)
	pl, etag, err := p.fetch(ctx, m)
	if err != nil && ctx.Err() == nil {
		log.Warn("cannot look for a new config; "+otherwise, "error", err)
	}
	if pl == nil {
		return nil
	}
	next, err := p.openManaged(ctx, m, pl, current.Instance)
	// What failed to open, such as a secret that is yet to be stored, is tried again.
	// What a service refused is not, lest its password lock the account.
	final := err == nil || len(pl.problems) > 0
	if v, ok := next.(adapter.Verifier); ok {
		verifying, cancel := context.WithTimeout(ctx, verifyLimit)
		defer cancel()
		if err = v.Verify(verifying); err != nil {
			final = errors.Is(err, adapter.ErrConfig) || errors.Is(err, adapter.ErrCredentials)
			err = errors.Join(err, next.Shutdown(ctx))
		}
	}
	if final {
		m.etag = etag
	}
	if err != nil {
		log.Error("the new managed config was refused; "+otherwise, "error", err)
		return nil
	}
	return &generation{next, pl}
}
