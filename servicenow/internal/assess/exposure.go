package assess

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/uspadapters/usp-adapters/internal/adapter"
	"github.com/uspadapters/usp-adapters/servicenow/internal/catalog"
	"github.com/uspadapters/usp-adapters/servicenow/internal/record"
)

const (
	knowledgeProperty = "glide.knowman.block_access_with_no_user_criteria"
	reportProperty    = "glide.report.published_reports.enabled"
	endpointTable     = "sys_ws_operation"
)

var exposureChecks = []check{
	{"endpoint-without-authentication", "exposure", adapter.High, "REST endpoints that need no sign-in", []string{endpointTable}, "",
		"Tick Requires authentication, or record why it must be open.", findOpenEndpoints},
	{"endpoint-without-acl", "exposure", adapter.Low, "customised REST endpoints that any account may call", []string{endpointTable, updateTable}, "",
		"Tick Requires ACL authorization, and give it an ACL.", findUnguardedEndpoints},
	{"public-page", "exposure", adapter.Medium, "public pages", []string{"sys_public", "sp_page"}, "",
		"Make sure that it shows a guest nothing of value. The pages for signing in must stay public.", findPublicPages},
	{"public-widget", "exposure", adapter.Medium, "public widgets", []string{"sp_widget"}, "",
		"Clear Public, or make sure that its script reads nothing that a caller chooses.", findPublicWidgets},
	{"open-knowledge-base", "exposure", adapter.High, "knowledge bases that a guest may read", []string{"kb_knowledge_base", "kb_uc_can_read_mtom", "kb_uc_cannot_read_mtom", "user_criteria"}, "",
		"Give it a Can Read criterion that leaves out guests, and set " + knowledgeProperty + " to true.", findOpenKnowledge},
	{"published-report", "exposure", adapter.Medium, "published reports", []string{"sys_report"}, "",
		"Unpublish it, or set " + reportProperty + " to false.", findPublishedReports},
	{"public-acl", "exposure", adapter.High, "ACLs that a guest may pass", []string{aclTable, aclRoleTable, roleTable}, "",
		"Give it a role that guests lack.", findPublicACLs},
	{"oauth-leads-to-admin", "exposure", adapter.High, "OAuth clients and tokens that lead to admin", besidesHolders("oauth_entity", "oauth_credential"), "",
		"Have it act as an account with only the roles that it needs, and revoke the tokens that are not in use.", findAdminOAuth},
}

// exposed ranks a stock row low, as some of those must stay public.
func (f *facts) exposed(table, id, name, evidence string) found {
	one := found{subject: cmp.Or(name, id), table: table, id: id, evidence: evidence + " It was made or changed on this instance."}
	if f.isCustomised(table, id) {
		return one
	}
	if one.evidence, one.severity = evidence+" No update records a change of it, so it may be stock.", adapter.Low; f.doubts[updateTable] != "" {
		one.evidence, one.severity = evidence+" Whether it is stock is unknown.", adapter.Medium
	}
	return one
}

func (f *facts) activeEndpoints() []row {
	definitions := byID(f.rows["sys_ws_definition"])
	return slices.DeleteFunc(slices.Clone(f.rows[endpointTable]), func(r row) bool {
		return r["active"] == "false" || definitions[r["web_service_definition"]]["active"] == "false"
	})
}

func findOpenEndpoints(f *facts) (all []found) {
	for _, r := range f.activeEndpoints() {
		switch needsSignIn, isReadable := r["requires_authentication"]; {
		case !isReadable:
			all = append(all, unknown(r["name"], endpointTable, "its requires_authentication cannot be read"))
		case needsSignIn == "false":
			all = append(all, f.exposed(endpointTable, r[catalog.ID], r["name"], "Anyone may call this endpoint without signing in."))
		}
	}
	return all
}

func findUnguardedEndpoints(f *facts) (all []found) {
	for _, r := range f.activeEndpoints() {
		if r["requires_authentication"] == "true" && r["requires_acl_authorization"] == "false" && f.isCustomised(endpointTable, r[catalog.ID]) {
			all = append(all, f.exposed(endpointTable, r[catalog.ID], r["name"], "Any account may call this endpoint."))
		}
	}
	return all
}

func findPublicPages(f *facts) (all []found) {
	for _, r := range f.rows["sys_public"] {
		if r["active"] == "true" {
			all = append(all, f.exposed("sys_public", r[catalog.ID], r["page"], "A guest may open this page."))
		}
	}
	for _, r := range f.rows["sp_page"] {
		if r["public"] == "true" {
			all = append(all, f.exposed("sp_page", r[catalog.ID], cmp.Or(r["id"], r["title"]), "A guest may open this portal page."))
		}
	}
	return all
}

func findPublicWidgets(f *facts) (all []found) {
	for _, r := range f.rows["sp_widget"] {
		if r["public"] == "true" {
			all = append(all, f.exposed("sp_widget", r[catalog.ID], r["name"], "A guest may run this widget's server script."))
		}
	}
	return all
}

