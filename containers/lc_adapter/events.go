package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/uspadapters/usp-adapters/internal/detect"
	"github.com/uspadapters/usp-adapters/internal/export"
	"github.com/uspadapters/usp-adapters/internal/printable"
	"github.com/uspadapters/usp-adapters/servicenow"
)

const (
	mostSkipsNamed = 100 // All are counted.
	mostInstances  = 200
)

// eventFlags are those by which hunt and timeline read and judge events.
type eventFlags struct {
	exceptionsFlag
	rulesPath, table string
}

func (f *eventFlags) declare(command *cobra.Command) {
	f.exceptionsFlag.declare(command)
	command.Flags().StringVar(&f.rulesPath, "rules", "", "run the rules in the file or folder `PATH`, not the built-in ones")
	command.Flags().StringVar(&f.table, "table", "", "the `TABLE` of the rows in files that do not say")
}

// judging reads events from files, and runs rules over each instance's apart.
type judging struct {
	rules          []*detect.Rule
	falsePositives []*detect.FalsePositive
	table          string
	hasOwnRules    bool
	visit          func(detect.Event, []detect.Finding) error
	stderr         io.Writer

	instances                map[string]*judgedInstance
	byType                   map[string]int
	seen                     export.Seen
	unmet                    map[string][]string // by event type, the columns that rules test and that no event has had
	sources                  []fs.FileInfo       // the files that had events
	events, repeats, skipped int
	unusable                 int // of the skipped, those that are rows of a known table
	lastSkip                 error
}

type judgedInstance struct {
	evaluator *detect.Evaluator
	importer  *servicenow.Importer
}

func (p *program) newJudging(command *cobra.Command, flags eventFlags, files []string) (*judging, error) {
	if len(files) == 0 && term.IsTerminal(int(os.Stdin.Fd())) {
		return nil, usagef("%s needs events: name a file or a folder, or pipe them in", command.Name())
	}
	if command.Flags().Changed("rules") && flags.rulesPath == "" {
		return nil, usagef("--rules is empty: give a file or folder, or leave it out for the built-in rules")
	}
	rules, err := loadRules(flags.rulesPath)
	if err != nil {
		return nil, err
	}
	falsePositives, err := flags.falsePositives(command, rules)
	return &judging{
		rules: rules, falsePositives: falsePositives, table: flags.table, stderr: p.stderr, instances: map[string]*judgedInstance{}, byType: map[string]int{},
		unmet: map[string][]string{}, hasOwnRules: flags.rulesPath != "",
	}, err
}

func (j *judging) say(format string, args ...any) {
	fmt.Fprintln(j.stderr, "lc_adapter:", printable.Line(fmt.Sprintf(format, args...)))
}

// readAll goes on after a file that cannot be read, or that holds no event. It then returns errReported.
func (j *judging) readAll(ctx context.Context, names []string) (incomplete error) {
	read := func(name string, err error) {
		if err == nil {
			err = j.readFile(ctx, name)
		}
		if err != nil {
			j.say("%v", err)
			incomplete = errReported
		}
	}
	if len(names) == 0 {
		names = []string{"-"}
	}
	for _, name := range names {
		if info, err := os.Stat(name); name == "-" || err != nil || !info.IsDir() {
			read(name, nil)
			continue
		}
		_ = fs.WalkDir(os.DirFS(name), ".", func(path string, entry fs.DirEntry, err error) error { // Each error has been told of.
			switch isHidden := path != "." && strings.HasPrefix(filepath.Base(path), "."); {
			case err == nil && isHidden && entry.IsDir():
				return fs.SkipDir
			case err != nil || !isHidden && !entry.IsDir():
				read(filepath.Join(name, path), err)
			}
			return ctx.Err()
		})
	}
	if j.events == 0 && incomplete == nil {
		j.say("no event was read, because the input is empty")
		return errReported
	}
	return incomplete
}

func (j *judging) readFile(ctx context.Context, name string) error {
	file := os.Stdin
	if name == "-" {
		name = "standard input"
	} else {
		var err error
		if file, err = os.Open(name); err != nil {
			return err
		}
		defer file.Close()
	}
	input := interruptible(ctx, file)
	defer input.Close()
	events, skipped, unusable := j.events+j.repeats, j.skipped, j.unusable
	hasEvents := func() bool { return j.events+j.repeats > events }
	reader := export.Reader{Visit: j.judge, Skip: func(number int, cause error) {
		if j.skipped++; j.skipped <= mostSkipsNamed && (j.lastSkip == nil || hasEvents() || cause.Error() != j.lastSkip.Error()) {
			j.say("%s:%d: skipped, because %v", name, number, cause)
		} else if j.skipped == mostSkipsNamed+1 && hasEvents() {
			j.say("further skipped lines are only counted")
		}
		j.lastSkip = cause
	}}
	err := reader.Read(input)
	if info, errStat := file.Stat(); errStat == nil && hasEvents() {
		j.sources = append(j.sources, info)
	}
	switch {
	case err != nil:
		return fmt.Errorf("%s was not read to its end: %w", name, err)
	case !hasEvents() && j.skipped > skipped:
		return fmt.Errorf("%s has no event that could be read: %w", name, j.lastSkip)
	case j.unusable > unusable:
		return fmt.Errorf("%s has %d rows that could not be used", name, j.unusable-unusable)
	}
	return nil
}

