package e2e

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/uspadapters/usp-adapters/internal/detect"
	"github.com/uspadapters/usp-adapters/internal/expect"
	"github.com/uspadapters/usp-adapters/internal/sim/cloud"
	"github.com/uspadapters/usp-adapters/internal/when"
	"github.com/uspadapters/usp-adapters/servicenow/internal/cases"
	"github.com/uspadapters/usp-adapters/servicenow/internal/catalog"
	"github.com/uspadapters/usp-adapters/servicenow/internal/command/hunt"
	"github.com/uspadapters/usp-adapters/servicenow/internal/rules"
	"github.com/uspadapters/usp-adapters/servicenow/sim/story"
)

// caseHistory is a company that is attacked while its adapter is stopped and killed.
type caseHistory struct {
	*runs
	company *story.Company
	steps   []story.Step // still to be played
}

func newCaseHistory(w *world, seed uint64) *caseHistory {
	const attacks = 12
	h := &caseHistory{runs: newRuns(w, seed), company: story.New(w.now)}
	h.beforeKill = h.playNext
	w.config.Name, w.config.StateDir = "acme", w.TempDir()
	w.config.Preset = pick(h.random, catalog.Security, catalog.SecurityFull, catalog.SecurityFull)
	first := h.random.IntN(len(story.Attacks) - attacks)
	if story.Attacks[first].Technique == story.Attacks[max(0, first-1)].Technique { // It may need the one before.
		first = slices.IndexFunc(story.Attacks, func(s story.Step) bool { return s.Technique == story.Attacks[first].Technique })
	}
	h.steps = slices.Concat(story.Chores[:2], story.Attacks[first:first+attacks])
	return h
}

func (h *caseHistory) playNext() {
	if len(h.steps) > 0 {
		h.steps[0].Play(h.company)
		h.steps = h.steps[1:]
	}
}

func (h *caseHistory) play() {
	h.boot()
	h.company.Work(0, h.now.Now())
	h.company.Work(2*60, h.now.Now())
	h.pass(10 * time.Minute)

	var mu sync.Mutex
	verdicts := rand.New(rand.NewPCG(h.random.Uint64(), 2))
	h.cloud.Configure(func(o *cloud.Options) {
		o.Judge = func(int, cloud.Event) cloud.Verdict {
			mu.Lock()
			defer mu.Unlock()
			if verdicts.IntN(40) == 0 {
				return pick(verdicts, cloud.HangUp, cloud.StoreAndHangUp, cloud.Swallow)
			}
			return cloud.Store
		}
	})
	for len(h.steps) > 0 {
		h.playNext()
		h.pass(pick(h.random, 0, time.Second, time.Minute, 7*time.Minute))
		if h.random.IntN(3) == 0 {
			h.restart()
		}
	}
	h.cloud.Configure(func(o *cloud.Options) { o.Judge = nil })
	h.pass(40 * time.Minute)
	h.stop(h.adapter)

	shipped := h.shippedCases()
	expect.Equal(h, "the priorities of hunt's cases", h.huntedCases(), shipped)
	if h.config.Preset == catalog.SecurityFull && len(shipped) < 3 {
		h.Errorf("only %d cases were at stake", len(shipped))
	}
}

// outageRule's cases are left out. A status that a kill cuts off is never sent again, though its case is.
const outageRule = "servicenow-feed-unhealthy"

// shippedCases returns the priority of each case that no other has absorbed, by its id.
func (w *world) shippedCases() map[string]int {
	priorities, absorbed := map[string]int{}, []string{}
	for _, e := range w.events(catalog.CaseEvent) {
		var event cases.Event
		text, err := json.Marshal(e.Record)
		expect.NoError(w, errors.Join(err, json.Unmarshal(text, &event)))
		isOfOutage := event.Signals[0].Rule == outageRule && event.Priority == rules.AlertPriority
		if isOfOutage {
			continue
		}
		priorities[event.Case] = event.Priority
		absorbed = append(absorbed, event.Merged...)
	}
	for _, id := range absorbed {
		delete(priorities, id)
	}
	return priorities
}

// huntedCases is shippedCases, as hunt works them out from all that the cloud holds.
func (w *world) huntedCases() map[string]int {
	var lines []byte
	for _, e := range w.cloud.Events() {
		record, err := json.Marshal(e.Record, json.Deterministic(true))
		expect.NoError(w, err)
		const form = `{"event_type":%q,"time":%q,"adapter":%q,"record":%s}` + "\n"
		lines = fmt.Appendf(lines, form, e.Type, e.Time.UTC().Format(time.RFC3339Nano), w.config.Name, record)
	}
	file := filepath.Join(w.TempDir(), "events.jsonl")
	expect.NoError(w, os.WriteFile(file, lines, 0o600))

	hunter, err := hunt.New(hunt.Options{Rules: rules.BuiltIn(), Say: func(string) {}})
	expect.NoError(w, err)
	defer hunter.Close()
	var output strings.Builder
	_, err = hunter.Rank(w.Context(), []string{file}, when.Span{}, &output, true)
	expect.NoError(w, err)

	priorities := map[string]int{}
	for line := range strings.Lines(output.String()) {
		var finding detect.Finding
		expect.NoError(w, json.Unmarshal([]byte(line), &finding))
		id := finding.Data["case"]
		if finding.Rule != outageRule && (id != "" || finding.Priority >= rules.AlertPriority) {
			priorities[id] = max(priorities[id], finding.Priority)
		}
	}
	return priorities
}
