package assess

import (
	"cmp"
	"slices"
	"strings"

	"github.com/uspadapters/usp-adapters/servicenow/internal/api/record"
	"github.com/uspadapters/usp-adapters/servicenow/internal/catalog"
)

const (
	knowledgeProperty = "glide.knowman.block_access_with_no_user_criteria"
	reportProperty    = "glide.report.published_reports.enabled"
)

// withOrigins adds what tells a customised row from a stock one, since that decides how severe an exposure is.
func withOrigins(tables ...string) []need { return slices.Concat(whole(tables...), originNeeds) }

var exposureChecks = ofKind("exposure", []check{{
	id:       "endpoint-without-authentication",
	severity: High,
	about:    "REST endpoints that need no sign-in",
	needs:    withOrigins(endpointTable, apiTable),
	fix:      "Tick Requires authentication, or record why it must be open.",
	find:     findOpenEndpoints,
}, {
	id:       "endpoint-without-acl",
	severity: Low,
	about:    "customised REST endpoints that any account may call",
	needs:    withOrigins(endpointTable, apiTable),
	fix:      "Tick Requires ACL authorization, and give it an ACL.",
	find:     findUnguardedEndpoints,
}, {
	id:       "public-page",
	severity: Medium,
	about:    "public pages",
	needs:    whole(uiPageTable, portalPageTable, updateTable),
	fix:      "Make sure that it shows a guest nothing of value. The pages for signing in must stay public.",
	find:     findPublicPages,
}, {
	id:       "public-widget",
	severity: Medium,
	about:    "public widgets",
	needs:    withOrigins(widgetTable),
	fix:      "Clear Public, or make sure that its script reads nothing that a caller chooses.",
	find:     findPublicWidgets,
}, {
	id:       "open-knowledge-base",
	severity: High,
	about:    "knowledge bases that a guest may read",
	needs: append(whole(baseTable, canReadTable, cannotReadTable, criteriaTable),
		need{topic: userTable, columns: []string{"user_name"}}),
	fix:  "Give it a Can Read criterion that leaves out guests, and set " + knowledgeProperty + " to true.",
	find: findOpenKnowledge,
}, {
	id:       "published-report",
	severity: Medium,
	about:    "published reports",
	needs:    whole(reportTable),
	fix:      "Unpublish it, or set " + reportProperty + " to false.",
	find:     findPublishedReports,
}, {
	id:       "public-acl",
	severity: High,
	about:    "ACLs that a guest may pass",
	needs:    withOrigins(aclTable, aclRoleTable, roleTable),
	fix:      "Give it a role that guests lack.",
	find:     findPublicACLs,
}, {
	id:       "oauth-leads-to-admin",
	severity: High,
	about:    "OAuth clients and tokens that lead to admin",
	needs:    holdersAnd(clientTable, tokenTable),
	fix:      "Have it act as an account with only the roles that it needs, and revoke the tokens that are not in use.",
	find:     findAdminOAuth,
}})

const madeHere = "It was made or changed on this instance."

// exposed gives the finding about a row that is open. A stock row ranks low, as some of those must stay public.
func (f *facts) exposed(table, id, name, evidence string) found {
	one := found{subject: cmp.Or(name, id), table: table, id: id}
	key := rowKey{table: table, id: id}
	switch {
	case f.isCustomised(key):
		one.evidence = evidence + " " + madeHere
	case !f.deliveredAt(key).IsZero():
		one.evidence = evidence + " It is as an upgrade or an application installed it."
		one.severity = Low
	case f.isInDoubt(updateTable):
		one.evidence = evidence + " Whether it is stock is unknown."
		one.severity = Medium
	default:
		one.evidence = evidence + " No update records a change of it, so it may be stock."
		one.severity = Low
	}
	return one
}

func (f *facts) activeEndpoints() []row {
	definitions := byID(f.rows[apiTable])
	return slices.DeleteFunc(slices.Clone(f.rows[endpointTable]), func(r row) bool {
		return r["active"] == "false" || definitions[r["web_service_definition"]]["active"] == "false"
	})
}

func findOpenEndpoints(f *facts) (all []found) {
	for _, r := range f.activeEndpoints() {
		switch needsSignIn, isReadable := r["requires_authentication"]; {
		case !isReadable:
			all = append(all, f.unreadRow(r["name"], endpointTable, "its requires_authentication cannot be read"))
		case needsSignIn == "false":
			all = append(all, f.exposed(endpointTable, r[catalog.ID], r["name"], "Anyone may call this endpoint without signing in."))
		}
	}
	return all
}

func findUnguardedEndpoints(f *facts) (all []found) {
	for _, r := range f.activeEndpoints() {
		isUnguarded := r["requires_authentication"] == "true" && r["requires_acl_authorization"] == "false"
		if isUnguarded && f.isCustomised(rowKey{table: endpointTable, id: r[catalog.ID]}) {
			all = append(all, f.exposed(endpointTable, r[catalog.ID], r["name"], "Any account may call this endpoint."))
		}
	}
	return all
}

