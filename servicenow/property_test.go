package servicenow

import (
	"context"
	"fmt"
	"math/rand/v2"
	"os"
	"strconv"
	"sync"
	"testing"
	"time"

	"github.com/uspadapters/usp-adapters/servicenow/internal/table"

	"github.com/uspadapters/usp-adapters/internal/sim/cloud"
	sim "github.com/uspadapters/usp-adapters/internal/sim/instance"
	"github.com/uspadapters/usp-adapters/internal/state"
)

// TestNothingIsLost plays seeded histories of inserts, late rows, updates,
// deletes, hidden rows, bad pages, lost connections, restarts and kills.
// HISTORIES in the environment asks for more than the usual number.
func TestNothingIsLost(t *testing.T) {
	histories := 25
	if n, err := strconv.Atoi(os.Getenv("HISTORIES")); err == nil {
		histories = n
	}
	for seed := range uint64(histories) {
		t.Run(fmt.Sprint("seed", seed), func(t *testing.T) {
			inWorld(t, func(w *world) { newHistory(w, seed).play() })
		})
	}
}

type history struct {
	*world
	random   *rand.Rand
	lateness time.Duration // the most that is promised
	began    time.Time
	adapter  *Adapter
	killed   bool

	mu      sync.Mutex // The faults change rows too, while a page is being served.
	ids     []string
	due     map[string]sim.Row // the last version of each visible row that still exists
	existed map[string]bool    // every visible version
}

func newHistory(w *world, seed uint64) *history {
	h := &history{world: w, random: rand.New(rand.NewPCG(seed, 0)), due: map[string]sim.Row{}, existed: map[string]bool{}}
	c := &w.config
	c.StateDir, c.PageSize, c.MaxConcurrentRequests = w.TempDir(), pick(h.random, 1, 3, 10, 50), pick(h.random, 1, 2, 4)
	c.CheckpointLag, c.LateWindow = pick(h.random, 20*time.Second, 5*time.Minute), new(pick(h.random, 0, 10*time.Minute))
	c.Feeds = []Feed{{Table: "t", MaxPages: new(pick(h.random, 1, 3, -1)), TimestampField: pick(h.random, table.CreatedOn, "sys_updated_on")}}
	h.lateness = c.CheckpointLag + *c.LateWindow
	w.now.CreateTable("t", "sys_updated_on", table.ModCount)
	w.now.Configure(func(o *sim.Options) {
		o.Skew, o.MaxLimit = pick(h.random, 0, 90*time.Minute, -7*time.Minute), pick(h.random, 0, 0, 2)
		o.Latency = func(int) time.Duration { return 70 * time.Millisecond }
	})
	h.began = w.now.Now()
	return h
}

func pick[T any](r *rand.Rand, choices ...T) T { return choices[r.IntN(len(choices))] }

func (h *history) play() {
	faults, verdicts := rand.New(rand.NewPCG(h.random.Uint64(), 1)), rand.New(rand.NewPCG(h.random.Uint64(), 2))
	h.spoil(func(sim.Request) sim.Fault {
		h.mu.Lock()
		defer h.mu.Unlock()
		switch faults.IntN(20) {
		case 0:
			return pick(faults, sim.Status(503), sim.Status(403), sim.Status(202), sim.Hibernating, sim.EmptyBody, sim.NullBody, sim.RateLimit(time.Minute),
				sim.CancelledValidJSON, sim.CancelledBrokenJSON, sim.Truncated, sim.Reset)
		case 1:
			h.changeRows(faults, 1)
		}
		return nil
	})
	h.cloud.Configure(func(o *cloud.Options) {
		o.Window = pick(h.random, 1, 8, 4096)
		o.Judge = func(int, cloud.Event) cloud.Verdict {
			h.mu.Lock()
			defer h.mu.Unlock()
			if verdicts.IntN(40) == 0 {
				return pick(verdicts, cloud.HangUp, cloud.StoreAndHangUp, cloud.Reconnect, cloud.BackOff, cloud.Swallow)
			}
			return cloud.Store
		}
	})

	h.adapter = h.start()
	for range 60 {
		h.mu.Lock()
		h.changeRows(h.random, pick(h.random, 1, 1, 4, 30))
		h.mu.Unlock()
		h.pass(pick(h.random, 0, 100*time.Millisecond, time.Second, 40*time.Second, 4*time.Minute))
		if h.random.IntN(12) == 0 {
			h.restart()
		}
	}
	h.spoil(nil)
	h.cloud.Configure(func(o *cloud.Options) { o.Judge = nil })
	h.pass(90 * time.Minute)
	h.stop(h.adapter)
	h.judge()
}

