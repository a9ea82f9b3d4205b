package setup

import (
	"fmt"
	"maps"
	"slices"

	"github.com/uspadapters/usp-adapters/internal/config"
	"github.com/uspadapters/usp-adapters/servicenow/internal/api/tableapi"
	"github.com/uspadapters/usp-adapters/servicenow/internal/catalog"
	"github.com/uspadapters/usp-adapters/servicenow/internal/plan"
)

// This file writes the sections on the account and its roles.

// signInSteps say how to prepare the account, for each value of auth.
var signInSteps = map[string][]string{
	tableapi.AuthBasic: {
		`It signs in with Basic auth. Tick "Web service access only", or grant it snc_basic_auth_api_access: ` +
			"an instance that restricts Basic auth otherwise refuses the right password. Leave the restriction on.",
	},
	tableapi.AuthPassword: {
		"It signs in with OAuth's password grant, so create an OAuth client for it. " +
			`Whether a "Web service access only" account may use this grant is unconfirmed.`,
		"If glide.oauth.inbound.ropc.grant_type.disabled is true, leave it so, " +
			"and ask the operator for auth=oauth_client_credentials.",
	},
	tableapi.AuthClientCredentials: {
		`It signs in with OAuth's client credentials grant. ` +
			`Create an OAuth client, with this account as its "OAuth Application User".`,
	},
	tableapi.AuthAPIKey: {
		"It signs in with an API key, in the header x-sn-apikey. " +
			"That needs the plugin com.glide.tokenbased_auth, a key for this account, " +
			"an authentication profile and an access policy. " +
			"A policy can shut out other ways of signing in, so allow for the Table API's other users.",
	},
	tableapi.AuthNone: {
		"It sends no password: a client certificate or a gateway signs it in. " +
			"A certificate needs the plugin com.glide.auth.mutual, and must be mapped to this account.",
	},
}

func (p *setupPage) signInSteps() []string {
	if p.OAuthTokenURL != "" {
		return []string{
			"It signs in with the tokens of another provider. " +
				"Register that as an external OIDC provider, and map the tokens' user claim to this account.",
		}
	}
	return signInSteps[p.Auth]
}

func (p *setupPage) writeAccount() {
	p.heading("The account")
	create := "Create a user for the adapter alone, such as lc.collector."
	if p.Username != "" && !config.IsReference(p.Username) {
		create = fmt.Sprintf("Create the user %q, for the adapter alone.", p.Username)
	}
	steps := []string{create, `Set its time zone to UTC, and clear "Password needs reset".`}
	steps = append(steps, p.signInSteps()...)
	steps = append(steps,
		"If IP rules, API access policies, OAuth scopes or a machine identity access control apply to it, "+
			"admit the adapter's host, the Table API (/api/now/v2/table) and the tables below.",
		"If a gateway stands in between, let it pass the headers X-Total-Count and Link. "+
			"Without them the adapter also needs the Aggregate API (/api/now/stats).",
	)
	p.list(steps...)
}

func (p *setupPage) writeRoles() {
	p.heading("Its roles")
	roles := []string{
		"A new role of its own, such as u_lc_reader, with read access to the tables below.",
		"snc_read_only, which forbids it every write.",
	}
	for _, name := range slices.Sorted(maps.Keys(p.needs)) {
		if role := catalog.ReadRole(name); role != "" {
			roles = append(roles, fmt.Sprintf("%s, for %s, if your release has that role.", role, name))
		}
	}
	if p.hasFeed(func(f *plan.Feed) bool { return f.AllDomains }) {
		roles = append(roles, "query_no_domain_table_api, to read the rows of all domains.")
	}
	roles = append(roles, "snc_platform_rest_api_access, only if the Table API's own ACL is active.")
	p.list(roles...)
	p.writeAdviceOnACLs()
}

func (p *setupPage) writeAdviceOnACLs() {
	p.paragraph("It needs no role that can write, such as admin, security_admin or audit_admin. " +
		"Take care with ACLs, and try them on a sub-production instance first:")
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
