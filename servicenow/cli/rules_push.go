package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/google/uuid"
	"github.com/spf13/cobra"

	"github.com/uspadapters/usp-adapters/internal/adapter"
	"github.com/uspadapters/usp-adapters/internal/host"
	"github.com/uspadapters/usp-adapters/internal/limacharlie/hive"
	"github.com/uspadapters/usp-adapters/internal/printable"
	"github.com/uspadapters/usp-adapters/internal/report"
	"github.com/uspadapters/usp-adapters/internal/when"
	"github.com/uspadapters/usp-adapters/servicenow/internal/command/check"
	"github.com/uspadapters/usp-adapters/servicenow/internal/command/push"
	"github.com/uspadapters/usp-adapters/servicenow/internal/command/stored"
	"github.com/uspadapters/usp-adapters/servicenow/internal/plan"
	"github.com/uspadapters/usp-adapters/servicenow/internal/rules/exception"
)

type pushFlags struct {
	exceptionsFlag
	enablesSignals, isDryRun, sendsTest bool
	silenceSecret                       string
}

func (c *commands) rulesPushCommand() *cobra.Command {
	var flags pushFlags
	command := &cobra.Command{
		Use:   "push CONFIG [key=value ...]",
		Short: "Set the rules in LimaCharlie, through its API",
		Long: `Set the rules that report the adapter's cases, and a procedure for LimaCharlie's AI agents.
For a config without a preset, the single rules are enabled too. Our other rules are disabled.
It prints what it changes, can be run twice, and never touches a record that is not ours.

LC_API_KEY must hold a key with dr.list and dr.set, and for the procedure sop.get and sop.set.
--test also needs insight.det.get. --silence needs sensor.list, playbook.get and playbook.set.`,
		Example: `  lc_adapter rules push config.yaml --dry-run
  lc_adapter rules push config.yaml --test
  lc_adapter rules push config.yaml --silence hive://secret/playbook-key`,
		ValidArgsFunction: c.CompleteConfig,
		RunE: func(command *cobra.Command, words []string) error {
			if err := flags.check(command); err != nil {
				return err
			}
			exceptions, err := flags.load(command, nil)
			if err != nil {
				return err
			}
			return c.pushRules(command.Context(), words, flags, exceptions)
		},
	}
	flags.declare(command)
	set := command.Flags()
	set.BoolVar(&flags.enablesSignals, "signals", false, "enable the single rules with a preset too")
	set.BoolVar(&flags.isDryRun, "dry-run", false, "print what would change, and change nothing")
	set.BoolVar(&flags.sendsTest, "test", false, "then send one marked test case, and read its detection back")
	set.StringVar(&flags.silenceSecret, "silence", "",
		"also alert if the adapter goes silent; the playbook gets its API key from the hive's `SECRET`")
	return command
}

func (f *pushFlags) check(command *cobra.Command) error {
	f.silenceSecret = strings.TrimPrefix(f.silenceSecret, "hive://secret/")
	isKeyItself := uuid.Validate(f.silenceSecret) == nil
	isNoName := f.silenceSecret == "" || isKeyItself || strings.Contains(f.silenceSecret, "://")
	switch {
	case f.isDryRun && f.sendsTest:
		return host.Usagef("--test sends a case, and --dry-run changes nothing: give one of them")
	case command.Flags().Changed("silence") && isNoName:
		return host.Usagef("--silence takes the name of a secret in LimaCharlie that holds an API key, " +
			"as in --silence hive://secret/playbook-key")
	}
	return nil
}

func (c *commands) pushRules(ctx context.Context, words []string, flags pushFlags, exceptions []exception.Exception) error {
	plans, err := c.cloudPlans(ctx, words, "rules push")
	if err != nil {
		return err
	}
	var oids []string
	plansByOID := map[string][]*plan.Plan{}
	for _, p := range plans {
		oid := &p.ClientOptions.Identity.OID
		*oid = cmp.Or(*oid, os.Getenv("LC_OID"))
		if plansByOID[*oid] == nil {
			oids = append(oids, *oid)
		}
		plansByOID[*oid] = append(plansByOID[*oid], p)
	}

	for _, oid := range oids {
		if len(oids) > 1 {
			c.tell("The organization %s:", oid)
		}
		o := &organization{commands: c, flags: flags, plans: plansByOID[oid], exceptions: slices.Clone(exceptions)}
		if err := o.push(ctx); err != nil {
			return err
		}
	}
	return nil
}

// tell prints a line of a command's result.
func (c *commands) tell(format string, args ...any) {
	fmt.Fprintln(c.Stdout, printable.Line(fmt.Sprintf(format, args...)))
}