func (h *history) changeRows(r *rand.Rand, n int) {
	at := h.now.Now().Add(-pick(r, 0, 0, time.Duration(r.Int64N(int64(h.lateness))), h.lateness))
	if at.Before(h.began) {
		at = h.began
	}
	switch action := r.IntN(10); {
	case action < 2:
		for range n {
			h.ids = append(h.ids, h.now.InsertHidden("t", at, sim.Row{table.ModCount: "0"})["sys_id"])
		}
	case action < 8 || len(h.ids) == 0:
		for range n {
			fields := sim.Row{table.ModCount: "0"}
			if r.IntN(10) == 0 {
				fields["sys_id"] = fmt.Sprintf("Odd id^%d", len(h.ids))
			}
			row := h.now.Insert("t", at, fields)
			h.ids = append(h.ids, row["sys_id"])
			h.note(row)
		}
	case action == 8:
		id := pick(r, h.ids...)
		h.now.Delete("t", id)
		delete(h.due, id)
	default:
		if id := pick(r, h.ids...); h.due[id] != nil {
			h.note(h.now.Update("t", id, at, nil))
		}
	}
}

func (h *history) note(row sim.Row) {
	h.due[row["sys_id"]] = row
	h.existed[fmt.Sprint(map[string]string(row))] = true
}

// restart stops the adapter and starts another. A kill leaves the state file as
// it was at that instant, whatever the dying adapter goes on to do.
func (h *history) restart() {
	if h.random.IntN(2) == 0 {
		saved, err := os.ReadFile(state.File(h.config.StateDir, false))
		h.config.StateDir = h.TempDir()
		if err != nil || os.WriteFile(state.File(h.config.StateDir, false), saved, 0o600) != nil {
			h.Fatalf("cannot copy the state: %v", err)
		}
		ctx, cancel := context.WithCancel(h.Context())
		cancel()
		_ = h.adapter.Shutdown(ctx)
		h.killed = true
	} else if h.adapter.Close() != nil {
		h.killed = true
	}
	h.pass(pick(h.random, 0, time.Minute, 3*time.Hour))
	h.adapter = h.start()
}

func (h *history) judge() {
	version := func(id, count any) string {
		if h.config.Feeds[0].TimestampField == table.CreatedOn {
			count = nil
		}
		return fmt.Sprint(id, " ", count)
	}
	numbers := map[string]uint64{}
	for _, e := range h.events("t") {
		if !h.existed[fmt.Sprint(e.Record)] {
			h.Fatalf("no row was ever %v", e.Record)
		}
		v := version(e.Record["sys_id"], e.Record[table.ModCount])
		if first, repeated := numbers[v]; repeated && first != e.Seq && !h.killed {
			h.Fatalf("%v was shipped twice, and not as a replay", e.Record)
		}
		numbers[v] = e.Seq
	}
	for _, row := range h.due {
		if _, ok := numbers[version(row["sys_id"], row[table.ModCount])]; !ok {
			h.Fatalf("%v was lost, with %+v", row, h.config.expanded().Feeds[0])
		}
	}
	if len(h.due) < 20 {
		h.Fatalf("only %d rows were at stake", len(h.due))
	}
}
