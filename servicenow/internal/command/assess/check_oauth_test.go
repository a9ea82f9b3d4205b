package assess

import (
	"testing"
	"time"

	"github.com/uspadapters/usp-adapters/internal/when"
	sim "github.com/uspadapters/usp-adapters/servicenow/sim/instance"
)

// mobileClient issues access tokens for half an hour, and refresh tokens for ten days.
var mobileClient = sim.Row{
	"name":                   "Mobile",
	"type":                   "client",
	"active":                 "true",
	"access_token_lifespan":  "1800",
	"refresh_token_lifespan": "864000",
}

// annWithTokens returns the rows of an account that has a role, and of its refresh tokens from one client.
func annWithTokens(role string, clientChanges sim.Row, tokens ...sim.Row) func(*bench) {
	return func(b *bench) {
		usual := sim.Row{
			"user": addHolder(b, "ann", role, nil),
			"peer": add(b, clientTable, with(mobileClient, clientChanges)),
			"type": "refresh_token",
		}
		for _, token := range tokens {
			add(b, tokenTable, with(usual, token))
		}
	}
}

func validFor(d time.Duration) sim.Row { return sim.Row{"expires": stampIn(d)} }

var lifespanCases = casesOf("token-outlives-client", []checkCase{{
	name:     "over a day longer",
	given:    annWithTokens("itil", nil, validFor(11*when.Day+time.Hour)),
	want:     "ann through Mobile: fail high",
	evidence: "lasts until 2026-06-12, and its client issues them for 10d",
}, {
	name:  "less than a day longer",
	given: annWithTokens("itil", nil, validFor(11*when.Day-time.Hour)),
}, {
	name:  "an access token has its own lifespan",
	given: annWithTokens("itil", nil, with(validFor(2*when.Day), sim.Row{"type": "access_token"})),
	want:  "ann through Mobile: fail high",
}, {
	name:  "the lifespan is zero",
	given: annWithTokens("itil", sim.Row{"refresh_token_lifespan": "0"}, validFor(99*when.Day)),
}, {
	name:  "the lifespan is too large to be a number",
	given: annWithTokens("itil", sim.Row{"refresh_token_lifespan": "99999999999"}, validFor(99*365*when.Day)),
}, {
	name:  "another service issued it",
	given: annWithTokens("itil", sim.Row{"type": "oauth_provider"}, validFor(99*when.Day)),
}})

func TestATokenThatOutlivesItsClientsLifespanIsASign(t *testing.T) { lifespanCases.run(t) }

// clientActingAsAnn returns the rows of an account that has a role, and of a client that acts as that account.
func clientActingAsAnn(role string, accountChanges, clientChanges sim.Row) func(*bench) {
	return func(b *bench) {
		client := with(mobileClient, sim.Row{"user": addHolder(b, "ann", role, accountChanges)})
		add(b, clientTable, with(client, clientChanges))
	}
}

var adminOAuthCases = casesOf("oauth-leads-to-admin", []checkCase{{
	name:     "a client acts as an administrator",
	given:    clientActingAsAnn("admin", nil, nil),
	want:     "Mobile: fail high",
	evidence: "secret acts as ann. Its path: role admin",
}, {
	name:  "a client acts as an account with a path",
	given: clientActingAsAnn("import_admin", nil, nil),
	want:  "Mobile: fail medium",
}, {
	name:  "a client acts as a plain account",
	given: clientActingAsAnn("itil", nil, nil),
}, {
	name:  "the account is locked out",
	given: clientActingAsAnn("admin", sim.Row{"locked_out": "true"}, nil),
}, {
	name:  "the client is inactive",
	given: clientActingAsAnn("admin", nil, sim.Row{"active": "false"}),
}, {
	name:  "the row is of another service",
	given: clientActingAsAnn("admin", nil, sim.Row{"type": "oauth_provider"}),
}, {
	name:     "an administrator's two lasting tokens make one finding",
	given:    annWithTokens("admin", nil, validFor(25*time.Hour), validFor(26*time.Hour)),
	want:     "ann through Mobile: fail medium",
	evidence: "a token that lasts until 2026-06-02",
}, {
	name:  "a token of an unknown client",
	given: annWithTokens("admin", nil, with(validFor(9*when.Day), sim.Row{"peer": nobodysID})),
	want:  "ann through " + nobodysID + ": fail medium",
}, {
	name:  "a token that ends within a day",
	given: annWithTokens("admin", nil, validFor(23*time.Hour)),
}, {
	name:  "a plain account's token",
	given: annWithTokens("itil", nil, validFor(9*when.Day)),
}, {
	name:  "a token for another service",
	given: annWithTokens("admin", sim.Row{"type": "oauth_provider"}, validFor(9*when.Day)),
}})

func TestAClientOrALastingTokenThatLeadsToAdminIsReported(t *testing.T) { adminOAuthCases.run(t) }
