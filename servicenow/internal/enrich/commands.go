package enrich

import (
	"context"
	"strings"

	"github.com/uspadapters/usp-adapters/servicenow/internal/activity"
	"github.com/uspadapters/usp-adapters/servicenow/internal/api/lookup"
	"github.com/uspadapters/usp-adapters/servicenow/internal/api/reader"
	"github.com/uspadapters/usp-adapters/servicenow/internal/catalog"
	"github.com/uspadapters/usp-adapters/servicenow/internal/enrich/baseline"
)

// credentialReader is the class through which a probe's script decrypts a MID Server's credentials.
const credentialReader = "CredentialsProviderFactory"

// noteUsualCommands says which commands for MID Servers are routine for their accounts.
func (e *Enricher) noteUsualCommands(ctx context.Context, _ *catalog.Table, rows []*row) {
	commands := make([]baseline.Command, len(rows))
	var senders []string
	for i, r := range rows {
		commands[i] = baseline.Command{
			User:   r.author(),
			Server: r.text("agent"),
			Topic:  r.text("topic"),
			Line:   r.text("name"),
		}
		if e.baseline.MayAskOfSender(commands[i]) {
			senders = append(senders, commands[i].User)
		}
	}
	e.prefetchAccounts(ctx, senders)

	for i, r := range rows {
		isMachine := func() bool { return e.isMachine(ctx, r.Time, commands[i].User) }
		if e.baseline.Command(r.Time, commands[i], isMachine) {
			r.set(activity.UsualKey, usualNote{IsRoutine: true})
		}
	}
}

// noteProbeScripts says which scripts read stored credentials.
// The instance searches them, so that they need not leave it.
func (e *Enricher) noteProbeScripts(ctx context.Context, table *catalog.Table, rows []*row) {
	var probes []*row
	for _, r := range rows {
		if isOfExport := r.has("payload"); isOfExport {
			readsCredentials := strings.Contains(r.text("payload"), credentialReader)
			r.set(activity.ProbeKey, probeNote{ReadsCredentials: &readsCredentials})
		} else if r.text("topic") == "JavascriptProbe" {
			probes = append(probes, r)
		}
	}

	search := reader.Matching{
		Table:     table.Name,
		Columns:   []string{catalog.ID},
		By:        catalog.ID,
		Values:    textsOf(probes, catalog.ID),
		Condition: "payloadLIKE" + credentialReader,
	}
	readsCredentials := map[string]bool{}
	err := e.source.Each(ctx, "the scripts of probes", search, func(found lookup.Row) {
		readsCredentials[found[catalog.ID]] = true
	})

	for _, r := range probes {
		switch {
		case err == nil:
			r.set(activity.ProbeKey, probeNote{ReadsCredentials: new(readsCredentials[r.id()])})
		case lookup.IsOutage(err) && r.mayWait:
			r.set(activity.ProbeKey, probeNote{IsPending: true})
			r.isOwed = true
		}
	}
}
