package load

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"os"
	"slices"
	"strings"

	"github.com/uspadapters/usp-adapters/internal/adapter"
	"github.com/uspadapters/usp-adapters/internal/config"
	"github.com/uspadapters/usp-adapters/internal/problem"
)

// Plan is what a command line asks to be run.
type Plan struct {
	Jobs        []Job
	Managed     *Managed // in place of Jobs, if LimaCharlie holds the config
	Healthcheck string   // as it was written

	Warnings problem.List
	Problems problem.List

	loader Loader
	words  []string
	file   string

	firstUse *firstUse // nil unless it is a managed record's
}

// Report logs the plan's warnings, and returns its problems as an adapter.ErrConfig.
func (p *Plan) Report() error {
	for _, warning := range p.Warnings {
		p.Logger().Warn(warning.String())
	}
	return adapter.Mark(adapter.ErrConfig, p.Problems.Err())
}

// Logger writes as the first adapter does. Until a managed one has been fetched, it goes by the host's settings.
func (p *Plan) Logger() *slog.Logger {
	switch {
	case len(p.Jobs) > 0:
		return p.Jobs[0].Logger()
	case p.Managed != nil:
		return p.Managed.log
	}
	return p.loader.logger()
}

// Current returns the plan itself, or for a managed one what LimaCharlie holds now.
func (p *Plan) Current(ctx context.Context) (*Plan, error) {
	if p.Managed == nil || len(p.Problems) > 0 {
		return p, nil
	}
	fetched, _, err := p.Managed.Fetch(ctx, "")
	if err != nil {
		return nil, errors.Join(err, p.Managed.Doubts.Err())
	}
	if !p.loader.SendsNothing {
		if err := fetched.rememberAddressesOfCommand(); err != nil {
			return nil, err
		}
	}
	fetched.Healthcheck = p.Healthcheck
	fetched.Warnings = slices.Concat(p.Warnings, fetched.Warnings)
	return fetched, nil
}

// Reread makes a new plan from the same words.
func (p *Plan) Reread() (*Plan, error) {
	info, err := os.Stat(p.file)
	if err == nil && !info.Mode().IsRegular() {
		return nil, fmt.Errorf("%s is not a regular file, so it cannot be read again: restart instead", p.file)
	}
	next, err := p.loader.Read(p.words)
	if err == nil && next.followsSameRecordAs(p) {
		next.Managed.firstAddresses = p.Managed.firstAddresses
	}
	return next, err
}

func (p *Plan) followsSameRecordAs(other *Plan) bool {
	return p.Managed != nil && other.Managed != nil && p.Managed.guid == other.Managed.guid
}

// Print writes each adapter's settings as YAML, with defaults filled in and secrets masked.
func (p *Plan) Print(w io.Writer) error {
	var documents []string
	for _, job := range p.Jobs {
		text, err := config.Encode(job.Type, job.expanded())
		if err != nil {
			return err
		}
		documents = append(documents, string(text))
	}
	_, err := io.WriteString(w, strings.Join(documents, "---\n"))
	return err
}

// add lays the overrides on one adapter's settings, and makes a job of them.
func (p *Plan) add(found section, overrides settings) {
	job, warnings, problems := p.loader.decode(found.typeName, found.tree, overrides)
	problems = append(problems, p.loader.validate(job, problems)...)
	job.Origin = found.origin
	p.Jobs = append(p.Jobs, job)
	p.Warnings.Merge(found.origin, warnings.Err())
	p.Problems.Merge(found.origin, problems.Err())
}

// decode makes a job of a tree and the overrides, and gives it the default folder for its state.
func (l Loader) decode(name string, tree *config.Tree, overrides settings) (job Job, warnings, problems problem.List) {
	job = Job{Config: l.Types[name](), Type: name}
	job.tree, problems = overrides.over(tree)

	keys := config.Keys(job.Settings())
	keepsState := slices.ContainsFunc(keys, func(key config.Key) bool { return key.Path == "state_dir" })
	keeper, picksFolder := job.Config.(adapter.StateKeeper)
	switch {
	case !keepsState || job.tree.Has("state_dir"):
	case l.StateDir != "":
		job.tree, _ = job.tree.With("state_dir", l.StateDir) // Decode reports a tree that takes no keys.
	case picksFolder:
		keeper.UseStateHome(l.StateHome)
	}
	warnings, undecodable := config.Decode(job.tree, job.Settings())
	return job, warnings, append(problems, undecodable...)
}

// validate returns a job's problems, less those at keys that have one already:
// a value that could not be read is not also missing.
func (l Loader) validate(job Job, known problem.List) (problems problem.List) {
	if l.SkipValidation {
		return nil
	}
	problems.Merge("", job.Validate())
	return slices.DeleteFunc(problems, func(found problem.Problem) bool {
		explainsIt := func(earlier problem.Problem) bool { return within(found.Key, earlier.Key) }
		return slices.ContainsFunc(known, explainsIt)
	})
}

// within reports whether a key path is the parent path, or lies beneath it.
func within(path, parent string) bool {
	return path == parent || strings.HasPrefix(path, parent+".") || strings.HasPrefix(path, parent+"[")
}
