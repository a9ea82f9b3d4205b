package main

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/rogpeppe/go-internal/testscript"

	"github.com/uspadapters/usp-adapters/internal/sim/cloud"
	"github.com/uspadapters/usp-adapters/servicenow/sim/instance"
	"github.com/uspadapters/usp-adapters/servicenow/sim/story"
)

// TestCommandLine runs testdata/script. Each script has its own services, with
// three rows from ten minutes ago, and its own good.yaml that joins them.
// Variables are expanded in its YAML and JSON files.
func TestCommandLine(t *testing.T) {
	t.Parallel()
	testscript.Run(t, testscript.Params{
		Dir: "testdata/script", Setup: setUpScript, RequireExplicitExec: true,
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			"exits":   scriptExits,
			"company": scriptCompany,
			"refuse":  scriptRefuse,
			// arrived TYPE N waits until the cloud holds N events of a type, and fails if it holds more.
			"arrived": func(ts *testscript.TestScript, _ bool, args []string) {
				want, err := strconv.Atoi(args[1])
				ts.Check(err)
				count := func() int {
					isOther := func(e cloud.Event) bool { return e.Type != args[0] }
					return len(slices.DeleteFunc(servicesOf(ts).cloud.Events(), isOther))
				}
				eventually(ts, "the events", func() bool { return count() >= want })
				if count() != want {
					ts.Fatalf("%d have arrived", count())
				}
			},
			// untouched fails if either service has been asked for anything.
			"untouched": func(ts *testscript.TestScript, _ bool, _ []string) {
				if s := servicesOf(ts); s.instance.Stats().Requests+len(s.cloud.Handshakes()) > 0 {
					ts.Fatalf("%d requests and %d handshakes", s.instance.Stats().Requests, len(s.cloud.Handshakes()))
				}
			},
			// insert N adds that many rows to sys_audit.
			"insert": func(ts *testscript.TestScript, _ bool, args []string) {
				n, err := strconv.Atoi(args[0])
				ts.Check(err)
				servicesOf(ts).insert(n, 10*time.Minute, time.Minute)
			},
			// probe has a guest attack the login page.
			"probe": func(ts *testscript.TestScript, _ bool, _ []string) {
				story.Intrusion[0].Play(story.New(servicesOf(ts).instance))
			},
			// requests prints how many the instance has had.
			"requests": func(ts *testscript.TestScript, _ bool, _ []string) {
				fmt.Fprintln(ts.Stdout(), servicesOf(ts).instance.Stats().Requests)
			},
			// withhold PERMISSION takes one from the API key.
			"withhold": func(ts *testscript.TestScript, _ bool, args []string) {
				servicesOf(ts).cloud.Configure(func(o *cloud.Options) { o.MissingPermission = args[0] })
			},
			// capture NAME PATTERN sets a variable to the pattern's group in standard output.
			"capture": func(ts *testscript.TestScript, _ bool, args []string) {
				match := regexp.MustCompile(args[1]).FindStringSubmatch(ts.ReadFile("stdout"))
				if match == nil {
					ts.Fatalf("standard output has no match")
				}
				ts.Setenv(args[0], match[1])
			},
			// isjson fails unless standard output is one JSON value.
			"isjson": func(ts *testscript.TestScript, _ bool, _ []string) {
				if !jsontext.Value(ts.ReadFile("stdout")).IsValid() {
					ts.Fatalf("standard output is not JSON")
				}
			},
			// manage FILE stores a managed config under the GUID the-guid.
			"manage": func(ts *testscript.TestScript, _ bool, args []string) {
				servicesOf(ts).cloud.SetAdapterConfig("the-guid", ts.ReadFile(args[0]))
			},
		},
	})
}

const goodYAML = `servicenow:
  base_url: $SERVICENOW
  username: lc.collector
  password: sim-password
  client_options: $CLIENT
`

func setUpScript(env *testscript.Env) error {
	s := newServices(onLoopback(env.Defer))
	s.insert(3, 10*time.Minute, time.Minute)
	s.cloud.SetSecret("password", instance.Password, true)
	env.Values["services"] = s
	env.Vars = append(env.Vars,
		"XDG_STATE_HOME="+filepath.Join(env.WorkDir, "home"),
		"SERVICENOW="+s.instanceURL, "LC_API_URL="+s.cloudURL, "LC_JWT_URL="+s.cloudURL+"/jwt", "USP="+s.socketURL(),
		"OID="+cloud.OID, "KEY="+cloud.InstallationKey, "API_KEY="+cloud.APIKey,
		`CLIENT={"identity": {"oid": "`+cloud.OID+`", "installation_key": "`+cloud.InstallationKey+`"}, `+
			`"platform": "json", "sensor_seed_key": "test", "dest_url": "`+s.socketURL()+`"}`)
	err := os.WriteFile(filepath.Join(env.WorkDir, "good.yaml"), []byte(goodYAML), 0o600)
	files, _ := os.ReadDir(env.WorkDir)
	for _, file := range files {
		path := filepath.Join(env.WorkDir, file.Name())
		if strings.HasSuffix(path, ".yaml") || strings.HasSuffix(path, ".json") {
			text, errRead := os.ReadFile(path)
			err = errors.Join(err, errRead, os.WriteFile(path, []byte(os.Expand(string(text), env.Getenv)), 0o600))
		}
	}
	return err
}

func servicesOf(ts *testscript.TestScript) *services {
	s, _ := ts.Value("services").(*services)
	return s
}

// scriptExits is the command "exits CODE ARGS...", which runs lc_adapter. In
// every run, neither output may hold any secret that the scripts use.
func scriptExits(ts *testscript.TestScript, _ bool, args []string) {
	code := 0
	err := ts.Exec("lc_adapter", args[1:]...)
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		code, err = exit.ExitCode(), nil
	}
	ts.Check(err)
	if strconv.Itoa(code) != args[0] {
		ts.Fatalf("the exit code is %d", code)
	}
	secrets := []string{
		"hunter2", "the-guid",
		instance.Password, instance.ClientSecret, instance.APIKey,
		cloud.InstallationKey, cloud.APIKey,
	}
	for _, secret := range secrets {
		if strings.Contains(ts.ReadFile("stdout")+ts.ReadFile("stderr"), secret) {
			ts.Fatalf("the secret %q was printed", secret)
		}
	}
}
