package e2e

import (
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strconv"
	"time"

	"github.com/uspadapters/usp-adapters/internal/expect"
	"github.com/uspadapters/usp-adapters/internal/state"
	sim "github.com/uspadapters/usp-adapters/servicenow/sim/instance"
)

// tamperedPast is the part of a history that rechecks and watches must account for.
type tamperedPast struct {
	*world
	isAttacked, hasCounts bool
	log                   []sim.Row // as it was collected; each row has a minute to itself
	scripts               []sim.Row
	touched               int // rows of each, so far

	planted                    []sim.Row
	deleted, unreadableScripts int
	changes                    []string
}

func newTamperedPast(w *world, isAttacked, hasCounts bool) *tamperedPast {
	p := &tamperedPast{world: w, isAttacked: isAttacked, hasCounts: hasCounts}
	w.config.Backfill, w.config.RecheckInterval, w.config.CompareInterval = 8*time.Hour, 15*time.Minute, 30*time.Minute
	w.config.Feeds = append(w.config.Feeds,
		Feed{Table: "sys_audit", PageSize: 50, PollInterval: 5 * time.Minute},
		Feed{Table: "sys_script", PageSize: 50, PollInterval: 5 * time.Minute, Watch: true})
	p.log = w.audit(60, 5*time.Hour, 2*time.Minute)
	for i := range 60 {
		p.scripts = append(p.scripts, w.script(fmt.Sprint("rule ", i), longAgo))
	}
	return p
}

// isKnown reports whether the adapter has saved all that it needs in order to notice tampering.
func (p *tamperedPast) isKnown() bool {
	store, err := state.OpenCopy(state.File(p.config.StateDir, false))
	expect.NoError(p, err)
	defer store.Close()
	position, errLog := store.Load(p.stateKey("sys_audit"), func(state.Version) {})
	watch, errWatch := store.Watch(p.stateKey("sys_script"))
	expect.NoError(p, errors.Join(errLog, errWatch))
	return position != nil && position.Floor > timeOf(p.log[59]).Unix()+60 && watch != nil && watch.Learned
}

func (p *tamperedPast) mayTamper(random *rand.Rand) {
	if !p.isAttacked || random.IntN(5) > 0 || !p.isKnown() {
		return
	}
	p.touched++
	row, script := p.log[p.touched], p.scripts[p.touched]
	switch random.IntN(5) {
	case 0:
		p.planted = append(p.planted, p.plant(1, row)...)
	case 1:
		p.now.Delete("sys_audit", row["sys_id"])
		p.deleted++
	case 2:
		name := fmt.Sprint("planted ", p.touched)
		p.script(name, longAgo)
		p.changes = append(p.changes, "added "+name+" backdated")
	case 3:
		p.now.EditSilently("sys_script", script["sys_id"], sim.Row{"script": "reopen();"})
		p.changes = append(p.changes, "changed "+script["name"]+" backdated")
	default:
		p.now.Delete("sys_script", script["sys_id"])
		if !p.hasCounts {
			p.unreadableScripts++
			return
		}
		p.changes = append(p.changes, "removed "+script["name"])
	}
}

// judge wants each change reported, and nothing else. Only a report that was unsaved at a stop may come again.
func (p *tamperedPast) judge(sent *sendLog) {
	saved, unsaved := map[string]int{}, map[string]int{}
	for _, s := range sent.sends {
		rows, _ := strconv.Atoi(fmt.Sprint(s.record["count"]))
		if reason := fmt.Sprint(s.record["feed"], " ", s.record["reason"]); s.eventType == mismatchEvent && s.wasUnsaved {
			unsaved[reason] += rows
		} else if s.eventType == mismatchEvent {
			saved[reason] += rows
		}
	}
	deletion := map[bool]string{true: "sys_audit rows_vanished", false: "sys_audit rows_hidden"}[p.hasCounts]
	want := map[string]int{"sys_audit rows_appeared": len(p.planted), deletion: p.deleted, "sys_script rows_hidden": p.unreadableScripts}
	for _, reason := range slices.Concat(slices.Collect(maps.Keys(want)), slices.Collect(maps.Keys(saved)), slices.Collect(maps.Keys(unsaved))) {
		if saved[reason] > want[reason] || saved[reason]+unsaved[reason] < want[reason] || want[reason] == 0 && unsaved[reason] > 0 {
			p.Errorf("%s: %d rows were reported, and %d more unsaved, and there were %d", reason, saved[reason], unsaved[reason], want[reason])
		}
	}
	for change, count := range sent.tally("sys_script", func(r map[string]any) string { return fmt.Sprint(r) }) {
		if len(count.records) > 1+count.unsaved {
			p.Errorf("%s was sent %d times", change, len(count.records))
		}
	}
	for _, row := range slices.Concat(p.log, p.planted) {
		if !slices.ContainsFunc(p.events("sys_audit"), isOneOf(row)) {
			p.Fatalf("%v was lost", row)
		}
	}
	slices.Sort(p.changes)
	expect.Equal(p, "the watch's changes", slices.Compact(p.scriptChanges()), p.changes)
	if p.isAttacked && p.touched == 0 {
		p.Error("the intruder never got a turn")
	}
	p.verify()
}

// verify wants the log's time proven if and only if nothing was tampered with. With the faults over, nothing is unknown.
func (p *tamperedPast) verify() {
	p.config.Feeds = p.config.Feeds[1:]
	proof, found := p.world.verify(sim.Stamp(timeOf(p.log[0])), "-10m", byReceipts)
	if found.Proven != (p.deleted+len(p.planted) == 0) || found.Unknown > 0 || found.Appeared != len(p.planted) || found.Vanished+found.Hidden != p.deleted {
		p.Errorf("with %d rows planted and %d deleted, verify says %+v", len(p.planted), p.deleted, proof.Days)
	}
}
