package e2e

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/uspadapters/usp-adapters/internal/expect"
	"github.com/uspadapters/usp-adapters/internal/sim/cloud"
	"github.com/uspadapters/usp-adapters/internal/when"
	sim "github.com/uspadapters/usp-adapters/servicenow/sim/instance"
)

func TestEventThatTheCloudRefusesForItsSizeIsAGapAndHoldsUpNoOther(t *testing.T) {
	t.Parallel()
	isHuge := func(e cloud.Event) bool { return len(fmt.Sprint(e.Record["newvalue"])) > 100_000 }
	for name, refuse := range map[string]func(*cloud.Options){
		"closed": func(o *cloud.Options) { o.MaxMessage = 100_000 },
		"told": func(o *cloud.Options) {
			o.Judge = func(_ int, e cloud.Event) cloud.Verdict {
				return map[bool]cloud.Verdict{true: cloud.TooLarge}[isHuge(e)]
			}
		},
	} {
		for _, isOnce := range []bool{false, true} {
			t.Run(fmt.Sprint(name, " once=", isOnce), func(t *testing.T) {
				inWorld(t, func(w *world) {
					w.config.StateDir, w.config.Once = w.TempDir(), isOnce
					w.cloud.Configure(refuse)
					huge := w.auditWith(5*time.Minute, sim.Row{"newvalue": strings.Repeat("x", 200_000)})
					after := w.audit(5, time.Minute, time.Second)
					a := w.start()
					w.pass(10 * time.Minute)
					expect.Equal(w, "the run fails", a.Close() != nil, isOnce)
					w.start()
					w.pass(10 * time.Minute)
					w.expect("sys_audit", after)
					// An error that the cloud sends is also a gap of its own, since it names no event.
					gaps := slices.DeleteFunc(w.gaps(), func(gap string) bool { return name == "told" && strings.Contains(gap, "rejected_by_cloud") })
					expect.Equal(w, "gaps", gaps, []string{"sys_audit record_too_large 1999-12-31T23:55:00Z 1999-12-31T23:55:01Z"})
					expect.Equal(w, "the record's id", w.events(gapEvent)[0].Record["record_id"], any(huge["sys_id"]))
				})
			})
		}
	}
}

func TestRecordOverMaxRecordBytesIsOneGapInEveryKindOfRead(t *testing.T) {
	t.Parallel()
	for name, apart := range map[string]time.Duration{"apart": time.Second, "in one second": 0} {
		for _, kind := range []string{"new", "late", "snapshot", "sorted snapshot"} {
			t.Run(kind+" "+name, func(t *testing.T) {
				inWorld(t, func(w *world) {
					w.config.MaxRecordBytes, w.config.Backfill = 1<<16, time.Hour
					if strings.HasSuffix(kind, "snapshot") {
						w.config.Feeds = []Feed{{Table: "sys_audit", Snapshot: true, PollInterval: when.Day, SortBy: map[string]string{"sorted snapshot": "documentkey"}[kind]}}
					}
					if kind == "late" {
						w.start()
						w.pass(30 * time.Second)
					}
					rows := w.audit(200, 30*time.Minute, apart)
					for i := range time.Duration(3) {
						w.auditWith(30*time.Minute-50*i*apart, sim.Row{"newvalue": strings.Repeat("x", 1<<16)})
					}
					if kind != "late" {
						w.start()
					}
					w.pass(10 * time.Minute)
					w.expect("sys_audit", rows)
					expect.Equal(w, "gaps", len(w.gaps()), 3)
				})
			})
		}
	}
}