// interruptible returns a reader that fails when ctx ends, even while a pipe has nothing to give.
func interruptible(ctx context.Context, source io.Reader) io.ReadCloser {
	reader, writer := io.Pipe()
	stop := context.AfterFunc(ctx, func() { writer.CloseWithError(errors.New("interrupted")) })
	go func() {
		defer stop()
		_, err := io.Copy(writer, source)
		writer.CloseWithError(err)
	}()
	return reader
}

func (j *judging) instanceOf(name string) (*judgedInstance, error) {
	if known := j.instances[name]; known != nil {
		return known, nil
	}
	if len(j.instances) == mostInstances {
		return nil, fmt.Errorf("its events name over %d instances", mostInstances)
	}
	name = strings.Clone(name)
	importer, err := servicenow.NewImporter(name)
	if err != nil {
		return nil, export.Unusablef("its adapter's name cannot be used: %w", err)
	}
	j.instances[name] = &judgedInstance{detect.NewEvaluator(j.rules), importer}
	j.instances[name].evaluator.FalsePositives = j.falsePositives
	return j.instances[name], nil
}

func (j *judging) judge(event detect.Event) error {
	of, err := j.instanceOf(event.Adapter)
	if err != nil {
		return err
	}
	imported, err := of.importer.Import(event, j.table)
	if err != nil {
		if !errors.Is(err, servicenow.ErrNoTable) {
			j.unusable++
		}
		return export.Unusablef("%w", err)
	}
	if j.seen.IsRepeat(imported) {
		j.repeats++
		return nil
	}
	if event.Type = cmp.Or(event.Type, j.table); j.hasOwnRules && imported.Type != event.Type && event.Type != "" && of.evaluator.Names(event.Type) { // The user's own rules read that table as it is.
		event.Time = imported.Time
		imported = event
	}
	findings, err := of.evaluator.Evaluate(imported)
	if err != nil {
		return err
	}
	j.count(imported, of.importer)
	return j.visit(imported, findings)
}

func (j *judging) count(e detect.Event, importer *servicenow.Importer) {
	const mostTypes = 1000
	if j.events++; j.byType[e.Type] == 0 && len(j.byType) == mostTypes {
		return
	}
	eventType := strings.Clone(e.Type)
	if j.byType[eventType]++; j.byType[eventType] == 1 {
		j.unmet[eventType] = slices.DeleteFunc(slices.Clone(importer.Columns(eventType)), func(column string) bool {
			return !slices.ContainsFunc(j.rules, func(r *detect.Rule) bool { return r.Reads(eventType) && slices.Contains(r.Columns, column) })
		})
	}
	if unmet := j.unmet[eventType]; len(unmet) > 0 {
		j.unmet[eventType] = slices.DeleteFunc(unmet, func(column string) bool { return e.Object().Has(column) })
	}
}

// hasRead reports whether a file is one of those that had events.
func (j *judging) hasRead(name string) bool {
	info, err := os.Stat(name)
	return err == nil && slices.ContainsFunc(j.sources, func(source fs.FileInfo) bool { return os.SameFile(info, source) })
}

func (j *judging) hasRuleFor(eventType string) bool {
	return slices.ContainsFunc(j.rules, func(r *detect.Rule) bool { return r.Reads(eventType) })
}

// sayWhatWasMissed tells of the events that no rule reads, the rules that had none to read, and the findings that were silenced.
func (j *judging) sayWhatWasMissed() {
	var unread, idle []string
	for _, eventType := range slices.Sorted(maps.Keys(j.byType)) {
		if unmet := j.unmet[eventType]; len(unmet) > 0 {
			j.say("no event of %s has these columns, which rules test, so export them too: %s", eventType, strings.Join(unmet, ", "))
		}
		if !j.hasRuleFor(eventType) {
			unread = append(unread, fmt.Sprintf("%s (%d)", eventType, j.byType[eventType]))
		}
	}
	for _, rule := range j.rules {
		if !rule.IsOnDetections() && !slices.ContainsFunc(slices.Collect(maps.Keys(j.byType)), rule.Reads) {
			idle = append(idle, strings.TrimPrefix(rule.Name, "servicenow-"))
		}
	}
	if j.instances[""] != nil && len(j.instances) > 1 {
		j.say("some events name no instance, and count toward thresholds apart from the others")
	}
	if j.repeats > 0 {
		j.say("%d events came more than once, and count once", j.repeats)
	}
	if len(unread) > 0 {
		j.say("no rule reads these event types: %s", strings.Join(unread, ", "))
	}
	if len(idle) > 0 && j.events > 0 {
		j.say("%d of %d rules had no input: %s", len(idle), len(j.rules), strings.Join(idle, ", "))
	}
	for _, fp := range j.falsePositives {
		j.say("silenced %d by %s: %s", fp.Silenced, fp.Name, fp.Reason)
	}
	for _, of := range j.instances {
		if forgotten := of.evaluator.Forgotten(); forgotten > 0 {
			j.say("%d counts toward thresholds were dropped to bound memory, so findings may be missed: hunt less at a time", forgotten)
		}
	}
}
