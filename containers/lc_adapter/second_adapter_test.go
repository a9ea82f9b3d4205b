package main

import (
	"context"
	"log/slog"
	"testing"
	"time"

	"github.com/tinylib/msgp/msgp"

	"github.com/uspadapters/usp-adapters/internal/adapter"
	"github.com/uspadapters/usp-adapters/internal/problem"
	"github.com/uspadapters/usp-adapters/usp"
)

// greeterConfig and greeter are all that a new type of adapter has to write.
// This one ships a single event, and stops once that has its ack.
type greeterConfig struct {
	Greeting      string      `json:"greeting" help:"what to say (required)"`
	ClientOptions usp.Options `json:"client_options"`
}

func (c *greeterConfig) Settings() any        { return c }
func (c *greeterConfig) Logger() *slog.Logger { return slog.New(slog.DiscardHandler) }

// Claims is optional. It keeps two adapters off one position.
func (c *greeterConfig) Claims(context.Context) []string {
	return []string{"the greeting " + c.Greeting}
}

func (c *greeterConfig) Validate() error {
	var problems problem.List
	if c.Greeting == "" {
		problems.Addf("greeting", "is required")
	}
	problems.Merge("client_options", c.ClientOptions.Validate())
	return problems.Err()
}

func (c *greeterConfig) Open(context.Context, adapter.Instance) (adapter.Instance, error) {
	g := &greeter{config: c, done: make(chan struct{})}
	g.running, g.stop = context.WithCancelCause(context.Background())
	return g, nil
}

type greeter struct {
	config  *greeterConfig
	running context.Context
	stop    context.CancelCauseFunc
	started bool
	done    chan struct{}
	err     error // set before done is closed
}

func (g *greeter) Start() {
	g.started = true
	go func() {
		defer close(g.done)
		g.err = g.greet()
	}()
}

func (g *greeter) greet() error {
	refused := func(err error) { g.stop(adapter.Mark(adapter.ErrCredentials, err)) }
	client, err := usp.Open(g.config.ClientOptions, usp.Hooks{Refused: refused})
	if err != nil {
		return err
	}
	defer client.Close()
	acked := make(chan struct{})
	event := usp.Event{
		Type:    "greeting",
		Time:    time.Now(),
		Payload: msgp.AppendMapStrStr(nil, map[string]string{"text": g.config.Greeting}),
	}
	_ = client.Ship(g.running, []usp.Event{event}, func(int) { close(acked) }) // Whatever fails it also ends g.running.
	select {
	case <-acked:
		return nil
	case <-g.running.Done():
		return context.Cause(g.running)
	}
}

func (g *greeter) Wait() error {
	<-g.done
	return g.err
}

func (g *greeter) Shutdown(ctx context.Context) error {
	if !g.started {
		return nil
	}
	defer context.AfterFunc(ctx, func() { g.stop(ctx.Err()) })()
	return g.Wait()
}

func TestSecondTypeOfAdapterNeedsOnlyARowInTheTable(t *testing.T) {
	inBubble(t, func(t *testing.T, b *bubble) {
		b.program.Types["greeter"] = func() adapter.Config { return &greeterConfig{} }
		greet := func(more ...string) []string { return append(append([]string{"greeter"}, b.cloudWords()...), more...) }
		for _, c := range []struct {
			args []string
			code int
			says string
		}{
			{[]string{"greeter", "--help"}, 0, "Keys:\n  greeting text\n      what to say"},
			{greet("greting=hello"), exitConfig, "greeting: is required"},
			{append([]string{"config"}, greet("greeting=hello")...), 0, "greeter:\n  greeting: hello\n"},
			{append([]string{"check"}, greet("greeting=hello")...), 0, "no service was tried"},
			{greet("greeting=hello", "client_options.identity.installation_key=wrong"), exitCredentials, ""},
			{greet("greeting=hello"), 0, ""},
		} {
			expectEqual(t, "the exit code", b.program.main(t.Context(), c.args), c.code)
			expectIn(t, &b.output, c.says)
		}
		expectEqual(t, "events", b.cloud.Count(), 1)
		expectEqual(t, "the record", b.cloud.Events()[0].Record, map[string]any{"text": "hello"})
	})
}

func TestOneFileRunsAdaptersOfSeveralTypes(t *testing.T) {
	inBubble(t, func(t *testing.T, b *bubble) {
		b.program.Types["greeter"] = func() adapter.Config { return &greeterConfig{} }
		b.insert(3, 10*time.Minute, time.Minute)
		file := b.file(b.document(map[string]any{"latest": "-6m"}) + `{"greeter": {"greeting": "hello"}}`)
		words := append([]string{file}, b.cloudWords()...)
		expectEqual(t, "the exit code", b.program.main(t.Context(), words), 0)
		expectEqual(t, "events", b.cloud.Count(), 4)

		expectEqual(t, "the exit code of setup", b.program.main(t.Context(), []string{"setup", file}), exitConfig)
		expectIn(t, &b.output, "an adapter of type greeter has no command setup")
	})
}

func TestTwoAdaptersOnOnePositionFailTheCheckAndTheStart(t *testing.T) {
	inBubble(t, func(t *testing.T, b *bubble) {
		b.program.Types["greeter"] = func() adapter.Config { return &greeterConfig{} }
		greet := func(second string) []string {
			file := b.file("greeter: {greeting: hello}\n---\ngreeter: {greeting: " + second + "}")
			return append([]string{"greeter", file}, b.cloudWords()...)
		}
		check := func(words []string) int { return b.program.main(t.Context(), append([]string{"check"}, words...)) }
		expectEqual(t, "check, on two positions", check(greet("bye")), 0)
		expectEqual(t, "check, on one", check(greet("hello")), exitFailure)
		expectIn(t, &b.output, "fail     state: document[2]: has the greeting hello, as does document[1]")
		expectEqual(t, "the start", b.program.main(t.Context(), greet("hello")), exitConfig)
		expectEqual(t, "events", b.cloud.Count(), 0)
	})
}
