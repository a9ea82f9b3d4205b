package servicenow

import (
	"encoding/json"
	"go/ast"
	"go/doc"
	"go/parser"
	"go/token"
	"log/slog"
	"path/filepath"
	"reflect"
	"slices"
	"testing"
	"time"

	"github.com/uspadapters/usp-adapters/internal/expect"
	"github.com/uspadapters/usp-adapters/servicenow/internal/plan/settings"
)

// documentedMembers returns, for each type, the fields or methods that go doc shows with a comment.
func documentedMembers(t *testing.T) map[string][]string {
	t.Helper()
	paths, err := filepath.Glob("*.go")
	expect.NoError(t, err)
	positions := token.NewFileSet()
	var files []*ast.File
	for _, path := range paths {
		file, err := parser.ParseFile(positions, path, nil, parser.ParseComments)
		expect.NoError(t, err)
		files = append(files, file)
	}
	view, err := doc.NewFromFiles(positions, files, "servicenow")
	expect.NoError(t, err)

	members := map[string][]string{}
	for _, shown := range view.Types {
		ast.Inspect(shown.Decl, func(node ast.Node) bool {
			if member, isMember := node.(*ast.Field); isMember && member.Doc != nil {
				members[shown.Name] = append(members[shown.Name], member.Names[0].Name)
			}
			return true
		})
	}
	return members
}

func TestGoDocExplainsEachFieldAndTheMethodOfSink(t *testing.T) {
	documented := documentedMembers(t)
	for _, value := range []any{Config{}, Feed{}, Redaction{}, TLS{}, Health{}, OpenOptions{}} {
		structure := reflect.TypeOf(value)
		for field := range structure.Fields() {
			if !slices.Contains(documented[structure.Name()], field.Name) {
				t.Errorf("go doc does not explain %s.%s", structure.Name(), field.Name)
			}
		}
	}
	expect.Equal(t, "the methods of Sink", documented["Sink"], []string{"Ship"})
}

func TestJSONDecodesIntoAConfigByTheKeysOfAConfigFile(t *testing.T) {
	const text = `{"base_url": "u", "tls": {"ca_file": "ca"},
		"feeds": [{"id_field": "n", "redact": [{"if_field": "f"}]}]}`
	var got Config
	expect.NoError(t, json.Unmarshal([]byte(text), &got))
	expect.Equal(t, "the config", got, Config{
		BaseURL: "u",
		TLS:     TLS{CAFile: "ca"},
		Feeds:   []Feed{{IDField: "n", Redact: []Redaction{{IfField: "f"}}}},
	})
}

func TestAConfigReachesThePlanWhole(t *testing.T) {
	config := Config{
		Instance:   "example",
		LateWindow: new(time.Duration(0)),
		TLS:        TLS{CAFile: "ca.pem"},
		Feeds: []Feed{
			{Table: "incident", Redact: []Redaction{{Field: "url", KeepParameters: []string{"id"}}}},
			{Table: "sys_user", Redact: []Redaction{}},
			{Table: "sys_audit"},
		},
		Sink:   silentSink{},
		Logger: slog.New(slog.DiscardHandler),
	}
	converted := settings.Convert[settings.Config](config)
	expect.Equal(t, "a key deep within", converted.Feeds[0].Redact[0].KeepParameters, []string{"id"})
	if back := settings.Convert[Config](converted); !reflect.DeepEqual(back, config) {
		t.Errorf("got %+v, want %+v", back, config)
	}
}
