package enrich

import (
	"context"
	"slices"
	"strings"

	"github.com/uspadapters/usp-adapters/internal/when"
	"github.com/uspadapters/usp-adapters/servicenow/internal/transform"
)

const eventTable = "sysevent"

func (e *Enricher) noteLogins(ctx context.Context, rows []*row) {
	ownName := ""
	if slices.ContainsFunc(rows, func(r *row) bool { return r.text("name") == "login" }) {
		ownName = e.ownName(ctx).Value
	}
	e.noteTypedNames(ctx, rows)
	for _, r := range rows {
		switch r.text("name") {
		case "login":
			e.noteLogin(r, ownName)
		case "login.failed":
			e.noteFailedLogin(r)
		}
	}
}

func (e *Enricher) noteLogin(r *row, ownName string) {
	user, address := r.text("parm1"), r.text("parm2")
	e.mu.Lock()
	defer e.mu.Unlock()
	isFirstFromThere := e.habits.peek(user, "network", networkOf(address)).Days == 0
	isNew := e.habits.seeOneOf(r.Time, user, "network", networkOf(address))
	if was, _ := e.habits.see(r.Time, 1, user, "logs in from", address); was.isFirstOfDay(r.Time) {
		e.habits.see(r.Time.Truncate(when.Day), 1, "people at", address)
	}
	if !isNew || !isFirstFromThere || networkOf(address) == "" {
		return
	}
	r.set(usualKey, usualNote{IsNewNetwork: true})
	if isSameName(user, ownName) {
		r.set(collectorKey, "logged in from a new network")
	}
}

// noteFailedLogin counts, for each day, the names that an address tries and the addresses that try a name.
// An office is an address from which many people do log in.
func (e *Enricher) noteFailedLogin(r *row) {
	const manyNames, manyAddresses, timesThePeople = 15, 8, 3
	user, address, today := r.text("parm1"), r.text("parm2"), r.Time.Truncate(when.Day)
	var note usualNote
	mayShip := r.shown("parm1") != "" && (transform.IsShapedLikeName(user) || r.has(transform.AccountKey))
	if lower := strings.ToLower(user); lower != user && mayShip {
		note.Name = lower
		r.set(usualKey, note)
	}
	e.mu.Lock()
	defer e.mu.Unlock()
	if !transform.IsShapedLikeName(user) { // Habits are stored under a quick hash, from which a password could be guessed.
		user = transform.DigestOfName(e.digestKey, user)
	}
	if was, _ := e.habits.see(r.Time, 1, user, "fails from", address); address == "" || !was.isFirstOfDay(r.Time) {
		return
	}
	_, names := e.habits.see(today, 1, "names tried from", address)
	if people := e.habits.peek("people at", address); names.Amount >= max(manyNames, timesThePeople*max(people.Peak, people.PeakToday)) {
		note.Many = names.Amount
	}
	if _, addresses := e.habits.see(today, 1, user, "is tried"); addresses.Amount >= manyAddresses {
		note.Addresses = addresses.Amount
	}
	r.set(usualKey, note)
}
