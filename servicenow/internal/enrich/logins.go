package enrich

import (
	"context"
	"strings"

	"github.com/uspadapters/usp-adapters/servicenow/internal/activity"
	"github.com/uspadapters/usp-adapters/servicenow/internal/catalog"
	"github.com/uspadapters/usp-adapters/servicenow/internal/transform"
)

// login is a row of sysevent that tells of one, whether or not it worked.
type login struct {
	*row
	// user is only what was typed, if the login has failed.
	user    string
	address string
	failed  bool
}

// noteLogins says which logins come from a new network, and what the failed ones add up to.
func (e *Enricher) noteLogins(ctx context.Context, table *catalog.Table, rows []*row) {
	reader := activity.ReaderOf(table.Name)
	var logins, failures []login
	for _, r := range rows {
		a := reader.Who(r.packed())
		if a.Verb != activity.LogIn && a.Verb != activity.FailLogin {
			continue
		}
		l := login{row: r, user: a.Actor.Name, address: a.Address, failed: a.Verb == activity.FailLogin}
		logins = append(logins, l)
		if l.failed {
			failures = append(failures, l)
		}
	}

	ownName := ""
	if hasAnyWorked := len(logins) > len(failures); hasAnyWorked {
		ownName = e.ownName(ctx).Value
	}
	e.noteTypedNames(ctx, failures)
	for _, l := range logins {
		if l.failed {
			e.noteFailedLogin(l)
		} else {
			e.noteLogin(l, ownName)
		}
	}
}

func (e *Enricher) noteLogin(l login, ownName string) {
	if isNewNetwork := e.baseline.Login(l.Time, l.user, l.address); !isNewNetwork {
		return
	}
	l.set(activity.UsualKey, usualNote{IsNewNetwork: true})
	if isSameName(l.user, ownName) {
		l.set(activity.CollectorKey, "logged in from a new network")
	}
}

func (e *Enricher) noteFailedLogin(l login) {
	isShapedLikeName := transform.IsShapedLikeName(l.user)
	name := l.user
	if !isShapedLikeName { // The baseline keeps a quick hash of it, from which a password could be guessed.
		name = transform.DigestOfName(e.digestKey, name)
	}
	guessing := e.baseline.FailedLogin(l.Time, name, l.address)
	note := usualNote{Many: guessing.Names, Addresses: guessing.Addresses}

	mayShip := l.shown("parm1") != "" && (isShapedLikeName || l.has(activity.AccountKey))
	if lower := strings.ToLower(l.user); mayShip && lower != l.user {
		note.Name = lower
	}
	l.set(activity.UsualKey, note)
}
