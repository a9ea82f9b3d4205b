package usp

import (
	"encoding/json"
	"fmt"
	"log/slog"
	"strings"
	"testing"

	"github.com/uspadapters/usp-adapters/internal/expect"

	"go.yaml.in/yaml/v4"
)

func TestValidateNamesEveryFaultyKey(t *testing.T) {
	for _, c := range []struct {
		options Options
		keys    string
	}{
		{Options{}, "identity.oid identity.installation_key platform sensor_seed_key"},
		{Options{
			Identity: Identity{OID: "acme", InstallationKey: "key"}, Platform: "json", SensorSeedKey: "seed",
			DestURL: "https://cloud.test", BufferOptions: BufferOptions{-1, -1}, LivenessTimeout: 60, ReconnectTimeout: -1,
			Proxy:    Proxy{URL: "http://jane:hunter2@proxy.test", Username: "jane", ConnectTimeout: 10},
			Mapping:  Mapping{ParsingRE: "(", ParsingGrok: map[string]string{"a": "b"}},
			Mappings: []Mapping{{}}, Indexing: []Index{{Regexp: "["}},
		}, "identity.oid dest_url buffer_options.max_bytes buffer_options.buffer_capacity liveness_timeout reconnect_timeout " +
			"proxy.url proxy proxy.connect_timeout mapping.parsing_re mapping mappings[0] indexing[0] indexing[0].regexp"},
	} {
		_, err := Open(c.options, Hooks{})
		var keys []string
		for line := range strings.Lines(fmt.Sprint(err)) {
			keys = append(keys, strings.Split(line, ":")[0])
		}
		expect.Equal(t, "keys", strings.Join(keys, " "), c.keys)
		expect.Equal(t, "the password is quoted", strings.Contains(fmt.Sprint(err), "hunter2"), false)
	}
}

func TestSecretMasksItselfEverywhere(t *testing.T) {
	identity := Identity{InstallationKey: "hunter2"}
	asJSON, _ := json.Marshal(identity)
	asYAML, _ := yaml.Marshal(identity)
	var logged strings.Builder
	slog.New(slog.NewTextHandler(&logged, nil)).Info("", "key", identity.InstallationKey, "identity", identity)
	slog.New(slog.NewJSONHandler(&logged, nil)).Info("", "key", identity.InstallationKey, "identity", identity)
	for _, text := range []string{
		fmt.Sprintf("%v %+v %#v %s %q", identity, &identity, identity, identity, identity), string(asJSON), string(asYAML), logged.String(),
	} {
		if strings.Contains(text, "hunter2") || !strings.Contains(text, "********") {
			t.Errorf("not masked: %s", text)
		}
	}
	expect.Equal(t, "an empty secret", Secret("").String(), "")
}
