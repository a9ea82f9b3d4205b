package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/uspadapters/usp-adapters/internal/sim/cloud"
	"github.com/uspadapters/usp-adapters/servicenow/sim/instance"
)

const switching = "switching to the new managed config"

func (b *bubble) follow(document string, more ...string) (stop func() int) {
	b.cloud.SetAdapterConfig("guid", document)
	return b.start(append([]string{"cloud", "conf_guid=guid", "oid=" + cloud.OID}, more...)...)
}

// trickle writes a row every ten seconds, and one that is late, and lets the last of them be read.
func (b *bubble) trickle(d time.Duration) {
	for range d / (10 * time.Second) {
		b.insert(1, 0, 0)
		b.insert(1, 3*time.Minute, 0)
		b.pass(10 * time.Second)
	}
	b.pass(2 * time.Minute)
}

func TestManagedSwapLosesAndRepeatsNothing(t *testing.T) {
	for name, words := range map[string][]string{"in memory": nil, "with state_dir": {"state_dir=" + t.TempDir()}} {
		t.Run(name, func(t *testing.T) {
			inBubble(t, func(t *testing.T, b *bubble) {
				// The cloud is slow, so that the first swap comes in the middle of a backlog.
				b.cloud.Configure(func(o *cloud.Options) {
					o.Judge = func(int, cloud.Event) cloud.Verdict { time.Sleep(70 * time.Millisecond); return cloud.Store }
				})
				b.insert(1000, 10*time.Minute, 9*time.Minute)
				stop := b.follow(b.document(map[string]any{"page_size": 50}), words...)
				for _, version := range []string{"second", "third"} {
					b.cloud.SetAdapterConfig("guid", b.document(map[string]any{
						"backfill": "1s",
						"feeds":    []any{map[string]any{"table": "sys_audit", "add_fields": map[string]any{"version": version}}},
					}))
					b.trickle(3 * time.Minute)
					b.expectEachOnce(t, version)
					events := b.cloud.Events()
					expectEqual(t, "the config of the last record", events[len(events)-1].Record["version"], any(version))
				}
				expectEqual(t, "swaps", strings.Count(b.output.String(), switching), 2)
				expectEqual(t, "the exit code", stop(), 0)
			})
		})
	}
}

func TestBadManagedConfigLeavesTheOldOneRunning(t *testing.T) {
	with := func(key string, value any) func(*bubble) string {
		return func(b *bubble) string { return b.document(map[string]any{key: value}) }
	}
	for reason, bad := range map[string]func(*bubble) string{
		"page_size: must be":      with("page_size", -1),
		"401":                     with("password", "wrong"),
		"cannot read this host's": with("password", "env://PATH"),
		"Invalid table absent":    with("feeds", []any{map[string]any{"table": "absent"}}),
		"Invalid table sys_audti": with("feeds", []any{
			map[string]any{"table": "sys_audit"},
			map[string]any{"table": "sys_audti"},
		}),
		"but now reads syslog": with("feeds", []any{map[string]any{"table": "syslog", "name": "sys_audit"}}),
		"installation key not author": func(b *bubble) string {
			return with("client_options", b.clientOptions(cloud.UID))(b)
		},
		"is not a type that this": func(*bubble) string { return `{"sensor_type": "syslog"}` },
	} {
		t.Run(reason, func(t *testing.T) {
			inBubble(t, func(t *testing.T, b *bubble) {
				stop := b.follow(b.document(nil))
				b.cloud.SetAdapterConfig("guid", bad(b))
				b.trickle(10 * time.Minute)
				b.expectEachOnce(t, "under the old config")
				expectIn(t, &b.output, reason, "the old one keeps running")
				expectEqual(t, "swaps", strings.Count(b.output.String(), switching), 0)
				if n := b.instance.Stats().FailedLogins; n > 3 {
					t.Errorf("%d failed logins risk the account", n)
				}

				b.cloud.SetAdapterConfig("guid", b.document(map[string]any{"page_size": 100}))
				b.trickle(time.Minute)
				b.expectEachOnce(t, "once mended")
				expectIn(t, &b.output, switching)
				expectEqual(t, "the exit code", stop(), 0)
			})
		})
	}
}

func TestFetchedConfigCannotReadTheHost(t *testing.T) {
	for key, changes := range map[string]map[string]any{
		"password": {"password": "env://PATH"},
		"username": {"username": "file://managed_test.go"},
		"feeds[0].add_fields.x": {"feeds": []any{
			map[string]any{"table": "sys_audit", "add_fields": map[string]any{"x": "env://PATH"}},
		}},
		// A list may be given as text with commas, and the spaces around its items are dropped.
		"client_options.mapping.drop_fields[1]": nil,
	} {
		inBubble(t, func(t *testing.T, b *bubble) {
			if changes == nil {
				options := b.clientOptions(cloud.InstallationKey)
				options["mapping"] = map[string]any{"drop_fields": "a, env://PATH"}
				changes = map[string]any{"client_options": options}
			}
			expectEqual(t, key+": the exit code", b.follow(b.document(changes))(), exitConfig)
			expectIn(t, &b.output, key+": a fetched config cannot read this host's files or environment")
			expectEqual(t, key+": requests and handshakes", b.instance.Stats().Requests+len(b.cloud.Handshakes()), 0)
		})
	}
}

