package tableapi

import (
	"context"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/uspadapters/usp-adapters/internal/adapter"
	"github.com/uspadapters/usp-adapters/internal/state"
	"github.com/uspadapters/usp-adapters/internal/when"
)

// A container is started again after any exit, so a count of failed logins in memory protects no account.
// This file keeps the count in the state folder, for all the runs and commands that use that folder.

const (
	// refusalsBeforeWait are those of one run, and one for the next start. One more would lock the account.
	refusalsBeforeWait = MaxFailedLogins + 1
	// firstWait outlasts the 15 minutes after which ServiceNow unlocks an account. Each refusal doubles it.
	firstWait   = 20 * time.Minute
	longestWait = 4 * time.Hour
	// refusalsKept bounds the files, and so the fingerprints with which new credentials can collide.
	refusalsKept = 4

	// answerPatience is for how long a client waits to learn how another's try has ended.
	answerPatience = 10 * time.Second
	answerPoll     = 100 * time.Millisecond
)

// refusalsMu makes reading the refusals and adding one a single step, for the adapters of a process.
var refusalsMu sync.Mutex

// lockout is what a client has to do with the saved refusals. refusalsMu guards it.
type lockout struct {
	refusals    state.Refusals
	login       string // what fingerprint was computed from
	fingerprint string
	underWay    *state.Refusal // a try that was saved in advance, so that a kill cannot hide it
	workedAt    time.Time      // the last login that worked
	isClear     bool           // no refusal of this client's has been saved since then
}

// waitAfter is for how long the same credentials are not tried after a number of refusals in a row.
func waitAfter(refusals int) time.Duration {
	if refusals < refusalsBeforeWait {
		return 0
	}
	wait := firstWait
	for n := refusalsBeforeWait; n < refusals && wait < longestWait; n++ {
		wait *= 2
	}
	return min(wait, longestWait)
}

// nextTry returns the time from which credentials may be tried, after at least one refusal.
func nextTry(saved []state.Refusal, fingerprint string) time.Time {
	last := saved[len(saved)-1]
	wereRefused := slices.ContainsFunc(saved, func(r state.Refusal) bool { return r.Credentials == fingerprint })
	clockWentBack := time.Until(last.At) > firstWait
	if !wereRefused || clockWentBack || last.Number < refusalsBeforeWait {
		return time.Time{}
	}
	return last.At.Add(waitAfter(last.Number))
}

// consultRefusals comes before each request, and fails if the saved refusals forbid it.
// The caller holds the login's turn.
func (c *Client) consultRefusals(ctx context.Context) error {
	if c.options.Login.StateDir == "" {
		return nil
	}
	for {
		last, until := c.claimTry()
		if !time.Now().Before(until) {
			return nil
		}
		if !last.IsUnanswered || time.Since(last.At).Abs() >= answerPatience {
			return c.stillRefused(last, until)
		}
		if err := when.Sleep(ctx, answerPoll); err != nil {
			return err
		}
	}
}

// claimTry returns the last saved refusal, and the time from which a try is allowed. If that has come,
// and there are refusals, it saves the try in advance.
func (c *Client) claimTry() (last state.Refusal, until time.Time) {
	refusalsMu.Lock()
	defer refusalsMu.Unlock()
	k := &c.lockout
	c.noteCredentials(c.login.current)
	if k.isClear || k.underWay != nil {
		return last, until
	}
	saved := k.refusals.List()
	if len(saved) == 0 {
		return last, until
	}
	last = saved[len(saved)-1]
	until = nextTry(saved, c.fingerprint())
	if time.Now().Before(until) {
		return last, until
	}
	c.login.countEarlierFailures(last.Number)
	k.underWay = &state.Refusal{Number: last.Number + 1, At: time.Now(), Credentials: c.fingerprint(), IsUnanswered: true}
	c.warnIfUnsaved(k.refusals.Add(*k.underWay))
	return last, until
}

// noteCredentials takes those that are about to be sent.
func (c *Client) noteCredentials(credentials Credentials) {
	k, o := &c.lockout, c.options.Login
	login := c.describeLogin(credentials)
	if login == k.login {
		return
	}
	k.login, k.fingerprint = login, ""
	k.refusals = state.Refusals{
		Dir:        o.StateDir,
		Account:    accountOf(c.options.Root, o.Method, credentials),
		MayMakeDir: !o.OneTry,
	}
}

// fingerprint is slow, and so is computed only once a login has been refused.
func (c *Client) fingerprint() string {
	k := &c.lockout
	if k.fingerprint == "" {
		k.fingerprint = fingerprintOf(k.login, c.options.Root, c.options.Login.RetryLogin)
	}
	return k.fingerprint
}

// saveOutcome brings the saved refusals up to date after a request.
func (c *Client) saveOutcome(outcome loginOutcome) {
	if c.options.Login.StateDir == "" {
		return
	}
	refusalsMu.Lock()
	defer refusalsMu.Unlock()
	k := &c.lockout
	switch outcome {
	case loginWorked:
		if !k.isClear {
			c.forget(k.refusals.List()...)
		}
		k.isClear, k.workedAt = true, time.Now()
	case loginRefused:
		c.saveRefusal()
	case loginUnknown:
	}
	if k.underWay != nil {
		c.forget(*k.underWay)
		k.underWay = nil
	}
}

func (c *Client) saveRefusal() {
	k := &c.lockout
	refusal := state.Refusal{Number: 1, At: time.Now(), Credentials: c.fingerprint()}
	var earlier []state.Refusal
	isCounted := false
	for _, saved := range k.refusals.List() {
		switch {
		case k.isClear && !saved.At.After(k.workedAt): // It is another's, and a good login has ended its row.
			c.forget(saved)
		case k.underWay != nil && saved.IsUnanswered && saved.Number == k.underWay.Number:
			isCounted = true
		default:
			earlier = append(earlier, saved)
			refusal.Number = saved.Number + 1
		}
	}
	if isCounted {
		refusal.Number = k.underWay.Number
	}
	k.isClear = false
	err := k.refusals.Add(refusal)
	c.warnIfUnsaved(err)
	if surplus := len(earlier) + 1 - refusalsKept; surplus > 0 && err == nil {
		c.forget(earlier[:surplus]...)
	}
}

func (c *Client) forget(refusals ...state.Refusal) {
	for _, refusal := range refusals {
		if err := c.lockout.refusals.Remove(refusal); err != nil {
			c.options.Log.Warn("cannot forget a refused login, so a later start may wait needlessly", "error", err)
		}
	}
}

func (c *Client) warnIfUnsaved(err error) {
	if err != nil {
		c.options.Log.Warn("cannot remember a refused login, so restarts could lock the account", "error", err)
	}
}

// stillRefused is the error of a client that may make no try.
func (c *Client) stillRefused(last state.Refusal, until time.Time) error {
	retryLogin := fmt.Sprint(last.Number)
	if retryLogin == c.options.Login.RetryLogin {
		retryLogin += "-again"
	}
	err := fmt.Errorf("ServiceNow refused the login %d times in a row, last at %s, and more tries could lock "+
		"the account, so none was made now: the same credentials get their next try at a start after %s. "+
		"Correct them, and they are tried at once; or, to try once now, set retry_login=%s; likely causes: %s",
		last.Number, when.Format(last.At.Unix()), when.Format(until.Unix()), retryLogin, c.likelyCauses())
	return adapter.Mark(adapter.ErrCredentials, err)
}
