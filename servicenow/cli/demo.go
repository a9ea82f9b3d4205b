package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"maps"
	"net"
	"net/http"
	"os"
	"time"

	"github.com/spf13/cobra"

	"github.com/uspadapters/usp-adapters/internal/sim/cloud"
	"github.com/uspadapters/usp-adapters/internal/when"
	"github.com/uspadapters/usp-adapters/servicenow"
	"github.com/uspadapters/usp-adapters/servicenow/sim/instance"
	"github.com/uspadapters/usp-adapters/usp"
)

func (c *commands) demoCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "demo",
		Short: "Run between simulators on loopback; needs no account",
		Args:  cobra.NoArgs,
		RunE:  func(command *cobra.Command, _ []string) error { return c.demo(command.Context()) },
	}
	command.AddCommand(c.demoAssessCommand(), c.demoIntrusionCommand(), c.demoVerifyCommand())
	return command
}

// demo is the real adapter between a simulated instance and a simulated cloud.
type demo struct {
	*commands
	instance *instance.Instance
	cloud    *cloud.Cloud
	config   servicenow.Config
	rows     map[string]instance.Row // all that went in, by id

	instanceAddress string
	cloudAddress    string
}

func (c *commands) demo(ctx context.Context) error {
	ctx, cancel := context.WithTimeoutCause(ctx, 14*time.Second, errors.New("the demo ran out of time"))
	defer cancel()
	return c.betweenSimulators(func(d *demo) error {
		warningsOnly := &slog.HandlerOptions{Level: slog.LevelWarn, ReplaceAttr: withoutTime}
		d.config.Logger = slog.New(slog.NewTextHandler(c.Stdout, warningsOnly))
		d.config.PageSize = 200
		d.config.PollInterval = 200 * time.Millisecond
		d.config.RetryBaseDelay = 100 * time.Millisecond

		d.say("A simulated ServiceNow instance is on %s, and a simulated LimaCharlie on %s.",
			d.instanceAddress, d.cloudAddress)
		errPlay := d.play(ctx)
		return errors.Join(errPlay, d.compare())
	})
}

// betweenSimulators serves an instance and a cloud on loopback for as long as play runs.
func (c *commands) betweenSimulators(play func(*demo) error) error {
	d := &demo{commands: c, instance: instance.New(), cloud: cloud.New(), rows: map[string]instance.Row{}}
	instanceAddress, stopInstance, err := serveOnLoopback(d.instance)
	if err != nil {
		return err
	}
	defer stopInstance()
	cloudAddress, stopCloud, err := serveOnLoopback(d.cloud)
	if err != nil {
		return err
	}
	defer stopCloud()
	dir, err := c.makeDemoFolder()
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)

	d.instanceAddress = instanceAddress
	d.cloudAddress = cloudAddress
	d.config = servicenow.Config{
		BaseURL:       "http://" + instanceAddress,
		Name:          "demo",
		Username:      instance.Username,
		Password:      instance.Password,
		StateDir:      dir,
		CheckpointLag: time.Second,
		ClientOptions: usp.Options{
			Identity:      usp.Identity{OID: cloud.OID, InstallationKey: cloud.InstallationKey},
			Platform:      "json",
			SensorSeedKey: "demo",
			DestURL:       "ws://" + cloudAddress + "/usp",
		},
	}
	return play(d)
}

// makeDemoFolder makes a folder for the demo's state. A read-only container has no temporary folder,
// so it also tries where an adapter would keep its state.
func (c *commands) makeDemoFolder() (string, error) {
	const pattern = "lc_adapter-demo-"
	dir, err := os.MkdirTemp("", pattern)
	if err == nil {
		return dir, nil
	}
	home := cmp.Or(c.StateDir, c.StateHome)
	errHome := os.MkdirAll(home, 0o700)
	if errHome == nil {
		dir, errHome = os.MkdirTemp(home, pattern)
	}
	if errHome != nil {
		return "", fmt.Errorf("the demo has no folder for its state (%w; %w): set TMPDIR to one that can be written",
			err, errHome)
	}
	return dir, nil
}

// play runs the three acts: a backlog with faults, late rows, and a restart.
func (d *demo) play(ctx context.Context) error {
	d.say("\n1. A backlog of 2,000 rows. The instance will answer 503, cancel a page under a 200 and hibernate; " +
		"the cloud will hang up.")
	d.insert(2000, 10*time.Minute, 250*time.Millisecond)
	d.planFaults()
	err := d.collect(ctx, func() {
		d.say("\n2. Five rows are written eight minutes late, far behind the checkpoint.")
		d.insert(5, 8*time.Minute, time.Second)
	})
	if err != nil {
		return err
	}
	d.say("\n3. The adapter has stopped, and 300 rows are written. It restarts from its saved state.")
	d.insert(300, 0, 0)
	return d.collect(ctx)
}

