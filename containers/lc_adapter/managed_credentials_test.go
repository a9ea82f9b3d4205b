package main

import (
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/uspadapters/usp-adapters/internal/sim/cloud"
	"github.com/uspadapters/usp-adapters/internal/sim/memnet"
	"github.com/uspadapters/usp-adapters/servicenow/sim/instance"
)

const localPassword = "password=" + instance.Password

// elsewhere serves an address that must get no request, and returns its URL.
func (b *bubble) elsewhere() string {
	var requests atomic.Int64
	b.t.Cleanup(func() { expectEqual(b.t, "requests that went elsewhere", requests.Load(), 0) })
	return memnet.Serve(b.t, http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		requests.Add(1)
		w.WriteHeader(http.StatusServiceUnavailable)
	}))
}

// checkRecord runs check on the managed record, and returns its exit code.
func (b *bubble) checkRecord(words ...string) int {
	return b.program.main(b.t.Context(), append([]string{"check", "cloud", "conf_guid=guid", "oid=" + cloud.OID}, words...))
}

func TestRecordCannotMoveALocalCredentialToASecondInstance(t *testing.T) {
	for name, words := range map[string][]string{
		"password":      {localPassword},
		"api_key":       {"api_key=" + instance.APIKey},
		"client_secret": {"client_id=" + instance.ClientID, "client_secret=" + instance.ClientSecret},
		"headers":       {"headers.x-gateway-key=private"},
		"oauth_params":  {"oauth_params.assertion=private"},
		"oauth_headers": {"oauth_headers.x-key=private"},
	} {
		t.Run(name, func(t *testing.T) {
			inBubble(t, func(t *testing.T, b *bubble) {
				b.program.StateHome = t.TempDir()
				stop := b.follow(b.document(nil), words...)
				moved := b.document(map[string]any{"base_url": b.elsewhere()})
				b.cloud.SetAdapterConfig("guid", moved)
				b.trickle(2 * time.Minute)
				b.reloads <- os.Interrupt
				b.trickle(time.Minute)
				b.expectEachOnce(t, "from the first instance")
				expectIn(t, &b.output,
					"this host's "+name+" was first used with "+b.instanceURL, "the old one keeps running")
				expectEqual(t, "the exit code", stop(), 0)

				expectEqual(t, "the exit code of a restart", b.follow(moved, words...)(), exitConfig)
				expectEqual(t, "the exit code of check", b.checkRecord(words...), exitConfig)
			})
		})
	}
}

func TestAnotherPathOrSchemeIsAnotherInstanceButAnotherSpellingIsNot(t *testing.T) {
	inBubble(t, func(t *testing.T, b *bubble) {
		b.program.StateDir = t.TempDir()
		expectEqual(t, "the first start", b.follow(b.document(nil), localPassword)(), 0)
		for _, test := range []struct {
			changes map[string]any
			want    int
		}{
			{map[string]any{"base_url": b.instanceURL + "/api/x_app/collect"}, exitConfig},
			{map[string]any{"base_url": strings.Replace(b.instanceURL, "http", "https", 1)}, exitConfig},
			{map[string]any{"base_url": "hive://secret/address"}, exitConfig},
			{map[string]any{"base_url": "", "instance": strings.ToUpper(b.instanceURL) + ":80/"}, 0},
		} {
			document := b.document(test.changes)
			expectEqual(t, document, b.follow(document, localPassword)(), test.want)
		}
	})
}

