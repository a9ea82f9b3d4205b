package hunt

import (
	"bytes"
	"context"
	"errors"
	"io"
	"math/rand/v2"
	"testing"
	"testing/iotest"

	"github.com/uspadapters/usp-adapters/internal/expect"
)

func TestReadingAheadGivesAllThatCameBeforeAFailure(t *testing.T) {
	want := make([]byte, 1<<20)
	_, _ = rand.NewChaCha8([32]byte{}).Read(want)
	errBroken := errors.New("broken")
	r := readAhead(t.Context(), io.MultiReader(bytes.NewReader(want), iotest.ErrReader(errBroken)))
	defer r.Close()
	got, err := io.ReadAll(r)
	expect.Equal(t, "is the same", bytes.Equal(got, want), true)
	expect.Equal(t, "has failed", errors.Is(err, errBroken), true)
}

func TestAnInterruptEndsTheWaitForASilentPipe(t *testing.T) {
	silent, writer := io.Pipe()
	defer writer.Close()
	ctx, interrupt := context.WithCancel(t.Context())
	r := readAhead(ctx, silent)
	defer r.Close()
	interrupt()
	_, err := r.Read(make([]byte, 1))
	expect.Equal(t, "was interrupted", errors.Is(err, errInterrupted), true)
}
