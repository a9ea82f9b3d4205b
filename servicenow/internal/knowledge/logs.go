package knowledge

import (
	"cmp"
	"context"
	"maps"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/uspadapters/usp-adapters/internal/when"
	"github.com/uspadapters/usp-adapters/servicenow/internal/access"
	"github.com/uspadapters/usp-adapters/servicenow/internal/catalog"
	"github.com/uspadapters/usp-adapters/servicenow/internal/cause"
	"github.com/uspadapters/usp-adapters/servicenow/internal/payload"
	"github.com/uspadapters/usp-adapters/servicenow/internal/reader"
	"github.com/uspadapters/usp-adapters/servicenow/internal/record"
	"github.com/uspadapters/usp-adapters/servicenow/internal/sysid"
)

const deletionTable = "sys_audit_delete"

func (k *Knowledge) noteEvents(ctx context.Context, rows []*row) {
	for _, r := range rows {
		switch r.text("name") {
		case "impersonation.start":
			k.noteImpersonation(ctx, r)
		case "login":
			k.noteLogin(ctx, r)
		case "login.failed":
			k.noteFailedLogin(r)
		}
	}
}

func (k *Knowledge) noteLogin(ctx context.Context, r *row) {
	user, address := r.text("parm1"), r.text("parm2")
	isOwn := k.isOwn(ctx, user)
	k.mu.Lock()
	defer k.mu.Unlock()
	isFirstFromThere := k.habits.peek(user, "network", networkOf(address)).Days == 0
	isNew := k.habits.seeOneOf(r.Time, user, "network", networkOf(address))
	if was, _ := k.habits.see(r.Time, 1, user, "logs in from", address); was.isFirstOfDay(r.Time) {
		k.habits.see(r.Time.Truncate(when.Day), 1, "people at", address)
	}
	if !isNew || !isFirstFromThere || networkOf(address) == "" {
		return
	}
	r.set(usualKey, usualNote{IsNewNetwork: true})
	if isOwn {
		r.set(collectorKey, "logged in from a new network")
	}
}

// noteFailedLogin counts, for each day, the names that an address tries and the addresses that try a name.
// An office is an address from which many people do log in.
func (k *Knowledge) noteFailedLogin(r *row) {
	const manyNames, manyAddresses, timesThePeople = 15, 8, 3
	user, address, today := r.text("parm1"), r.text("parm2"), r.Time.Truncate(when.Day)
	var note usualNote
	if lower := strings.ToLower(user); lower != user && r.shown("parm1") != "" {
		note.Name = lower
		r.set(usualKey, note)
	}
	k.mu.Lock()
	defer k.mu.Unlock()
	if was, _ := k.habits.see(r.Time, 1, user, "fails from", address); address == "" || !was.isFirstOfDay(r.Time) {
		return
	}
	_, names := k.habits.see(today, 1, "names tried from", address)
	if people := k.habits.peek("people at", address); names.Amount >= max(manyNames, timesThePeople*max(people.Peak, people.PeakToday)) {
		note.Many = names.Amount
	}
	if _, addresses := k.habits.see(today, 1, user, "is tried"); addresses.Amount >= manyAddresses {
		note.Addresses = addresses.Amount
	}
	r.set(usualKey, note)
}

// probeNote is the _probe of an event.
type probeNote struct {
	ReadsCredentials bool `json:"reads_credentials"`
}

func (k *Knowledge) noteProbes(ctx context.Context, rows []*row) {
	const credentialReader = "CredentialsProviderFactory"
	var scripts []string
	for _, r := range rows {
		user := r.text(catalog.CreatedBy)
		k.mu.Lock()
		was, _ := k.habits.see(r.Time, 1, user, "runs", r.text("agent"), r.text("topic"), r.text("name"))
		k.mu.Unlock()
		isNamed := r.text("name") != "" // Otherwise the command is in the payload, which is not read.
		if isNamed && (was.Days >= 3 || was.Days > 0 && (user == "system" || k.Access.Account(ctx, user).IsMachine)) {
			r.set(usualKey, usualNote{IsRoutine: true})
		}
		if r.has("payload") { // It is of an export.
			r.set(probeKey, probeNote{strings.Contains(r.text("payload"), credentialReader)})
		} else if r.text("topic") == "JavascriptProbe" {
			scripts = append(scripts, r.text(catalog.ID))
		}
	}
	reads := map[string]bool{}
	search := reader.Lookup{Table: "ecc_queue", Columns: []string{catalog.ID}, By: catalog.ID, Values: scripts, Condition: "payloadLIKE" + credentialReader}
	if k.tables.LookUp(ctx, search, func(found map[string]string) { reads[found[catalog.ID]] = true }) {
		for _, r := range rows {
			if r.text("topic") == "JavascriptProbe" {
				r.set(probeKey, probeNote{reads[r.text(catalog.ID)]})
			}
		}
	}
}

