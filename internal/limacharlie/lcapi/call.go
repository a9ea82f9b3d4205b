package lcapi

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/uspadapters/usp-adapters/internal/adapter"
	"github.com/uspadapters/usp-adapters/internal/network"
	"github.com/uspadapters/usp-adapters/internal/when"
)

// rateLimitPause follows a 429, which has no Retry-After.
const rateLimitPause = 10 * time.Second

// ErrForeignAnswer means that a 200 held something other than what the route gives.
var ErrForeignAnswer = errors.New("the answer is not LimaCharlie's; is a proxy in the way?")

// ErrBadRequest means that LimaCharlie has refused what one call holds, and may take others.
var ErrBadRequest = errors.New("the call was refused")

// request is a GET, or a POST if it has a form.
type request struct {
	address string
	form    url.Values
	token   string
	secret  string // masked in errors, as the token is
}

// call repeats a request until it succeeds, fails for good or has used its attempts.
func (s *Session) call(ctx context.Context, r request, answer any) error {
	for attempt := 1; ; attempt++ {
		if err := s.proxyLogins.Err(); err != nil {
			return adapter.Mark(adapter.ErrCredentials, err)
		}
		status, body, err := s.exchange(ctx, r)
		s.proxyLogins.Record(err)
		pause := time.Duration(attempt) * time.Second
		if err == nil {
			if status == http.StatusOK {
				return s.decode(body, answer)
			}
			err = r.failure(status, body)
			if status == http.StatusTooManyRequests {
				pause = rateLimitPause
			} else if status < http.StatusInternalServerError || errors.Is(err, adapter.ErrConfig) {
				return err
			}
		}
		if attempt >= s.Limits.Attempts || when.Sleep(ctx, pause) != nil {
			return err
		}
	}
}

// exchange makes one attempt, when the pace allows it.
func (s *Session) exchange(ctx context.Context, r request) (status int, body []byte, err error) {
	s.nextAttempt = when.Later(s.nextAttempt, time.Now().Add(-time.Duration(s.Limits.Burst)*s.Limits.Interval))
	if early := time.Until(s.nextAttempt); early > 0 {
		if err := when.Sleep(ctx, early); err != nil {
			return 0, nil, err
		}
	}
	s.nextAttempt = s.nextAttempt.Add(s.Limits.Interval)

	ctx, cancel := context.WithTimeout(ctx, s.Limits.Timeout)
	defer cancel()
	outgoing, err := http.NewRequestWithContext(ctx, http.MethodGet, r.address, strings.NewReader(r.form.Encode()))
	if err != nil {
		return 0, nil, network.Cause(err)
	}
	if r.form != nil {
		outgoing.Method = http.MethodPost
		outgoing.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	}
	if r.token != "" {
		outgoing.Header.Set("Authorization", "Bearer "+r.token)
	}
	outgoing.Close = true
	response, err := network.Client(network.Transport(s.Proxy)).Do(outgoing)
	if err != nil {
		return 0, nil, fmt.Errorf("no answer from %s: %w", outgoing.URL.Host, network.Cause(err))
	}
	defer response.Body.Close()
	body, err = io.ReadAll(io.LimitReader(response.Body, int64(s.Limits.AnswerBytes)+1))
	return response.StatusCode, body, err
}

func (s *Session) decode(body []byte, answer any) error {
	if len(body) > s.Limits.AnswerBytes {
		return s.Limits.TooLarge
	}
	if len(bytes.TrimSpace(body)) == 0 {
		return nil
	}
	if json.Unmarshal(body, answer, jsontext.AllowInvalidUTF8(true)) != nil {
		return ErrForeignAnswer // The parser's error could quote a secret.
	}
	return nil
}

// failure is the error for a status other than 200.
func (r request) failure(status int, body []byte) error {
	text := strings.TrimSpace(string(body))
	for _, secret := range []string{r.secret, r.token} {
		if secret != "" {
			text = strings.ReplaceAll(text, secret, "********")
		}
	}
	err := fmt.Errorf("HTTP %d: %.200q", status, text)
	switch {
	case strings.Contains(text, "RECORD_NOT_FOUND"): // Its status is not documented.
		return adapter.Mark(adapter.ErrConfig, errors.New("the organization has no such record (RECORD_NOT_FOUND)"))
	case status == http.StatusUnauthorized || status == http.StatusForbidden:
		return adapter.Mark(adapter.ErrCredentials, err)
	case status == http.StatusBadRequest:
		return adapter.Mark(ErrBadRequest, err)
	}
	return err
}
