package e2e

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/uspadapters/usp-adapters/internal/expect"
	"github.com/uspadapters/usp-adapters/internal/sim/cloud"
	"github.com/uspadapters/usp-adapters/internal/state"
	"github.com/uspadapters/usp-adapters/servicenow"
	sim "github.com/uspadapters/usp-adapters/servicenow/sim/instance"
)

func (w *world) savedPosition() state.Position {
	w.Helper()
	entries, err := state.Peek(state.File(w.config.StateDir, false))
	if err != nil || len(entries) != 1 {
		w.Fatalf("the state holds %v: %v", entries, err)
	}
	return entries[0].Position
}

func TestRestartRepeatsNothingAndOutageLosesNothing(t *testing.T) {
	t.Parallel()
	inWorld(t, func(w *world) {
		w.config.StateDir = w.TempDir()
		rows := w.audit(500, 10*time.Minute, time.Second)
		for _, outage := range []time.Duration{0, 10 * time.Minute, 400 * 24 * time.Hour, 0} {
			a := w.start()
			w.pass(2 * time.Minute)
			w.stop(a)
			w.expect("sys_audit", rows)
			rows = append(rows, w.audit(2, 8*time.Minute, 0)...) // late
			rows = append(rows, w.audit(5, 0, outage/5)...)
			w.pass(outage)
		}
		w.expectLog("overrides backfill")
	})
}

func TestSavedPositionFollowsAcksWithinASecond(t *testing.T) {
	t.Parallel()
	inWorld(t, func(w *world) {
		w.config.StateDir, w.config.PageSize = w.TempDir(), 10
		rows := w.audit(100, 10*time.Minute, time.Second)
		w.cloud.Configure(func(o *cloud.Options) {
			o.Window = 2 // so that every message asks for an ack
			o.Judge = func(n int, _ cloud.Event) cloud.Verdict {
				return map[bool]cloud.Verdict{true: cloud.Swallow, false: cloud.Store}[n == 46]
			}
		})
		a := w.start()
		w.pass(time.Second)
		head := sim.Stamp(time.Unix(w.savedPosition().Head, 0))
		if head > rows[45]["sys_created_on"] || head < rows[35]["sys_created_on"] {
			w.Errorf("the saved position is %s, and the first record without an ack is of %s", head, rows[45]["sys_created_on"])
		}
		ctx, cancel := context.WithCancel(w.Context())
		cancel()
		_ = a.Shutdown(ctx)

		w.start()
		w.pass(time.Second)
		w.expect("sys_audit", rows)
	})
}

func TestCheckpointIsTheInstanceClockLessTheLag(t *testing.T) {
	t.Parallel()
	inWorld(t, func(w *world) {
		w.config.StateDir = w.TempDir()
		w.now.Configure(func(o *sim.Options) { o.Skew = -time.Hour })
		w.audit(10, time.Minute, time.Second)
		polled := w.now.Now()
		w.start()
		w.pass(time.Second)
		expect.Equal(w, "checkpoint", w.savedPosition().Checkpoint, polled.Add(-5*time.Minute).Unix())
	})
}

func TestStartIsSavedEvenIfTheInstanceNeverAnswers(t *testing.T) {
	t.Parallel()
	inWorld(t, func(w *world) {
		w.config.StateDir = w.TempDir()
		w.now.Configure(func(o *sim.Options) { o.Skew = -time.Hour })
		w.audit(3, 16*time.Minute, 0)
		rows := w.audit(3, 14*time.Minute, 0)
		w.spoil(func(sim.Request) sim.Fault { return sim.Status(503) })
		a := w.start()
		w.pass(5 * time.Hour)
		w.stop(a)
		w.spoil(nil)
		w.start()
		w.pass(time.Minute)
		w.expect("sys_audit", rows)
	})
}

func TestChangedFeedIsRefusedOrExplained(t *testing.T) {
	t.Parallel()
	for name, test := range map[string]struct {
		feed          Feed
		refusal, says string
	}{
		"table":   {feed: Feed{Name: "sys_audit", Table: "syslog"}, refusal: "lc_adapter state reset"},
		"column":  {feed: Feed{Table: "sys_audit", TimestampField: "sys_updated_on"}, refusal: "lc_adapter state reset"},
		"query":   {feed: Feed{Table: "sys_audit", Query: "user=x"}, says: "history is not re-read"},
		"renamed": {feed: Feed{Name: "other", Table: "sys_audit"}, says: "belongs to no feed.*saved_feed=sys_audit"},
	} {
		t.Run(name, func(t *testing.T) {
			inWorld(t, func(w *world) {
				w.config.StateDir = w.TempDir()
				w.stop(w.start())
				w.config.Feeds = []Feed{test.feed}
				if test.says != "" {
					w.start()
					w.expectLog(test.says)
				} else if _, err := Start(w.Context(), w.config); !errors.Is(err, servicenow.ErrConfig) || !strings.Contains(err.Error(), test.refusal) {
					w.Errorf("Start returned %v", err)
				}
			})
		})
	}
}

func TestAdaptersShareAFolderButNotAPosition(t *testing.T) {
	t.Parallel()
	inWorld(t, func(w *world) {
		w.config.StateDir = w.TempDir()
		w.start()
		if _, err := Start(w.Context(), w.config); !errors.Is(err, servicenow.ErrConfig) {
			w.Errorf("a twin started, with %v", err)
		}
		w.config.ClientOptions.SensorSeedKey = "another"
		w.start()
		entries, err := state.Peek(state.File(w.config.StateDir, false))
		if err != nil || len(entries) != 2 {
			w.Errorf("the state holds %v: %v", entries, err)
		}
	})
}

func TestAdviceOnResumingCoversAFeedThatIsFailing(t *testing.T) {
	t.Parallel()
	inWorld(t, func(w *world) {
		w.now.CreateTable("stuck")
		w.config.Feeds = []Feed{{Table: "sys_audit"}, {Table: "stuck"}}
		a := w.start()
		w.pass(time.Minute)
		w.spoil(func(r sim.Request) sim.Fault { return map[string]sim.Fault{"stuck": sim.Status(503)}[r.Table] })
		row := w.now.Insert("stuck", w.now.Now(), nil)
		w.pass(2 * time.Hour)
		w.cloud.Configure(func(o *cloud.Options) { o.Down = true })
		w.cloud.Disconnect()
		w.audit(1, 0, 0)
		w.pass(2 * time.Minute)
		_, w.config.Earliest, _ = strings.Cut(fmt.Sprint(a.Close()), "resume with earliest=")

		w.spoil(nil)
		w.cloud.Configure(func(o *cloud.Options) { o.Down = false })
		w.start()
		w.pass(time.Minute)
		w.expect("stuck", []sim.Row{row})
	})
}