var principalItems = regexp.MustCompile(`^cmdb(_ci)?$|(server|computer|service|database|netgear)$`)

func (k *Knowledge) noteDeletions(ctx context.Context, rows []*row) {
	var grants, configuration []*row
	var removals []cause.Change
	for _, r := range rows {
		user, table := r.text(catalog.CreatedBy), r.text("tablename")
		if _, confers := conferring[table]; confers {
			grants = append(grants, r)
		}
		if k.watchOn(table) != nil {
			configuration = append(configuration, r)
			removals = append(removals, cause.Change{Table: table, ID: r.text("documentkey"), Since: r.Time.Add(-time.Hour).Unix(), IsRemoval: true})
		}
		family, _, _ := strings.Cut(table, "_")
		k.mu.Lock()
		was, _ := k.habits.see(r.Time, 1, user, "deletes", table)
		k.mu.Unlock()
		isKnown := was.Days >= 3 && was.Amount < 10*max(was.Peak, 100)
		isOfParts := (family == "cmdb" || family == "discovery") && !principalItems.MatchString(table) // which Discovery tidies
		if isUpkeep := isOfParts || was.Days >= 2; isKnown || user == "system" && family != "sys" || isUpkeep && k.Access.Account(ctx, user).IsMachine {
			r.set(usualKey, usualNote{IsRoutine: true})
		}
	}
	for i, why := range k.Causes.Explain(ctx, removals) {
		if why.Release != "" {
			configuration[i].setInChange("cause", why)
		}
	}
	k.noteBriefGrants(ctx, grants)
}

// noteBriefGrants reads, in the payloads of deleted grants, those that may have come and gone between two polls.
func (k *Knowledge) noteBriefGrants(ctx context.Context, rows []*row) {
	const brief = 20 * time.Minute
	byID := map[string]*row{}
	for _, r := range rows {
		byID[r.text(catalog.ID)] = r
	}
	isBrief := func(r *row, made time.Time) bool { return r.Time.Sub(made).Abs() < brief }
	deleted := map[*row]payload.Row{}
	lookup := reader.Lookup{Table: deletionTable, Columns: []string{catalog.ID, "payload"}, By: catalog.ID, Values: slices.Sorted(maps.Keys(byID))}
	k.tables.LookUp(ctx, lookup, func(found map[string]string) {
		r := byID[found[catalog.ID]]
		if grant, parses := payload.Parse(found["payload"]); r != nil && parses {
			deleted[r] = grant
		}
	})
	for _, r := range rows {
		grant, isRead := deleted[r]
		if !isBrief(r, record.Time(grant.Columns[catalog.CreatedOn])) && !isBrief(r, sysid.Time(r.text("documentkey"))) {
			delete(deleted, r)
		} else if !isRead && k.tables.Source != nil && r.text("tablename") != "sys_user_group" {
			r.set(accessKey, accessNote{Gives: "unknown", Role: "a role that could not be read", Holder: r.text("documentkey")})
		}
	}
	for r, grant := range deleted {
		link := conferring[r.text("tablename")]
		graph, _ := k.Access.Graph(ctx)
		path := graph.From(access.Node{Kind: link.kind, ID: grant.Columns[link.held]})
		if path.Reach <= catalog.Common || path.Reach < catalog.Admin && grant.Columns["inherited"] == "true" {
			continue
		}
		note := noteOf(path)
		note.Holder, note.Gives = grant.Columns[link.holder], "path"
		if path.Reach == catalog.Admin {
			note.Gives = "admin"
		}
		if note.HolderName = graph.Name(access.Node{Kind: access.Kind(link.holder), ID: note.Holder}); link.holder == "user" {
			note.HolderName = cmp.Or(k.Access.Account(ctx, note.Holder).Name, note.Holder)
		}
		r.set(accessKey, note)
	}
}
