package assess

const (
	endpointTable = "sys_ws_operation"
	apiTable      = "sys_ws_definition"
)

// endpointColumns are read together with the endpoints' scripts.
var endpointColumns = source{columns: "requires_authentication requires_acl_authorization web_service_definition"}

func endpointChecks() family {
	return family{
		sources: []source{{
			table:     apiTable,
			columns:   "active",
			condition: "active=false",
		}},
		checks: []check{{
			id:       "endpoint-without-authentication",
			kind:     Exposure,
			severity: High,
			about:    "REST endpoints that need no sign-in",
			action:   "Require sign-in for the REST endpoint",
			needs:    exposureNeeds(endpointTable, apiTable),
			fix:      "Tick Requires authentication, or record why it must be open.",
			find:     findEndpointsWithoutAuthentication,
		}, {
			id:       "endpoint-without-acl",
			kind:     Exposure,
			severity: Low,
			about:    "customised REST endpoints that any account may call",
			action:   "Give the REST endpoint an ACL",
			needs:    exposureNeeds(endpointTable, apiTable),
			fix:      "Tick Requires ACL authorization, and give it an ACL.",
			find:     findEndpointsWithoutACLs,
		}},
	}
}

// activeEndpoints returns those that are switched on, and whose API is too.
func (f *facts) activeEndpoints() []row {
	apis := byID(f.rows[apiTable])
	var active []row
	for _, endpoint := range f.rows[endpointTable] {
		api := apis[endpoint["web_service_definition"]]
		if endpoint["active"] != "false" && api["active"] != "false" {
			active = append(active, endpoint)
		}
	}
	return active
}

func findEndpointsWithoutAuthentication(f *facts) []result {
	const evidence = "Anyone may call this endpoint without signing in."
	var results []result
	for _, r := range f.activeEndpoints() {
		switch {
		case !has(r, "requires_authentication"):
			const why = "its requires_authentication cannot be read"
			results = append(results, f.unreadRow(r["name"], endpointTable, why))
		case r["requires_authentication"] == "false":
			results = append(results, f.exposed(keyOf(endpointTable, r), r["name"], evidence))
		}
	}
	return results
}

func findEndpointsWithoutACLs(f *facts) []result {
	var results []result
	for _, r := range f.activeEndpoints() {
		key := keyOf(endpointTable, r)
		asksOnlyForSignIn := r["requires_authentication"] == "true" && r["requires_acl_authorization"] == "false"
		if asksOnlyForSignIn && f.isCustomised(key) {
			results = append(results, f.exposed(key, r["name"], "Any account may call this endpoint."))
		}
	}
	return results
}