func TestOnlyTheCommandLineChoosesPathsAndPorts(t *testing.T) {
	inBubble(t, func(t *testing.T, b *bubble) {
		t.Setenv("LOCAL_PASSWORD", "sim-password")
		path := filepath.Join(t.TempDir(), "chosen")
		b.insert(3, time.Minute, 0)
		document := b.document(map[string]any{
			"password":  "wrong",
			"state_dir": path,
			"output":    "stdout",
			"tls":       map[string]any{"ca_file": path, "cert_file": path, "key_file": path},
		})
		stop := b.follow(`{"healthcheck": "127.0.0.1:0", `+document[1:],
			"password=env://LOCAL_PASSWORD", "state_dir="+t.TempDir())
		b.pass(time.Minute)
		expectEqual(t, "the exit code", stop(), 0)
		b.expectEachOnce(t, "without those keys")
		for _, key := range []string{"state_dir", "output", "tls.ca_file", "tls.cert_file", "tls.key_file", "healthcheck"} {
			expectIn(t, &b.output, key+": is ignored in a fetched config")
		}
		_, err := os.Stat(path)
		expectEqual(t, "a folder was made", err == nil, false)
		expectEqual(t, "a port was opened", strings.Contains(b.output.String(), "serving health"), false)
	})
}

func TestManagedPasswordChangeIsFollowedInEitherOrder(t *testing.T) {
	for _, recordLeadsBy := range []time.Duration{0, 5 * time.Minute} {
		inBubble(t, func(t *testing.T, b *bubble) {
			stop := b.follow(b.document(map[string]any{"poll_interval": "5s"}))
			b.pass(10 * time.Second)
			b.cloud.SetAdapterConfig("guid", b.document(map[string]any{"password": "the new one"}))
			b.pass(recordLeadsBy)
			b.instance.Configure(func(o *instance.Options) { o.Password = "the new one" })
			b.trickle(3 * time.Minute)
			b.expectEachOnce(t, "across the change")
			expectEqual(t, "the exit code", stop(), 0)
		})
	}
}

func TestMistypedManagedPasswordChangeDoesNotLockTheAccount(t *testing.T) {
	for _, interval := range []string{"5s", "10m"} { // The old config fails first, or the new one does.
		inBubble(t, func(t *testing.T, b *bubble) {
			stop := b.follow(b.document(map[string]any{"poll_interval": interval}))
			b.pass(10 * time.Second)
			b.cloud.SetAdapterConfig("guid", b.document(map[string]any{"password": "the nwe one"}))
			b.instance.Configure(func(o *instance.Options) { o.Password = "the new one" })
			b.pass(time.Hour)
			expectEqual(t, "the exit code", stop(), exitCredentials)
			expectEqual(t, "failed logins", b.instance.Stats().FailedLogins, 4)
			expectIn(t, &b.output, "refused; the old one has stopped")
		})
	}
}

func TestManagedSwapDoesNotRepeatASnapshot(t *testing.T) {
	inBubble(t, func(t *testing.T, b *bubble) {
		feeds := []any{map[string]any{"table": "sys_audit", "snapshot": true, "poll_interval": "24h"}}
		b.insert(20, time.Hour, 0)
		stop := b.follow(b.document(map[string]any{"feeds": feeds}))
		b.cloud.SetAdapterConfig("guid", b.document(map[string]any{"feeds": feeds, "name": "renamed"}))
		b.pass(time.Hour)
		expectIn(t, &b.output, switching)
		b.expectEachOnce(t, "after the swap")
		expectEqual(t, "the exit code", stop(), 0)
	})
}

func TestManagedSwapFinishesWhatWasUnderWay(t *testing.T) {
	const soon = "5 0 * * *" // A bubble's clock starts at midnight.
	for name, test := range map[string]struct {
		snapshot, slowCloud bool
		rows, pageSize      int
	}{
		"a scheduled poll":               {rows: 600, pageSize: 10},
		"a snapshot":                     {snapshot: true, rows: 600, pageSize: 10},
		"a snapshot that waits for acks": {snapshot: true, slowCloud: true, rows: 8000, pageSize: 1000},
	} {
		t.Run(name, func(t *testing.T) {
			inBubble(t, func(t *testing.T, b *bubble) {
				b.instance.Configure(func(o *instance.Options) {
					o.Latency = func(int) time.Duration { return 5 * time.Second }
				})
				if test.slowCloud {
					b.cloud.Configure(func(o *cloud.Options) { o.BytesPerSecond = 10240 })
				}
				b.insert(test.rows, 10*time.Minute, 5*time.Minute)
				feeds := []any{
					map[string]any{"table": "sys_audit", "snapshot": test.snapshot, "schedule": soon, "page_size": test.pageSize},
				}
				stop := b.follow(b.document(map[string]any{"feeds": feeds}))
				b.pass(5*time.Minute + 10*time.Second)
				b.cloud.SetAdapterConfig("guid", b.document(map[string]any{"feeds": feeds, "name": "renamed"}))
				b.pass(time.Hour)
				expectIn(t, &b.output, switching)
				b.expectEachOnce(t, "after the swap")
				if test.snapshot {
					events := b.cloud.Events()
					expectEqual(t, "the last event's time", events[len(events)-1].Time, events[0].Time)
				}
				expectEqual(t, "the exit code", stop(), 0)
			})
		})
	}
}

