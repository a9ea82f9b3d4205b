// Package adapter is the contract between the lc_adapter binary and a type of
// adapter. A type needs a Config and an Instance; the rest is optional.
package adapter

import (
	"context"
	"errors"
	"log/slog"
	"time"

	"github.com/prometheus/client_golang/prometheus"
)

// The causes that restarting cannot cure, which have exit codes of their own.
var (
	ErrConfig      = errors.New("bad config")
	ErrCredentials = errors.New("credentials refused")
)

// DrainLimit is how long a stopping adapter waits for acks. It fits within the
// 30 seconds that Kubernetes allows.
const DrainLimit = 25 * time.Second

// Mark returns err, with its text unchanged, as a case of class.
func Mark(class, err error) error {
	if err == nil {
		return nil
	}
	return marked{err, class}
}

type marked struct {
	error
	class error
}

func (m marked) Unwrap() []error { return []error{m.error, m.class} }

// Config is the settings of one adapter, at first empty.
type Config interface {
	// Settings returns a pointer to the struct that the settings are decoded
	// into. Its json tags name the keys, its help tags describe them, and the
	// tag host:"true" marks those that a fetched config may not set.
	Settings() any
	// Validate lists the problems that show without any request.
	Validate() error
	// Logger writes in the format that the settings ask for.
	Logger() *slog.Logger
	// Open acquires all that the adapter needs, but reads and ships nothing.
	// previous is the instance that it is to replace, or nil. That one may be
	// running, finished or shut down, and may have been passed to Open before.
	Open(ctx context.Context, previous Instance) (Instance, error)
}

// Instance is one adapter that has been opened.
type Instance interface {
	// Start begins the work, once any previous instance has been shut down.
	Start()
	// Wait returns when the adapter has stopped: nil after a complete run or a clean Shutdown.
	Wait() error
	// Shutdown stops reading, waits for acks until ctx ends, and returns what
	// Wait would. It also releases an instance that was never started.
	Shutdown(ctx context.Context) error
}

// Checker is a Config that can try itself against the services that it names.
type Checker interface {
	Check(ctx context.Context) []Finding
}

// Claimer is a Config that can name the positions that it would hold, one text
// for each. Two adapters of a process may not have a text in common. The binary
// only compares the texts and quotes them in messages, so they hold no secret.
type Claimer interface {
	Claims(ctx context.Context) []string
}

// StateKeeper is a Config that can choose its own folder for its state.
type StateKeeper interface {
	// UseStateHome names the folder beneath which it may do so. It is not called if the settings have the key state_dir.
	UseStateHome(dir string)
}

// Adviser is a valid Config that can say, without a request, what in it is probably not meant.
type Adviser interface {
	Advice() []Finding
}

// Expander is a Config that can show its settings with defaults filled in.
type Expander interface {
	Expanded() any
}

// Verifier is an Instance that can prove, before it starts, that both ends accept it.
type Verifier interface {
	Verify(ctx context.Context) error
}

// Monitored is an Instance that can say how it is doing.
type Monitored interface {
	Health() Health
	// Metrics lack the label that names the adapter, which the binary adds.
	Metrics() prometheus.Collector
}

// Health is how an instance is doing.
type Health struct {
	Name     string
	Troubles []string // why it is not ready
	Notes    []string // what an operator may want to know, though it is ready
	Progress *float64 // from 0 to 1, for a run that has an end and leaves the terminal free
}

// Finding is one result of a check.
type Finding struct {
	Status  Status `json:"status"`
	Adapter string `json:"adapter,omitempty"`
	Feed    string `json:"feed,omitempty"`
	Check   string `json:"check"`
	Detail  string `json:"detail"`
	Fix     string `json:"fix,omitempty"`
	Brief   Brief  `json:"-"`
}

// Sentence is the detail with its fix, for a log.
func (f Finding) Sentence() string {
	if f.Fix == "" {
		return f.Detail
	}
	return f.Detail + "; " + f.Fix
}

// Status is the verdict of a Finding. Only Fail means that collection would be wrong.
type Status string

// The verdicts.
const (
	Pass    Status = "ok"
	Warn    Status = "warn"
	Unknown Status = "unknown"
	Fail    Status = "fail"
)

// Brief is how a Finding appears in the short form of check.
type Brief struct {
	// Cause and Fix, if set, are one wording for all the findings that have the same
	// Cause. Subject is what remains to be said of this one.
	Cause, Fix, Subject string
	// IsHeadline marks a finding that is quoted although it has passed: that of a feed, in the feed's line.
	IsHeadline bool
}
