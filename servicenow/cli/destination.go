package cli

import "github.com/uspadapters/usp-adapters/internal/adapter"

// Destinations names the instance as the one place for ServiceNow's credentials.
func (c *config) Destinations() []adapter.Destination {
	instance := adapter.Destination{
		Name: "servicenow",
		CredentialKeys: []string{
			"password", "client_secret", "api_key", "oauth_params", "oauth_headers", "headers",
			"tls.cert_file", "tls.key_file",
		},
		AddressKeys: []string{"instance", "base_url"},
		// A gateway may route by a header, and a provider may make a token out to whomever a parameter names.
		DetourKeys: []string{
			"oauth_token_url", "proxy", "tls.insecure_skip_verify", "headers", "oauth_headers", "oauth_params",
		},
		OtherOwners: map[string]string{"oauth_token_url": "client_secret"},
	}
	if root := c.described().Root; root != nil {
		instance.Address = root.String()
	}
	return []adapter.Destination{instance}
}
