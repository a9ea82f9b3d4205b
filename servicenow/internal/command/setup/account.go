package setup

import (
	"fmt"

	"github.com/uspadapters/usp-adapters/internal/config"
	"github.com/uspadapters/usp-adapters/internal/report"
	"github.com/uspadapters/usp-adapters/servicenow/internal/api/tableapi"
	"github.com/uspadapters/usp-adapters/servicenow/internal/catalog"
	"github.com/uspadapters/usp-adapters/servicenow/internal/plan"
)

// This file writes the sections on the account, its roles and its ACLs.

// signInSteps say how to prepare the account, for each value of auth.
var signInSteps = map[string]string{
	tableapi.AuthBasic: `It signs in with Basic auth. Tick "Web service access only", or grant it snc_basic_auth_api_access: ` +
		"an instance that restricts Basic auth otherwise refuses the right password.",
	tableapi.AuthPassword: "It signs in with OAuth's password grant, so create an OAuth client for it. " +
		`Whether a "Web service access only" account may use this grant is unconfirmed. ` +
		"If glide.oauth.inbound.ropc.grant_type.disabled is true, leave it so, and ask the operator for auth=oauth_jwt.",
	tableapi.AuthClientCredentials: `It signs in with OAuth's client credentials grant. ` +
		`Create an OAuth client, with this account as its "OAuth Application User".`,
	tableapi.AuthJWT: "It signs in with OAuth's JWT bearer grant. Create a client of that kind, " +
		"in Machine Identity Console or the Application Registry, with user_name as its User field. " +
		"Add a verifier map with the operator's certificate. The operator needs the client's id and secret, and the map's Kid.",
	tableapi.AuthAPIKey: "It signs in with an API key, in the header x-sn-apikey. " +
		"That needs the plugin com.glide.tokenbased_auth, a key for this account, " +
		"an authentication profile and an access policy. " +
		"A policy can shut out other ways of signing in, so allow for the Table API's other users.",
	tableapi.AuthNone: "It sends no password: a client certificate or a gateway signs it in. " +
		"A certificate needs the plugin com.glide.auth.mutual, and must be mapped to this account.",
}

func (p *setupPage) signInStep() string {
	if p.OAuthTokenURL != "" {
		return "It signs in with the tokens of another provider. " +
			"Register that as an external OIDC provider, and map the tokens' user claim to this account."
	}
	return signInSteps[p.Auth]
}

func (p *setupPage) writeSteps() {
	create := "Create a user for the adapter alone, such as lc.collector."
	if p.Username != "" && !config.IsReference(p.Username) {
		create = fmt.Sprintf("Create the user %q, for the adapter alone.", p.Username)
	}
	roles := "Give the user the roles " + roleName + " and snc_read_only. The second forbids it every write."
	if p.hasFeed(func(f *plan.Feed) bool { return f.AllDomains }) {
		roles += " Add query_no_domain_table_api, to read the rows of all domains."
	}
	scriptCommand := "lc_adapter setup --script"
	if p.options.ServesAssessment {
		scriptCommand += " --assess"
	}
	p.page.Section("Steps", report.Steps{
		`The operator has a script for you, from "` + scriptCommand + `". ` +
			"Elevate to security_admin, and run it as a background script, on a sub-production instance first. " +
			"It lists and counts the ACLs that it would add, and changes nothing.",
		"If you agree, set APPLY to true in it, and run it again. It creates the role " + roleName +
			" and its ACLs, and takes no access from anyone. Some are copies of yours, so run it again after an upgrade. " +
			`The script of "lc_adapter setup --script --undo" removes them all.`,
		create + ` Set its time zone to UTC, and clear "Password needs reset".`,
		p.signInStep(),
		roles,
		"Turn on the properties below, and confirm the indexes.",
		`Hand the credentials to the operator, whose "lc_adapter check" tries each table and names what is still missing.`,
	})
}

func (p *setupPage) writeObstacles() {
	p.heading("If the account is still refused")
	p.list(
		"If IP rules, API access policies, OAuth scopes or a machine identity access control apply to it, "+
			"admit the adapter's host, the Table API (/api/now/v2/table) and the tables above.",
		"If the Table API's own ACL is active, add the role snc_platform_rest_api_access.",
		"If a gateway stands in between, let it pass the headers X-Total-Count and Link. "+
			"Without them the adapter also needs the Aggregate API (/api/now/stats).",
		`To grant access by hand, ask the operator for the page of "lc_adapter setup --verbose", which has each column.`,
	)
}

func (p *setupPage) writeGrantingByHand() {
	p.heading("Granting access by hand")
	roles := []string{"A new role of its own, with read access to the tables below."}
	for _, table := range p.needs.Sorted() {
		if role := catalog.ReadRole(table.Name); role != "" {
			roles = append(roles, fmt.Sprintf("%s, for %s, if your release has that role.", role, table.Name))
		}
	}
	p.paragraph("In place of the script's role, give the account these:")
	p.list(roles...)
	p.paragraph("Take care with ACLs, and try them on a sub-production instance first:")
	p.list(
		"Both the table's ACL and each column's must let the role read. "+
			"A row or column that they hide is left out without an error.",
		"Where a read ACL of that name exists, add one beside it for the role. "+
			"Where none does, a new one takes the place of the more general rule for everyone, "+
			"so repeat that rule beside it.",
		"query_range and query_match are ACL operations, not roles. "+
			"On Xanadu to Zurich, a table that has no query_range ACL can drop a reader's ranges in silence. "+
			"If \"lc_adapter check\" reports that, create one, as ServiceNow's support advises: "+
			"on the table and on table.*, with the role public "+
			"and the security attribute UserIsAuthenticatedAndHasRightsToRead. "+
			"That follows read access, so it opens no row. "+
			"Do not give it the adapter's role alone, which would take filtering from everyone else.",
		"Where a table's query_range ACL names the role public and the table also has an ACL for the operation "+
			"conditional_table_query_range, the real roles are in that one. "+
			"Add the role there: editing a read ACL does not update it. "+
			"Where a query ACL lists other roles, add the role to it.",
	)
}