func TestRecordCannotLeadALocalCredentialRoundTheLocalInstance(t *testing.T) {
	for key, value := range map[string]func(elsewhere string) any{
		"base_url":        func(elsewhere string) any { return elsewhere },
		"proxy":           func(elsewhere string) any { return elsewhere },
		"oauth_token_url": func(elsewhere string) any { return elsewhere + "/token" },
		"headers":         func(elsewhere string) any { return map[string]any{"X-Forwarded-Host": elsewhere} },
		"tls":             func(string) any { return map[string]any{"insecure_skip_verify": true} },
	} {
		t.Run(key, func(t *testing.T) {
			inBubble(t, func(t *testing.T, b *bubble) {
				record := b.document(map[string]any{
					key: value(b.elsewhere()), "client_id": instance.ClientID, "client_secret": instance.ClientSecret,
				})
				stop := b.follow(record, localPassword, "instance="+b.instanceURL, "show_config=true")
				b.trickle(time.Minute)
				b.expectEachOnce(t, "from the host's instance")
				expectEqual(t, "the exit code", stop(), 0)
				expectIn(t, &b.output, "because it could redirect this host's password")
				for _, setting := range []string{"X-Forwarded-Host", "insecure_skip_verify: true"} {
					expectEqual(t, setting+" is in effect", strings.Contains(b.output.String(), setting), false)
				}
			})
		})
	}
}

func TestRecordCannotMoveLocalCredentialsOfLimaCharlie(t *testing.T) {
	installationKey := []string{"client_options.identity.installation_key=" + cloud.InstallationKey}
	proxyLogin := []string{"client_options.proxy.username=u", "client_options.proxy.password=p"}
	setProxy := func(options map[string]any, elsewhere string) { options["proxy"] = map[string]any{"url": elsewhere} }
	for name, test := range map[string]struct {
		words []string
		move  func(options map[string]any, elsewhere string)
	}{
		"the key, by dest_url": {installationKey, func(options map[string]any, elsewhere string) {
			options["dest_url"] = strings.Replace(elsewhere, "http", "ws", 1)
		}},
		"the key, by a proxy":  {installationKey, setProxy},
		"the proxy's password": {proxyLogin, setProxy},
	} {
		t.Run(name, func(t *testing.T) {
			inBubble(t, func(t *testing.T, b *bubble) {
				b.program.StateDir = t.TempDir()
				expectEqual(t, "the first start", b.follow(b.document(nil), test.words...)(), 0)
				options := b.clientOptions(cloud.InstallationKey)
				test.move(options, b.elsewhere())
				moved := b.document(map[string]any{"client_options": options})
				expectEqual(t, "the exit code", b.follow(moved, test.words...)(), exitConfig)
				expectIn(t, &b.output, "was first used with")
			})
		})
	}
}

func TestRecordCannotNameOrReplaceTheHostsHiveSecret(t *testing.T) {
	inBubble(t, func(t *testing.T, b *bubble) {
		const reference = "hive://secret/password"
		t.Setenv("LC_API_KEY", cloud.APIKey)
		b.cloud.SetSecret("password", instance.Password, true)
		b.program.StateDir = t.TempDir()
		follow := func(changes map[string]any) int { return b.follow(b.document(changes), "password="+reference)() }
		expectEqual(t, "at the host's own key", follow(map[string]any{"password": reference}), 0)

		feed := map[string]any{"table": "sys_audit", "add_fields": map[string]any{"x": reference}}
		expectEqual(t, "in a field", follow(map[string]any{"feeds": []any{feed}}), exitConfig)
		expectIn(t, &b.output, "feeds[0].add_fields.x: a fetched config cannot name the secret")

		options := b.clientOptions(cloud.InstallationKey)
		options["identity"] = map[string]any{"oid": cloud.UID, "installation_key": cloud.InstallationKey}
		expectEqual(t, "from another organization", follow(map[string]any{"client_options": options}), exitConfig)
		expectIn(t, &b.output, "client_options.identity.oid: the record names")

		options = b.clientOptions(cloud.InstallationKey)
		options["proxy"] = map[string]any{"url": b.elsewhere()}
		expectEqual(t, "through a proxy, without TLS", follow(map[string]any{"client_options": options}), exitConfig)
	})
}