// criteriaOf tells whether a knowledge base has any criterion in a table, one that fits guests, and one that cannot be judged.
func (f *facts) criteriaOf(table, base string, criteria map[string]row) (hasAny, fitsGuests, isOpaque bool) {
	for _, r := range f.rows[table] {
		if r["kb_knowledge_base"] != base {
			continue
		}
		c := criteria[r["user_criteria"]]
		if slices.ContainsFunc(strings.Fields("user group role company department location"), func(column string) bool { _, isThere := c[column]; return !isThere }) {
			c = nil
		}
		isScripted := c["advanced"] != "false" && c["script"] != ""
		isForAll := c["user"]+c["group"]+c["role"]+c["company"]+c["department"]+c["location"] == ""
		namesGuest := slices.ContainsFunc(strings.Split(c["user"], ","), func(id string) bool { return f.userName(id) == "guest" })
		if hasAny = true; c["active"] != "false" {
			isOpaque = isOpaque || c == nil || isScripted
			fitsGuests = fitsGuests || c != nil && !isScripted && (isForAll || namesGuest)
		}
	}
	return hasAny, fitsGuests, isOpaque
}

func findOpenKnowledge(f *facts) (all []found) {
	criteria := byID(f.rows["user_criteria"])
	blocks, isKnown := f.effective(knowledgeProperty, "false")
	for _, base := range f.rows["kb_knowledge_base"] {
		one := found{subject: base["title"], table: "kb_knowledge_base", id: base[catalog.ID]}
		hasReaders, fitsGuests, isOpaque := f.criteriaOf("kb_uc_can_read_mtom", one.id, criteria)
		_, deniesGuests, _ := f.criteriaOf("kb_uc_cannot_read_mtom", one.id, criteria)
		switch {
		case base["active"] == "false" || deniesGuests:
			continue
		case fitsGuests:
			one.evidence = "One of its Can Read criteria fits guests. They reach it through any public portal page."
		case isOpaque:
			one.evidence, one.status, one.fix = "One of its Can Read criteria is a script, or cannot be read.", adapter.IsUnknown, "Try it as a guest."
		case hasReaders || blocks == "true" || f.doubts["kb_uc_can_read_mtom"] != "":
			continue
		case !isKnown:
			one = unknown(one.subject, propertyTable, knowledgeProperty+" cannot be read")
		default:
			one.evidence = "It has no Can Read criterion, and " + knowledgeProperty + " is not true. Guests reach it through any public portal page."
		}
		all = append(all, one)
	}
	return all
}

func findPublishedReports(f *facts) (all []found) {
	isOn, isKnown := f.effective(reportProperty, "true")
	for _, r := range f.rows["sys_report"] {
		switch {
		case r["is_published"] != "true" && !slices.Contains(strings.Split(r["roles"], ","), "public") || isOn == "false":
		case !isKnown:
			all = append(all, unknown(r["title"], propertyTable, reportProperty+" cannot be read"))
		default:
			all = append(all, found{subject: r["title"], table: "sys_report", id: r[catalog.ID], evidence: "Anyone with its address may open this report, and its charts ignore read ACLs."})
		}
	}
	return all
}

// findPublicACLs passes over an empty ACL, which denies.
func findPublicACLs(f *facts) (all []found) {
	for _, id := range slices.Sorted(maps.Keys(f.acls)) {
		a := f.acls[id]
		isPublic := slices.ContainsFunc(a.roles, func(role string) bool { return f.graph.Name(roleNode(role)) == "public" })
		switch name := a.name + " (" + a.operation + ")"; {
		case !a.allows:
		case isPublic:
			all = append(all, f.exposed(aclTable, id, name, "This ACL has the role public, which guests have."))
		case a.roles == nil && a.hasTest && f.isCustomised(aclTable, id) && f.doubts[aclRoleTable] == "":
			one := f.exposed(aclTable, id, name, "This ACL has no role, and only a condition or script, which a guest may pass.")
			one.severity = adapter.Low
			all = append(all, one)
		}
	}
	return all
}

func findAdminOAuth(f *facts) (all []found) {
	holders, clients := map[string]*holder{}, byID(f.rows["oauth_entity"])
	for _, h := range f.notable() {
		holders[h.id] = h
	}
	for _, client := range f.rows["oauth_entity"] {
		if h := holders[client["user"]]; h != nil && client["active"] != "false" && client["type"] == "client" {
			one := h.found("Whoever has this client's secret acts as " + h.name + ".")
			one.subject, one.table, one.id = client["name"], "oauth_entity", client[catalog.ID]
			all = append(all, one)
		}
	}
	isNamed := map[string]bool{}
	for _, token := range f.rows["oauth_credential"] {
		h, client, expires := holders[token["user"]], clients[token["peer"]], record.Time(token["expires"])
		if h == nil || !expires.After(f.now.AddDate(0, 0, 1)) || cmp.Or(client["type"], "client") != "client" {
			continue
		}
		one := h.found("This account has a token that lasts until " + day(expires) + ", and needs no second factor.")
		one.subject, one.severity = h.name+" through "+cmp.Or(client["name"], token["peer"]), adapter.Medium
		if !isNamed[one.subject] {
			all, isNamed[one.subject] = append(all, one), true
		}
	}
	return all
}
