package load

import (
	"maps"
	"net/url"
	"slices"
	"strings"

	"github.com/uspadapters/usp-adapters/internal/adapter"
	"github.com/uspadapters/usp-adapters/internal/config"
	"github.com/uspadapters/usp-adapters/internal/network"
	"github.com/uspadapters/usp-adapters/usp"
)

// Whoever can edit a managed record must not thereby get a credential that was given on the host.

// hostValues are the host's own settings that are not empty, by key.
type hostValues map[string]string

func valuesOf(tree *config.Tree) hostValues {
	values := hostValues{}
	tree.Walk("", func(key, text string) {
		if text != "" {
			values[key] = text
		}
	})
	return values
}

// firstOf returns the first of the keys at or beneath which the host gives a value, or "".
func (h hostValues) firstOf(keys []string) string {
	for _, key := range keys {
		for given := range h {
			if within(given, key) {
				return key
			}
		}
	}
	return ""
}

// hiveKeys returns, in order, the keys whose values are secrets in LimaCharlie.
func (h hostValues) hiveKeys() (keys []string) {
	for _, key := range slices.Sorted(maps.Keys(h)) {
		if strings.HasPrefix(h[key], "hive://") {
			keys = append(keys, key)
		}
	}
	return keys
}

func destinationsOf(settings adapter.Config) []adapter.Destination {
	if sender, ok := settings.(adapter.Sender); ok {
		return sender.Destinations()
	}
	return nil
}

// dropDetours returns a record's settings without those that would lead the host's credentials
// anywhere but straight to their address.
func (p *Plan) dropDetours(record *config.Tree, host hostValues, destinations []adapter.Destination) *config.Tree {
	for _, d := range destinations {
		credential := host.firstOf(d.CredentialKeys)
		if credential == "" {
			continue
		}
		forbidden := d.DetourKeys
		if host.firstOf(d.AddressKeys) != "" {
			forbidden = slices.Concat(forbidden, d.AddressKeys)
		}
		for _, key := range forbidden {
			without, had := record.Without(key)
			record = without
			owned := d.OtherOwners[key]
			switch {
			case !had, host[key] != "": // The host's would have won anyway.
			case host[owned] != "":
				p.Problems.Addf(key, "cannot be in a fetched config, because it decides where this host's %s goes: "+
					"give it on the command line", owned)
			default:
				p.Warnings.Addf(key, "is ignored in a fetched config, because it could redirect this host's %s; "+
					"give it on the command line", credential)
			}
		}
	}
	return record
}

// refuseBorrowedSecrets finds where a record names a hive secret that the host's settings name. The record could
// put its value anywhere, such as in a field of each event.
func (p *Plan) refuseBorrowedSecrets(job Job, host hostValues) {
	hiveKeys := host.hiveKeys()
	hostKeyOf := map[string]string{}
	for _, key := range hiveKeys {
		if !strings.Contains(key, "[") { // An item of a list has another number once the record's are merged in.
			hostKeyOf[strings.ToLower(host[key])] = key
		}
	}
	config.MapText(job.Settings(), func(key, text string) string {
		hostKey := hostKeyOf[strings.ToLower(strings.TrimSpace(text))]
		if hostKey != "" && host[key] != text {
			p.Problems.Addf(key, "a fetched config cannot name the secret that this host gives as %s: "+
				"use another secret, or give the key on the command line", hostKey)
		}
		return text
	})
}

// cloudDestinations returns where the credentials in client_options go. Every type of adapter has those.
func cloudDestinations(job Job, host hostValues, hostOID string) []adapter.Destination {
	var options usp.Options
	_, _ = config.Decode(job.tree.Get("client_options"), &options) // The plan has reported any fault.
	const installationKey = "client_options.identity.installation_key"

	socket := adapter.Destination{
		Name:           "limacharlie",
		CredentialKeys: []string{installationKey},
		AddressKeys:    []string{"client_options.dest_url"},
		Address:        withoutSecrets(options.DestURL),
		IsBuiltIn:      options.DestURL == "",
	}
	proxy := adapter.Destination{
		Name:           "limacharlie_proxy",
		CredentialKeys: []string{"client_options.proxy.password"},
		AddressKeys:    []string{"client_options.proxy.url"},
		Address:        withoutSecrets(options.Proxy.URL),
		IsBuiltIn:      options.Proxy.URL == "",
	}
	// Without TLS, a proxy also reads what passes through it.
	if !socket.IsBuiltIn && !strings.HasPrefix(socket.Address, "wss://") {
		proxy.CredentialKeys = append(proxy.CredentialKeys, installationKey)
	}
	if !strings.HasPrefix(network.LimaCharlieAPI(), "https://") {
		proxy.CredentialKeys = append(proxy.CredentialKeys, host.hiveKeys()...)
	}
	// A user's API key opens several organizations, and another's secrets would give the host's settings other values.
	organization := adapter.Destination{
		Name:           "limacharlie_secrets",
		CredentialKeys: host.hiveKeys(),
		AddressKeys:    []string{"client_options.identity.oid"},
		Address:        strings.ToLower(options.Identity.OID),
		IsBuiltIn:      options.Identity.OID == "" || strings.EqualFold(options.Identity.OID, hostOID),
	}
	return []adapter.Destination{socket, proxy, organization}
}

// withoutSecrets returns a URL's scheme, host and path, or "" if it has no host.
func withoutSecrets(address string) string {
	u, err := url.Parse(address)
	if err != nil || u.Host == "" {
		return ""
	}
	return u.Scheme + "://" + strings.ToLower(u.Host) + strings.TrimSuffix(u.EscapedPath(), "/")
}