// organization is one push, for all the adapters that send to it.
type organization struct {
	*commands
	flags      pushFlags
	plans      []*plan.Plan
	exceptions []exception.Exception

	pusher  push.Pusher
	changes []push.Change
}

func (o *organization) push(ctx context.Context) error {
	options := &o.plans[0].ClientOptions
	proxy, err := stored.ProxyOf(options)
	if err != nil {
		return adapter.Mark(adapter.ErrConfig, err)
	}
	o.pusher = push.Pusher{Client: hive.NewClient(options.Identity.OID, proxy), IsDryRun: o.flags.isDryRun}
	for _, p := range o.plans {
		o.pusher.OwnTags = append(o.pusher.OwnTags, push.NeedTag(p))
	}

	wanted, err := o.wantedRules(ctx)
	if err == nil && o.flags.silenceSecret != "" { // It comes before the rules that run it.
		err = o.pushTo(ctx, hive.Playbooks, push.SilencePlaybook())
	}
	if err == nil {
		err = o.pushTo(ctx, hive.Rules, wanted...)
	}
	hasTrouble := push.HasTrouble(o.changes) // No alert depends on the procedure.
	if err == nil {
		err = o.pushProcedure(ctx)
	}
	if err != nil {
		return err
	}

	o.tell("%s", push.SumUp(o.changes, o.flags.isDryRun))
	if hasTrouble {
		return errors.New("not every record could be set; if a rule is among them, no old rule was disabled")
	}
	if o.flags.silenceSecret != "" {
		o.tell("The alert for silence is untried. It needs the extension ext-playbook, and an enabled secret named %s: "+
			"neither has been checked. Stop the adapter for two hours to try it.", o.flags.silenceSecret)
	}
	if o.flags.sendsTest {
		return o.test(ctx)
	}
	return nil
}

func (o *organization) wantedRules(ctx context.Context) ([]push.Wanted, error) {
	var needTags []string
	for _, p := range o.plans {
		if p.Preset == "" || o.flags.enablesSignals {
			needTags = append(needTags, push.NeedTag(p))
		}
	}
	enablesSignals := len(needTags) > 0
	if len(o.exceptions) > 0 && !enablesSignals {
		return nil, host.Usagef("with a preset the adapter runs the single rules itself, so --exceptions would do nothing: " +
			"set its key exceptions")
	}
	for _, p := range o.plans {
		own, err := check.Exceptions(p)
		if err != nil {
			return nil, err
		}
		o.exceptions = append(o.exceptions, own...)
	}
	wanted, err := push.Rules(needTags, o.exceptions)
	if err != nil || o.flags.silenceSecret == "" {
		return wanted, err
	}

	for _, p := range o.plans {
		rule, err := push.SilenceRule(ctx, p, o.flags.silenceSecret)
		if err != nil {
			return nil, fmt.Errorf("--silence: %w", err)
		}
		isSame := func(other push.Wanted) bool { return other.Name == rule.Name }
		if !slices.ContainsFunc(wanted, isSame) { // Two adapters may share a sensor.
			wanted = append(wanted, rule)
		}
	}
	return wanted, nil
}

func (o *organization) pushTo(ctx context.Context, h hive.Hive, wanted ...push.Wanted) error {
	changes, err := o.pusher.Push(ctx, h, wanted)
	o.changes = append(o.changes, changes...)
	var done report.Document
	done.Add(push.Describe(h, changes, o.flags.isDryRun))
	return cmp.Or(err, report.WriteText(o.Stdout, done))
}

// pushProcedure does without if the key may not set one.
func (o *organization) pushProcedure(ctx context.Context) error {
	err := o.pushTo(ctx, hive.Procedures, push.Procedure())
	if errors.Is(err, adapter.ErrCredentials) {
		o.say("the procedure for AI agents was left out: " + err.Error())
		return nil
	}
	return err
}

// test sends one case, through the first adapter's connection.
func (o *organization) test(ctx context.Context) error {
	const rulesSettle = 3 * time.Second // A rule that was just saved may not be running yet.
	if slices.ContainsFunc(o.changes, func(c push.Change) bool { return c.Action != push.Keep }) {
		if err := when.Sleep(ctx, rulesSettle); err != nil {
			return err
		}
	}
	trial, err := push.SendTrial(ctx, o.plans[0])
	if err != nil {
		return err
	}
	o.tell("LimaCharlie has taken the test case %s. Waiting up to %s for its detection.", trial.ID, when.Short(push.DetectionLimit))
	name, took, err := trial.Await(ctx)
	if err != nil {
		return err
	}
	o.tell("The whole path works. After %s, this detection came: %s", when.Short(took.Round(time.Second)), name)
	return nil
}
