package transform

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"github.com/uspadapters/usp-adapters/internal/when"
	"github.com/uspadapters/usp-adapters/servicenow/internal/activity"
	"github.com/uspadapters/usp-adapters/servicenow/internal/api/lookup"
	"github.com/uspadapters/usp-adapters/servicenow/internal/api/query"
	"github.com/uspadapters/usp-adapters/servicenow/internal/api/reader"
	"github.com/uspadapters/usp-adapters/servicenow/internal/catalog"
)

const (
	eventTable = "sysevent"

	hour = 60 * 60
	day  = 24 * hour

	loginsKept   = 8      // of one user
	loginOverlap = 5 * 60 // a login may appear this late
	// loginRequests is the most for one batch of users: a day at a time, and a few pages more.
	loginRequests = 10
)

// userLogins is what is known of one user's logins. They are read from the
// instance, so that one from before a restart counts too.
type userLogins struct {
	logins  []login // oldest first
	askedTo int64   // the second up to which the instance has been asked
}

type login struct {
	at      int64
	address string
}

func (u *userLogins) add(l login) {
	byTime := func(known login, at int64) int { return cmp.Compare(known.at, at) }
	i, found := slices.BinarySearchFunc(u.logins, l.at, byTime)
	if !found {
		u.logins = slices.Insert(u.logins, i, l)
		u.logins = u.logins[max(0, len(u.logins)-loginsKept):]
	}
}

// addressAt returns that of the latest login up to a second. A login long after
// it says nothing of where the user was.
func (u *userLogins) addressAt(at int64) string {
	for _, l := range slices.Backward(u.logins) {
		if l.at <= at {
			return l.address
		}
	}
	if len(u.logins) > 0 && u.logins[0].at <= at+hour {
		return u.logins[0].address
	}
	return ""
}

// loginsOf needs the lock. The instance takes no account of case in a user's name.
func (d *Directory) loginsOf(name string) *userLogins {
	name = strings.ToLower(name)
	u, ok := d.logins.get([]byte(name))
	if !ok {
		u = &userLogins{}
		d.logins.put(strings.Clone(name), u)
	}
	return u
}

// fillAddresses gives each subject without an address that of its actor's latest login.
// Unless it is to make do, it leaves out the actors who may have logged in since the
// instance was asked, and returns them.
func (d *Directory) fillAddresses(subjects []subject, makeDo bool) (stale []string) {
	d.mu.Lock()
	defer d.mu.Unlock()
	loginsByActor := map[string]*userLogins{} // Most batches have few actors.
	isListed := map[*userLogins]bool{}
	for i := range subjects {
		s := &subjects[i]
		actor := s.actor.Name
		if s.isLogin && s.address != "" && canLogIn(actor) {
			d.loginsOf(actor).add(login{at: s.at, address: strings.Clone(s.address)})
		}
		if s.hasOwnAddress || s.address != "" || !canLogIn(actor) {
			continue
		}

		known := loginsByActor[actor]
		if known == nil {
			known = d.loginsOf(actor)
			loginsByActor[actor] = known
		}
		switch {
		case makeDo || known.askedTo > s.at:
			s.address = known.addressAt(s.at)
		case !isListed[known] && query.IsSafe(actor):
			isListed[known] = true
			stale = append(stale, strings.Clone(actor))
		}
	}
	return stale
}

func canLogIn(name string) bool {
	const longestName = 100
	return name != "" && len(name) <= longestName && name != catalog.System && name != catalog.Guest
}

// lookUpLogins reads the latest logins of some users. An address is only a hint, so a failure leaves it out.
func (d *Directory) lookUpLogins(ctx context.Context, names []string) {
	question := lookup.Question{Table: eventTable, About: "logins"}
	_ = d.source.Ask(ctx, question, func(ctx context.Context, tables *reader.Tables) error {
		r := tables.Reader(eventTable, LookupColumns[eventTable])
		return r.InBatchesOf("parm1", names, func(batch []string, _ string) error {
			return d.readLatestLogins(ctx, r, batch)
		})
	})
}

// readLatestLogins goes back a day at a time, as the table is rotated, until each
// user has a login or nothing is left that was not asked for before.
func (d *Directory) readLatestLogins(ctx context.Context, r *reader.Reader, names []string) error {
	const limit = 1000
	now := d.source.Now().Unix()
	oldest := now - when.Seconds(catalog.Retention(eventTable))
	wanted, to := names, now+60
	for range loginRequests {
		var from int64
		wanted, from = d.stillWanted(wanted, when.Range{From: oldest, To: to})
		if len(wanted) == 0 {
			break
		}
		times := when.Range{From: max(from, to-day), To: to}
		latestFirst := query.Join(
			query.Between(catalog.CreatedOn, times),
			"name=login",
			query.In("parm1", wanted),
			"ORDERBYDESC"+catalog.CreatedOn,
		)
		question := reader.Question{Query: latestFirst, Columns: LookupColumns[eventTable], Limit: limit, NoCount: true}
		found, err := r.Sample(ctx, question)
		if err != nil {
			return err
		}
		earliest := d.noteLogins(found.Rows)
		to = times.From
		if len(found.Rows) == limit && times.Contains(earliest) { // One busy account has filled the page.
			to = earliest
		}
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	for _, name := range names {
		d.loginsOf(name).askedTo = now
	}
	return nil
}

// stillWanted returns the users whose latest login may lie in a range that has not been read,
// and how far back to look for it.
func (d *Directory) stillWanted(names []string, unread when.Range) (wanted []string, from int64) {
	d.mu.Lock()
	defer d.mu.Unlock()
	from = unread.To
	for _, name := range names {
		u := d.loginsOf(name)
		since := max(unread.From, u.askedTo-loginOverlap)
		hasLaterLogin := len(u.logins) > 0 && u.logins[len(u.logins)-1].at >= unread.To
		if since < unread.To && !hasLaterLogin {
			wanted = append(wanted, name)
			from = min(from, since)
		}
	}
	return wanted, from
}

// noteLogins returns the time of the last row.
func (d *Directory) noteLogins(rows []map[string]string) (last int64) {
	d.mu.Lock()
	defer d.mu.Unlock()
	for _, row := range rows {
		at, err := time.Parse(time.DateTime, row[catalog.CreatedOn])
		if err != nil || row["name"] != "login" { // The instance may have dropped the condition.
			continue
		}
		l := login{at: at.Unix()}
		if activity.IsAddress(row["parm2"]) {
			l.address = row["parm2"]
		}
		d.loginsOf(row["parm1"]).add(l)
		last = l.at
	}
	return last
}
