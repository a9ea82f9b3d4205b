package enrich

import (
	"context"
	"strings"

	"github.com/uspadapters/usp-adapters/servicenow/internal/api/lookup"
	"github.com/uspadapters/usp-adapters/servicenow/internal/api/reader"
	"github.com/uspadapters/usp-adapters/servicenow/internal/catalog"
)

const (
	probeTable = "ecc_queue"
	// credentialReader is the class through which a probe's script decrypts a MID Server's credentials.
	credentialReader = "CredentialsProviderFactory"
)

// probeNote is the _probe of an event.
type probeNote struct {
	ReadsCredentials *bool `json:"reads_credentials,omitzero"`
	// IsPending means that the script could not be searched yet.
	IsPending bool `json:"pending,omitzero"`
}

func (e *Enricher) noteUsualProbes(ctx context.Context, rows []*row) {
	habitOf := func(r *row) []string {
		return []string{r.text(catalog.CreatedBy), "runs", r.text("agent"), r.text("topic"), r.text("name")}
	}
	e.readAccounts(ctx, rows, func(r *row) bool { return e.hasDoneBefore(habitOf(r)...) })
	for _, r := range rows {
		user := r.text(catalog.CreatedBy)
		was := e.seeOnce(r.Time, habitOf(r)...)
		if r.text("name") == "" || was.Days == 0 { // Without a name the command is in the payload, which is not read.
			continue
		}
		if was.Days >= daysToBeRoutine || user == "system" || e.isMachine(ctx, r.Time, user) {
			r.set(usualKey, usualNote{IsRoutine: true})
		}
	}
}

// noteProbeScripts has the instance search the scripts of probes, so that they need not leave it.
func (e *Enricher) noteProbeScripts(ctx context.Context, rows []*row) {
	var scripts []*row
	for _, r := range rows {
		if r.has("payload") { // It is of an export.
			r.set(probeKey, probeNote{ReadsCredentials: new(strings.Contains(r.text("payload"), credentialReader))})
		} else if r.text("topic") == "JavascriptProbe" {
			scripts = append(scripts, r)
		}
	}

	search := reader.Matching{
		Table:     probeTable,
		Columns:   []string{catalog.ID},
		By:        catalog.ID,
		Values:    textsOf(scripts, catalog.ID),
		Condition: "payloadLIKE" + credentialReader,
	}
	reads := map[string]bool{}
	err := e.source.Each(ctx, "the scripts of probes", search, func(found lookup.Row) { reads[found[catalog.ID]] = true })
	for _, r := range scripts {
		switch {
		case err == nil:
			r.set(probeKey, probeNote{ReadsCredentials: new(reads[r.text(catalog.ID)])})
		case lookup.IsOutage(err) && r.mayWait:
			r.set(probeKey, probeNote{IsPending: true})
			r.isOwed = true
		}
	}
}