// planFaults makes three of the instance's answers fail, and the cloud hang up halfway through the backlog.
func (d *demo) planFaults() {
	const hangUpAtEvent = 1001
	faultOfRequest := map[int]instance.Fault{
		3:  instance.Status(http.StatusServiceUnavailable),
		6:  instance.CancelledValidJSON,
		12: instance.Hibernating,
	}
	d.instance.Configure(func(o *instance.Options) {
		o.Fault = func(r instance.Request) instance.Fault { return faultOfRequest[r.N] }
	})
	d.cloud.Configure(func(o *cloud.Options) {
		o.Judge = func(n int, _ cloud.Event) cloud.Verdict {
			if n == hangUpAtEvent {
				return cloud.HangUp
			}
			return cloud.Store
		}
	})
}

// collect runs the adapter until all rows have arrived, and again after each step.
func (d *demo) collect(ctx context.Context, steps ...func()) error {
	a, err := servicenow.Start(ctx, d.config)
	if err != nil {
		return err
	}
	err = d.awaitAll(ctx)
	for _, step := range steps {
		if err == nil {
			step()
			err = d.awaitAll(ctx)
		}
	}
	return errors.Join(err, a.Shutdown(ctx))
}

// collectOnce runs the adapter until it has caught up. The config must have Once.
func (d *demo) collectOnce(ctx context.Context) error {
	a, err := servicenow.Start(ctx, d.config)
	if err != nil {
		return err
	}
	stop := context.AfterFunc(ctx, func() { _ = a.Shutdown(ctx) }) // Wait returns the same error.
	defer stop()
	err = a.Wait()
	return cmp.Or(context.Cause(ctx), err)
}

// awaitAll waits until the cloud holds every row, and says so.
func (d *demo) awaitAll(ctx context.Context) error {
	for {
		if err := when.Sleep(ctx, 100*time.Millisecond); err != nil {
			return err
		}
		if intact, _, _ := d.tally(); intact == len(d.rows) {
			events := d.cloud.Events()
			last := events[len(events)-1]
			d.say("%d records have arrived. The last is a %s event of %s: %v changed %v.%v.",
				intact, last.Type, last.Time.UTC().Format(time.RFC3339),
				last.Record["user"], last.Record["tablename"], last.Record["fieldname"])
			return nil
		}
	}
}

// insert adds n audit rows. The first is dated ago, and the others follow it at even steps.
func (d *demo) insert(n int, ago, apart time.Duration) {
	first := d.instance.Now().Add(-ago)
	for i := range n {
		row := d.instance.Insert("sys_audit", first.Add(time.Duration(i)*apart), instance.Audit(len(d.rows)))
		d.rows[row["sys_id"]] = row
	}
}

// tally counts what the cloud holds. A replay keeps its sequence number, and is
// the one kind of repeat that is allowed.
func (d *demo) tally() (intact, replayed, wrong int) {
	numbers := map[string]uint64{}
	for _, event := range d.cloud.Events() {
		id, _ := event.Record["sys_id"].(string)
		first, isRepeat := numbers[id]
		isVerbatim := maps.EqualFunc(event.Record, d.rows[id], func(got any, want string) bool { return got == want })
		switch {
		case !isVerbatim, isRepeat && first != event.Seq:
			wrong++
		case isRepeat:
			replayed++
		default:
			numbers[id] = event.Seq
		}
	}
	return len(numbers), replayed, wrong
}

// compare says what went in and what came out, and fails if they differ.
func (d *demo) compare() error {
	intact, replayed, wrong := d.tally()
	d.say("\n%d rows went in and %d came out: %d lost, %d altered or sent twice, "+
		"%d replayed because the cloud hung up before its ack.",
		len(d.rows), intact, len(d.rows)-intact, wrong, replayed)
	if violations := d.cloud.Violations(); len(violations) > 0 {
		return fmt.Errorf("the adapter broke the protocol: %s", violations[0])
	}
	if intact != len(d.rows) || wrong > 0 {
		return errors.New("what came out differs from what went in")
	}
	return nil
}

func (d *demo) say(format string, args ...any) { fmt.Fprintf(d.Stdout, format+"\n", args...) }

func withoutTime(_ []string, a slog.Attr) slog.Attr {
	if a.Key == slog.TimeKey {
		return slog.Attr{}
	}
	return a
}

func serveOnLoopback(handler http.Handler) (address string, stop func(), err error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return "", nil, err
	}
	server := &http.Server{Handler: handler, ReadHeaderTimeout: 10 * time.Second}
	go func() { _ = server.Serve(listener) }() // It returns once the server is closed.
	return listener.Addr().String(), func() { _ = server.Close() }, nil
}