func TestOperatorCanMoveALocalCredential(t *testing.T) {
	inBubble(t, func(t *testing.T, b *bubble) {
		b.program.StateDir = t.TempDir()
		second := memnet.Serve(t, b.instance)
		moved := b.document(map[string]any{"base_url": second})
		expectEqual(t, "the first start", b.follow(b.document(nil), localPassword)(), 0)
		expectEqual(t, "with the address on the host", b.follow(moved, localPassword, "base_url="+second)(), 0)
		expectEqual(t, "with the record's own password", b.follow(moved)(), 0)

		files, _ := filepath.Glob(filepath.Join(b.program.StateDir, "destinations-*"))
		expectEqual(t, "damaging the file", os.WriteFile(files[0], nil, 0o600), nil)
		expectEqual(t, "with a damaged file", b.follow(moved, localPassword)(), exitConfig)
		expectEqual(t, "removing the file", os.Remove(files[0]), nil)
		expectEqual(t, "without the file", b.follow(moved, localPassword)(), 0)
	})
}

func TestFirstAddressOutlastsAReloadThatChangesStateDir(t *testing.T) {
	inBubble(t, func(t *testing.T, b *bubble) {
		hostFile := func() string {
			return "cloud: {conf_guid: guid, oid: " + cloud.OID + "}\nstate_dir: '" + t.TempDir() + "'"
		}
		path := b.file(hostFile())
		b.cloud.SetAdapterConfig("guid", b.document(nil))
		b.start("cloud", path, localPassword)
		b.cloud.SetAdapterConfig("guid", b.document(map[string]any{"base_url": b.elsewhere()}))
		expectEqual(t, "changing the file", os.WriteFile(path, []byte(hostFile()), 0o600), nil)
		b.reloads <- os.Interrupt
		b.pass(time.Second)
		expectIn(t, &b.output, "was first used with")
	})
}

func TestCheckIsAFirstUseAndConfigIsNot(t *testing.T) {
	inBubble(t, func(t *testing.T, b *bubble) {
		b.program.StateHome = filepath.Join(t.TempDir(), "new")
		moved := b.document(map[string]any{"base_url": b.elsewhere()})
		b.cloud.SetAdapterConfig("guid", moved)
		show := []string{"config", "cloud", "conf_guid=guid", "oid=" + cloud.OID, localPassword}
		expectEqual(t, "config", b.program.main(t.Context(), show), 0)
		b.cloud.SetAdapterConfig("guid", b.document(nil))
		expectEqual(t, "check", b.checkRecord(localPassword), 0)
		expectEqual(t, "the start", b.follow(moved, localPassword)(), exitConfig)
	})
}

func TestLocalCredentialIsNotSentToAnAddressThatCannotBeSaved(t *testing.T) {
	inBubble(t, func(t *testing.T, b *bubble) {
		b.program.StateHome = filepath.Join(b.file(""), "beneath a file")
		expectEqual(t, "the exit code", b.follow(b.document(nil), localPassword)(), exitConfig)
		expectIn(t, &b.output, "cannot save the first address")
		expectEqual(t, "requests", b.instance.Stats().Requests, 0)
	})
}

func TestACommandAndTheServiceShareTheFirstAddressWhicheverComesFirst(t *testing.T) {
	inBubble(t, func(t *testing.T, b *bubble) {
		b.program.StateHome = filepath.Join(t.TempDir(), "home")
		stateDir := "state_dir=" + filepath.Join(t.TempDir(), "not yet made")
		moved := b.document(map[string]any{"base_url": b.elsewhere()})
		b.cloud.SetAdapterConfig("guid", b.document(nil))
		expectEqual(t, "check", b.checkRecord(localPassword, stateDir), 0)
		expectEqual(t, "the start", b.follow(moved, localPassword, stateDir)(), exitConfig)
		expectEqual(t, "a check without state_dir", b.checkRecord(localPassword), exitConfig)
	})
}

func TestAProvidersSecretIsNotSentToTheInstanceInstead(t *testing.T) {
	inBubble(t, func(t *testing.T, b *bubble) {
		record := b.document(map[string]any{"client_id": instance.ClientID, "oauth_token_url": b.elsewhere() + "/token"})
		expectEqual(t, "the exit code", b.follow(record, "client_secret=of the provider")(), exitConfig)
		expectIn(t, &b.output, "decides where this host's client_secret goes")
		expectEqual(t, "requests", b.instance.Stats().Requests, 0)
	})
}
