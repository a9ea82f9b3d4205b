package supervisor

import (
	"context"
	"errors"
	"io"
	"log/slog"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"testing"
	"testing/synctest"

	"github.com/uspadapters/usp-adapters/internal/adapter"
	"github.com/uspadapters/usp-adapters/internal/host/load"
)

// journal is what the supervisor did to the fake adapters, and what it logged.
type journal struct {
	mu    sync.Mutex
	steps []string
	log   strings.Builder
}

func (j *journal) note(step string) {
	j.mu.Lock()
	defer j.mu.Unlock()
	j.steps = append(j.steps, step)
}

func (j *journal) Write(p []byte) (int, error) {
	j.mu.Lock()
	defer j.mu.Unlock()
	return j.log.Write(p)
}

// fake is both the config and the instance of an adapter that does as its settings say.
type fake struct {
	Name    string   `json:"name"`
	Version string   `json:"version"`
	Feeds   []string `json:"feeds"`
	Fault   string   `json:"fault"` // the step that fails: open, verify, run or stop

	journal *journal
	done    chan struct{}
	once    sync.Once
	err     error
}

func (f *fake) String() string                  { return f.Name + f.Version }
func (f *fake) Settings() any                   { return f }
func (f *fake) Validate() error                 { return nil }
func (f *fake) Logger() *slog.Logger            { return slog.New(slog.NewTextHandler(f.journal, nil)) }
func (f *fake) Claims(context.Context) []string { return f.Feeds }
func (f *fake) Verify(context.Context) error    { return f.faultAt("verify") }

func (f *fake) faultAt(step string) error {
	if f.Fault == step {
		return errors.New("cannot " + step)
	}
	return nil
}

func (f *fake) Open(_ context.Context, previous adapter.Instance) (adapter.Instance, error) {
	step := "open " + f.String()
	if old, ok := previous.(*fake); ok {
		step += " after " + old.String()
	}
	f.journal.note(step)
	f.done = make(chan struct{})
	return f, f.faultAt("open")
}

func (f *fake) Start() {
	f.journal.note("start " + f.String())
	if err := f.faultAt("run"); err != nil {
		f.finish(err)
	}
}

func (f *fake) finish(err error) {
	f.once.Do(func() {
		f.err = err
		close(f.done)
	})
}

func (f *fake) Wait() error {
	<-f.done
	return f.err
}

func (f *fake) Shutdown(context.Context) error {
	f.journal.note("stop " + f.String())
	f.finish(f.faultAt("stop"))
	return f.Wait()
}

// reloadThrough runs the first config and reloads each of the others. A config is
// its adapters with | between them. It returns what the last reload did, the log, and the outcome.
func reloadThrough(t *testing.T, configs []string) (steps, log string, outcome error) {
	path := filepath.Join(t.TempDir(), "config.yaml")
	write := func(config string) {
		text := "fake: {" + strings.ReplaceAll(config, "|", "}\n---\nfake: {") + "}"
		if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	j := &journal{}
	newFake := func() adapter.Config { return &fake{journal: j} }
	loader := load.Loader{Stderr: j, Types: map[string]func() adapter.Config{"fake": newFake}}
	write(configs[0])
	plan, err := loader.Read([]string{"fake", path})
	if err != nil {
		t.Fatal(err)
	}
	s, err := Open(t.Context(), plan, io.Discard)
	if err != nil {
		t.Fatal(err)
	}
	ctx, stop := context.WithCancel(t.Context())
	reloads, result := make(chan os.Signal), make(chan error)
	go func() { result <- s.Run(ctx, reloads, func(...adapter.Instance) {}) }()
	for _, config := range configs[1:] {
		synctest.Wait()
		j.steps = nil
		write(config)
		reloads <- syscall.SIGHUP
	}
	synctest.Wait()
	steps = strings.Join(j.steps, ", ")
	stop()
	outcome = <-result
	return steps, j.log.String(), outcome
}

func TestReloadHandsEachAdapterItsPredecessor(t *testing.T) {
	for name, c := range map[string]struct {
		configs              []string
		steps, logs, outcome string
	}{
		"the old one stops after the new one is opened, and before it starts": {
			configs: []string{"name: a", "name: a, version: 2"},
			steps:   "open a2 after a, stop a, start a2",
		},
		"a lone adapter is replaced whatever has changed": {
			configs: []string{"name: a, feeds: x", "name: b, feeds: y"},
			steps:   "open b after a, stop a, start b",
		},
		"the order of a file means nothing": {
			configs: []string{"name: a|name: b", "name: c|name: b, version: 2|name: a"},
			steps:   "open c, open b2 after b, stop b, start c, start b2",
		},
		"a position counts for more than a name": {
			configs: []string{"name: a, feeds: x", "name: a, feeds: y|name: b, feeds: x"},
			steps:   "open a, open b after a, stop a, start a, start b",
		},
		"a refused config leaves the predecessor as it was": {
			configs: []string{"name: a", "name: a, version: 2, fault: verify", "name: a, version: 3"},
			steps:   "open a3 after a, stop a, start a3",
		},
		"an adapter that returns finds its predecessor, which no stranger took": {
			configs: []string{"name: a|name: b", "name: b", "name: b|name: c", "name: a, version: 2|name: b|name: c"},
			steps:   "open a2 after a, start a2",
		},
		"one that has failed gets another try": {
			configs: []string{"name: a, fault: run|name: b", "name: a, fault: run|name: b"},
			steps:   "open a after a, start a", outcome: "cannot run",
		},
		"one that has failed and is removed no longer fails the process": {
			configs: []string{"name: a, fault: run|name: b", "name: b"},
		},
		"one that is removed before its acks does": {
			configs: []string{"name: a, fault: stop|name: b", "name: b"},
			steps:   "stop a", outcome: "cannot stop",
		},
		"one that cannot be opened releases the others": {
			configs: []string{"name: a", "name: a, version: 2|name: b, fault: open"},
			steps:   "open a2 after a, open b, stop a2", logs: "cannot open",
		},
		"two on one position are refused": {
			configs: []string{"name: a, feeds: x", "name: a, feeds: x|name: b, feeds: x"},
			logs:    "would share its position",
		},
		"a position cannot move between adapters": {
			configs: []string{"name: a, feeds: [x, y, z]", "name: a, feeds: [x, y]|name: b, feeds: z"},
			logs:    "z would move from one adapter to another",
		},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				steps, log, err := reloadThrough(t, c.configs)
				outcome := ""
				if err != nil {
					outcome = err.Error()
				}
				if steps != c.steps || outcome != c.outcome || !strings.Contains(log, c.logs) {
					t.Errorf("got the steps %q and the outcome %q; want %q and %q, and %q in:\n%s",
						steps, outcome, c.steps, c.outcome, c.logs, log)
				}
			})
		})
	}
}