func findPublicPages(f *facts) (all []found) {
	for _, r := range f.rows[uiPageTable] {
		if r["active"] == "true" {
			all = append(all, f.exposed(uiPageTable, r[catalog.ID], r["page"], "A guest may open this page."))
		}
	}
	for _, r := range f.rows[portalPageTable] {
		if r["public"] == "true" {
			name := cmp.Or(r["id"], r["title"])
			all = append(all, f.exposed(portalPageTable, r[catalog.ID], name, "A guest may open this portal page."))
		}
	}
	return all
}

func findPublicWidgets(f *facts) (all []found) {
	for _, r := range f.rows[widgetTable] {
		if r["public"] == "true" {
			all = append(all, f.exposed(widgetTable, r[catalog.ID], r["name"], "A guest may run this widget's server script."))
		}
	}
	return all
}

// criterionColumns narrow a row of user_criteria. If all are empty, and it has no script, it fits everyone.
var criterionColumns = []string{"user", "group", "role", "company", "department", "location"}

// criteriaOf tells whether a knowledge base has any criterion in a table, one that fits guests, and one that cannot be judged.
func (f *facts) criteriaOf(table, base string, criteria map[string]row) (hasAny, fitsGuests, isOpaque bool) {
	for _, r := range f.rows[table] {
		if r["kb_knowledge_base"] != base {
			continue
		}
		c := criteria[r["user_criteria"]]
		if slices.ContainsFunc(criterionColumns, func(column string) bool { return !has(c, column) }) {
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
	criteria := byID(f.rows[criteriaTable])
	blocks, isKnown := f.effective(knowledgeProperty, "false")
	for _, base := range f.rows[baseTable] {
		one := found{subject: base["title"], table: baseTable, id: base[catalog.ID]}
		hasReaders, fitsGuests, isOpaque := f.criteriaOf(canReadTable, one.id, criteria)
		_, deniesGuests, _ := f.criteriaOf(cannotReadTable, one.id, criteria)
		switch {
		case base["active"] == "false" || deniesGuests:
			continue
		case fitsGuests:
			one.evidence = "One of its Can Read criteria fits guests. They reach it through any public portal page."
		case isOpaque:
			one.evidence, one.status, one.fix = "One of its Can Read criteria is a script, or cannot be read.", IsUnknown, "Try it as a guest."
		case hasReaders || blocks == "true" || f.isInDoubt(canReadTable):
			continue
		case !isKnown:
			one = f.unreadRow(one.subject, propertyTable, knowledgeProperty+" cannot be read")
		default:
			one.evidence = "It has no Can Read criterion, and " + knowledgeProperty + " is not true. Guests reach it through any public portal page."
		}
		all = append(all, one)
	}
	return all
}

func findPublishedReports(f *facts) (all []found) {
	isOn, isKnown := f.effective(reportProperty, "true")
	for _, r := range f.rows[reportTable] {
		switch {
		case r["is_published"] != "true" && !slices.Contains(strings.Split(r["roles"], ","), "public") || isOn == "false":
		case !isKnown:
			all = append(all, f.unreadRow(r["title"], propertyTable, reportProperty+" cannot be read"))
		default:
			const evidence = "Anyone with its address may open this report, and its charts ignore read ACLs."
			all = append(all, found{subject: r["title"], table: reportTable, id: r[catalog.ID], evidence: evidence})
		}
	}
	return all
}

func findAdminOAuth(f *facts) (all []found) {
	holders, clients := map[string]*holder{}, byID(f.rows[clientTable])
	for _, h := range f.notable() {
		holders[h.id] = h
	}
	for _, client := range f.rows[clientTable] {
		if h := holders[client["user"]]; h != nil && client["active"] != "false" && client["type"] == "client" {
			one := h.found("Whoever has this client's secret acts as " + h.name + ".")
			one.subject, one.table, one.id = client["name"], clientTable, client[catalog.ID]
			all = append(all, one)
		}
	}
	isNamed := map[string]bool{}
	for _, token := range f.rows[tokenTable] {
		h, client, expires := holders[token["user"]], clients[token["peer"]], record.Time(token["expires"])
		if h == nil || !expires.After(f.now.AddDate(0, 0, 1)) || cmp.Or(client["type"], "client") != "client" {
			continue
		}
		one := h.found("This account has a token that lasts until " + day(expires) + ", and needs no second factor.")
		one.subject, one.severity = h.name+" through "+cmp.Or(client["name"], token["peer"]), Medium
		if !isNamed[one.subject] {
			all, isNamed[one.subject] = append(all, one), true
		}
	}
	return all
}
