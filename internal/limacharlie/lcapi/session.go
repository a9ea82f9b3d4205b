// Package lcapi makes calls to LimaCharlie's REST API. It takes a route, and
// gives the decoded answer. In between it signs in with the key in LC_API_KEY,
// renews the token, keeps to a pace and repeats what may pass. An error that
// trying again cannot cure is an adapter.ErrConfig or adapter.ErrCredentials.
package lcapi

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/url"
	"os"
	"time"

	"github.com/uspadapters/usp-adapters/internal/adapter"
	"github.com/uspadapters/usp-adapters/internal/network"
)

// Limits bound the calls of a Session.
type Limits struct {
	Attempts    int           // at one call
	Timeout     time.Duration // of one attempt
	Interval    time.Duration // from one attempt's start to the next, in the long run
	Burst       int           // how many attempts may be ahead of that pace
	AnswerBytes int
	TooLarge    error // what a longer answer gives
}

// Session is a series of calls for one organization. It is not safe for concurrent use.
type Session struct {
	OID    string
	Proxy  *url.URL // nil for what the proxy variables say
	Limits Limits

	token       string
	nextAttempt time.Time
	proxyLogins network.ProxyLogins
}

// Route is one call of the API.
type Route struct {
	Path       string // beneath /v1, with its parts escaped
	Query      url.Values
	Permission string // what the key needs for it
	Secret     string // a value in the call that no error may quote
}

// Get calls a route with the session's token, and decodes its JSON into the
// struct that answer points to. An empty body leaves that as it was.
func (s *Session) Get(ctx context.Context, route Route, answer any) error {
	return s.callSignedIn(ctx, route, nil, answer)
}

// Post is Get for a route that takes a form. The call may be repeated, so it must be safe to make twice.
func (s *Session) Post(ctx context.Context, route Route, form url.Values, answer any) error {
	return s.callSignedIn(ctx, route, form, answer)
}

func (s *Session) callSignedIn(ctx context.Context, route Route, form url.Values, answer any) error {
	var err error
	for range 2 { // A 401 means either an expired token or a missing permission.
		if s.token == "" {
			if err := s.signIn(ctx, route.Permission); err != nil {
				return err
			}
		}
		err = s.call(ctx, request{address: route.address(), form: form, token: s.token, secret: route.Secret}, answer)
		if !errors.Is(err, adapter.ErrCredentials) || errors.Is(err, network.ErrProxyLogin) {
			return err
		}
		s.token = ""
	}
	return fmt.Errorf("%w; the key in LC_API_KEY needs the permission %s", err, route.Permission)
}

// PostPublic is Get for a route that takes a form and needs no token.
func (s *Session) PostPublic(ctx context.Context, route Route, form url.Values, answer any) error {
	return s.call(ctx, request{address: route.address(), form: form, secret: route.Secret}, answer)
}

func (r Route) address() string {
	address := network.LimaCharlieAPI() + r.Path
	if len(r.Query) > 0 {
		address += "?" + r.Query.Encode()
	}
	return address
}

// signIn exchanges the API key for a token.
func (s *Session) signIn(ctx context.Context, permission string) error {
	key := os.Getenv("LC_API_KEY")
	switch {
	case key == "":
		return adapter.Mark(adapter.ErrConfig, fmt.Errorf("set LC_API_KEY to an API key that has the permission %s", permission))
	case s.OID == "":
		return adapter.Mark(adapter.ErrConfig, errors.New("set client_options.identity.oid or LC_OID to the organization that holds it"))
	}
	form := url.Values{"oid": {s.OID}, "secret": {key}}
	if uid := os.Getenv("LC_UID"); uid != "" {
		form.Set("uid", uid)
	}
	var answer struct {
		JWT string `json:"jwt"`
	}
	address := cmp.Or(os.Getenv("LC_JWT_URL"), "https://jwt.limacharlie.io")
	if err := s.call(ctx, request{address: address, form: form, secret: key}, &answer); err != nil {
		return fmt.Errorf("sign in to LimaCharlie with LC_API_KEY (LC_UID goes only with a user's key): %w", err)
	}
	if answer.JWT == "" {
		return ErrForeignAnswer
	}
	s.token = answer.JWT
	return nil
}
