package assess

import (
	"cmp"
	"fmt"
	"strconv"
	"time"

	"github.com/uspadapters/usp-adapters/internal/when"
	"github.com/uspadapters/usp-adapters/servicenow/internal/api/record"
	"github.com/uspadapters/usp-adapters/servicenow/internal/catalog"
)

const (
	adminOAuthCheck = "oauth-leads-to-admin"

	// clientTable also holds the providers that the instance itself signs in to. Those have another type.
	clientTable = "oauth_entity"
	tokenTable  = "oauth_credential"

	// lastingToken is how long a token must still be valid to be reported for its account's power.
	lastingToken = when.Day
	// lifespanTolerance is how far a token may outlive its client's lifespan without being reported.
	lifespanTolerance = when.Day
)

func oauthChecks() family {
	return family{
		sources: []source{{
			table:    clientTable,
			columns:  "sys_created_on name type active user access_token_lifespan refresh_token_lifespan",
			optional: nameColumns,
		}, {
			table:   tokenTable,
			columns: "sys_created_on peer user type expires",
		}},
		checks: []check{{
			id:       "token-outlives-client",
			kind:     Intrusion,
			severity: High,
			strength: Moderate,
			about:    "tokens that outlive their client's lifespan",
			action:   "Revoke the token that lasts too long",
			needs:    allOf(clientTable, tokenTable),
			fix:      "Revoke the token, unless the lifespan was longer when it was issued.",
			find:     findTokensThatOutliveTheirClients,
		}, {
			id:       adminOAuthCheck,
			kind:     Exposure,
			severity: High,
			about:    "OAuth clients and tokens that lead to admin",
			action:   "Cut the OAuth client's or token's path to admin",
			needs:    holderNeeds(clientTable, tokenTable),
			fix: "Have it act as an account with only the roles that it needs, " +
				"and revoke the tokens that are not in use.",
			find: findOAuthThatLeadsToAdmin,
		}},
	}
}

func findTokensThatOutliveTheirClients(f *facts) []result {
	clients := byID(f.rows[clientTable])
	var results []result
	for _, token := range f.rows[tokenTable] {
		client := clients[token["peer"]]
		lifespan, hasLifespan := lifespanOf(token, client)
		if !hasLifespan || client["type"] != "client" {
			continue
		}
		expires := record.Time(token["expires"])
		latestHonestEnd := f.now.Add(lifespan + lifespanTolerance)
		if !expires.After(latestHonestEnd) {
			continue
		}
		results = append(results, result{
			subject: f.userName(token["user"]) + " through " + client["name"],
			table:   tokenTable,
			id:      token[catalog.ID],
			evidence: fmt.Sprintf("This token lasts until %s, and its client issues them for %s.",
				day(expires), when.Short(lifespan)),
		})
	}
	return results
}

// lifespanOf returns for how long a client issues tokens of this one's type, access_token or refresh_token.
func lifespanOf(token, client row) (lifespan time.Duration, isKnown bool) {
	seconds, err := strconv.ParseInt(client[token["type"]+"_lifespan"], 10, 32)
	if err != nil || seconds <= 0 {
		return 0, false
	}
	return time.Duration(seconds) * time.Second, true
}

func findOAuthThatLeadsToAdmin(f *facts) []result {
	powerful := map[string]*holder{}
	for _, h := range f.powerfulAccounts() {
		powerful[h.id] = h
	}
	return append(f.clientsOf(powerful), f.lastingTokensOf(powerful)...)
}

// clientsOf lists the active clients that act as one of some accounts.
func (f *facts) clientsOf(accounts map[string]*holder) []result {
	var results []result
	for _, client := range f.rows[clientTable] {
		h := accounts[client["user"]]
		if h == nil || client["active"] == "false" || client["type"] != "client" {
			continue
		}
		one := h.result("Whoever has this client's secret acts as " + h.name + ".")
		one.subject = client["name"]
		one.table = clientTable
		one.id = client[catalog.ID]
		results = append(results, one)
	}
	return results
}

// lastingTokensOf gives one result for each of some accounts and each client through which it has a lasting token.
func (f *facts) lastingTokensOf(accounts map[string]*holder) []result {
	clients := byID(f.rows[clientTable])
	isListed := map[string]bool{}
	var results []result
	for _, token := range f.rows[tokenTable] {
		h := accounts[token["user"]]
		client := clients[token["peer"]]
		expires := record.Time(token["expires"])
		isLasting := expires.After(f.now.Add(lastingToken))
		// A token whose client could not be read still counts.
		isForAnotherService := client["type"] != "" && client["type"] != "client"
		if h == nil || !isLasting || isForAnotherService {
			continue
		}

		one := h.result("This account has a token that lasts until " + day(expires) + ", and needs no second factor.")
		one.subject = h.name + " through " + cmp.Or(client["name"], token["peer"])
		one.severity = Medium
		if !isListed[one.subject] {
			isListed[one.subject] = true
			results = append(results, one)
		}
	}
	return results
}