func TestFeedThatAlreadyFailsBlocksNoManagedChange(t *testing.T) {
	for _, fault := range []instance.Fault{instance.Cancelled500, instance.Status(500)} {
		inBubble(t, func(t *testing.T, b *bubble) {
			b.instance.CreateTable("incident")
			b.instance.Configure(func(o *instance.Options) {
				o.Fault = func(r instance.Request) instance.Fault {
					return map[string]instance.Fault{"sys_audit": fault}[r.Table]
				}
			})
			feeds := []any{map[string]any{"table": "sys_audit"}, map[string]any{"table": "incident"}}
			stop := b.follow(b.document(map[string]any{"feeds": feeds}))
			b.pass(10 * time.Minute)
			b.cloud.SetAdapterConfig("guid", b.document(map[string]any{"feeds": feeds, "page_size": 100}))
			b.pass(5 * time.Minute)
			expectIn(t, &b.output, switching)
			expectEqual(t, "the exit code", stop(), 0)
		})
	}
}

func TestRecordThatEndsItsRunDoesNotEndTheService(t *testing.T) {
	for name, end := range map[string]map[string]any{
		"latest": {"latest": "-1m"},
		"once":   {"once": true, "earliest": "-1h"},
		"a range that fails": {
			"latest": "-1m",
			"feeds":  []any{map[string]any{"table": "sys_audit"}, map[string]any{"table": "absent"}},
		},
	} {
		t.Run(name, func(t *testing.T) {
			inBubble(t, func(t *testing.T, b *bubble) {
				b.insert(5, 10*time.Minute, time.Minute)
				stop := b.follow(b.document(end))
				b.pass(time.Hour)
				b.expectEachOnce(t, "after the run")
				expectIn(t, &b.output, "nothing is collected until the record changes")

				b.cloud.SetAdapterConfig("guid", b.document(nil))
				b.trickle(3 * time.Minute)
				b.expectEachOnce(t, "under the next record")
				expectEqual(t, "the exit code", stop(), 0)
			})
		})
	}
}

func TestRecordSavedAgainUnchangedRepeatsNoRange(t *testing.T) {
	inBubble(t, func(t *testing.T, b *bubble) {
		b.insert(5, 10*time.Minute, time.Minute)
		document := b.document(map[string]any{"earliest": "-1d", "latest": "-1m"})
		b.follow(document)
		b.pass(5 * time.Minute)
		b.cloud.SetAdapterConfig("guid", document)
		b.pass(5 * time.Minute)
		expectIn(t, &b.output, "saved again with the same settings")
		b.expectEachOnce(t, "after the save")
	})
}

func TestHostFileIsMergedWithTheRecordByFeedName(t *testing.T) {
	inBubble(t, func(t *testing.T, b *bubble) {
		dir := filepath.Join(t.TempDir(), "state")
		b.instance.CreateTable("sysevent")
		b.instance.Insert("sysevent", time.Now(), instance.Row{"name": "login"})
		b.insert(3, time.Minute, 0)
		feeds := []any{map[string]any{"table": "sys_audit"}, map[string]any{"name": "logins", "table": "sysevent"}}
		b.cloud.SetAdapterConfig("guid", b.document(map[string]any{"feeds": feeds}))
		stop := b.start("cloud", b.file("cloud: {conf_guid: guid, oid: "+cloud.OID+"}\nstate_dir: '"+dir+"'\n"+
			"servicenow: {feeds: [{name: logins, enabled: false}]}"))
		b.pass(5 * time.Minute)
		expectEqual(t, "the exit code", stop(), 0)
		b.expectEachOnce(t, "the record's first feed")
		expectEqual(t, "events", b.cloud.Count(), 3)
		_, err := os.Stat(filepath.Join(dir, "state.db"))
		expectEqual(t, "looking for the state", err, nil)
	})
}

func TestShowConfigMasksCredentialsInAURL(t *testing.T) {
	inBubble(t, func(t *testing.T, b *bubble) {
		options := b.clientOptions(cloud.InstallationKey)
		options["dest_url"] = b.socketURL() + "?token=hunter2"
		b.follow(b.document(map[string]any{"client_options": options}), "show_config=true")()
		expectIn(t, &b.output, "/usp?********")
		expectEqual(t, "the token was printed", strings.Contains(b.output.String(), "hunter2"), false)
	})
}
