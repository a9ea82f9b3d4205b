package main

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/uspadapters/usp-adapters/containers/lc_adapter/internal/service"
	"github.com/uspadapters/usp-adapters/internal/expect"
	"github.com/uspadapters/usp-adapters/internal/host"
	"github.com/uspadapters/usp-adapters/internal/sim/cloud"
)

// fakeServices keeps the command line of each installed service.
type fakeServices struct {
	root      string
	installed map[string][]string
	code      int // of the last run

	folderErr error
	startErr  error
	told      []string
	// life, unless it is nil, takes the place of a service that runs from the moment it is installed.
	life        func(age time.Duration) service.Status
	installedAt time.Time
}

func (f *fakeServices) Folder(name string) (string, error) {
	dir := filepath.Join(f.root, name)
	return dir, errors.Join(os.MkdirAll(dir, 0o700), f.folderErr)
}

func (f *fakeServices) Start(string) error { return f.startErr }

func (f *fakeServices) ReportEvent(name, message string) { f.told = append(f.told, name+": "+message) }

func (f *fakeServices) Status(string) (service.Status, error) {
	if f.life == nil {
		return service.Status{Phase: service.Running}, nil
	}
	return f.life(time.Since(f.installedAt)), nil
}

func (f *fakeServices) Install(name string, args []string) error {
	f.installed[name] = args
	f.installedAt = time.Now()
	return nil
}

func (f *fakeServices) Remove(name string) error {
	if f.installed[name] == nil {
		return errors.New("no such service")
	}
	delete(f.installed, name)
	return nil
}

func (f *fakeServices) Run(_ string, work service.Work) error {
	stopped, stop := context.WithCancel(context.Background())
	stop()
	f.code = work(stopped, func() {})
	return nil
}

// serviceSetup moves to a new folder that holds two configs.
func serviceSetup(t *testing.T) *fakeServices {
	t.Helper()
	t.Chdir(t.TempDir())
	const plain = "servicenow:\n  base_url: http://127.0.0.1:1\n  username: u\n  password: p\n  output: stdout\n"
	for name, text := range map[string]string{"plain.yaml": plain, "stateful.yaml": plain + "  state_dir: elsewhere\n"} {
		if err := os.WriteFile(name, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	return &fakeServices{root: t.TempDir(), installed: map[string][]string{}}
}

func serviceLaunch(t *testing.T, services service.Manager, wantCode int, wantText string, args ...string) {
	t.Helper()
	var out strings.Builder
	p := newProgram(host.Host{StateDir: "from-the-image", Stdout: &out, Stderr: &out})
	p.services = services
	if code := p.main(t.Context(), args); code != wantCode || !strings.Contains(out.String(), wantText) {
		t.Errorf("%q: exit %d with %q; want exit %d with %q", args, code, out.String(), wantCode, wantText)
	}
}

func TestServiceCommandsAreRefusedOutsideWindows(t *testing.T) {
	for _, command := range []string{"-install:a", "-remove:a", "-run:a", "-install"} {
		serviceLaunch(t, nil, exitConfig, "is for Windows services", command, "servicenow")
	}
}

func TestServiceIsInstalledWithAbsolutePathsAndRemoved(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		services := serviceSetup(t)
		here, _ := os.Getwd()
		serviceLaunch(t, services, 0, service.LogName,
			"-install:my logs", "servicenow", "plain.yaml", "state_dir=state", "name=a b")
		want := []string{
			"-run:my logs",
			"servicenow",
			filepath.Join(here, "plain.yaml"),
			"state_dir=" + filepath.Join(here, "state"),
			"name=a b",
		}
		if got := services.installed["my logs"]; !slices.Equal(got, want) {
			t.Errorf("installed %q, want %q", got, want)
		}
		serviceLaunch(t, services, 0, "Removed", "-remove:my logs")
		serviceLaunch(t, services, exitFailure, "no such service", "-remove:my logs")
	})
}

func TestServiceIsInstalledFromAFileThatNamesItsType(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		services := serviceSetup(t)
		here, _ := os.Getwd()
		serviceLaunch(t, services, exitConfig, "missing.yaml", "-install:a", "missing.yaml")
		serviceLaunch(t, services, 0, "Installed", "-install:a", "plain.yaml", "name=b")
		want := []string{"-run:a", filepath.Join(here, "plain.yaml"), "name=b"}
		expectEqual(t, "the command line", services.installed["a"], want)

		t.Chdir(t.TempDir())
		serviceLaunch(t, services, 0, "", services.installed["a"]...)
		log, _ := os.ReadFile(filepath.Join(services.root, "a", service.LogName))
		if services.code != 0 || !strings.Contains(string(log), "adapter stopped") {
			t.Errorf("the service exits %d, with the log:\n%s", services.code, log)
		}
	})
}

func TestServiceThatCannotStartIsNotInstalled(t *testing.T) {
	services := serviceSetup(t)
	for _, name := range []string{"", "..", `a\b`, "a/b", "a.", strings.Repeat("a", 81)} {
		serviceLaunch(t, services, exitConfig, "write -install:NAME", "-install:"+name, "servicenow", "plain.yaml")
	}
	serviceLaunch(t, services, exitConfig, "name a config file", "-install:a")
	serviceLaunch(t, services, exitConfig, "missing.yaml", "-install:a", "servicenow", "missing.yaml")
	serviceLaunch(t, services, exitConfig, "page_size", "-install:a", "servicenow", "plain.yaml", "page_size=many")
	if len(services.installed) > 0 {
		t.Errorf("installed %q", services.installed)
	}
}

func TestServiceKeepsStateAndLogInItsFolder(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		services := serviceSetup(t)
		serviceLaunch(t, services, 0, "", "-install:a", "servicenow", "plain.yaml")
		t.Chdir(t.TempDir())
		serviceLaunch(t, services, 0, "", services.installed["a"]...)
		serviceLaunch(t, services, 0, "", "-run:a", "servicenow", "missing.yaml")
		if services.code != exitConfig {
			t.Errorf("a service without its config exits %d", services.code)
		}
		if _, err := os.Stat(filepath.Join(services.root, "a", "stdout.db")); err != nil {
			t.Error(err)
		}
		log, _ := os.ReadFile(filepath.Join(services.root, "a", service.LogName))
		if !strings.Contains(string(log), "adapter stopped") || !strings.Contains(string(log), "missing.yaml") {
			t.Errorf("the log lacks one of the two runs:\n%s", log)
		}
	})
}

func TestServiceWithBadHostSettingsIsNotInstalled(t *testing.T) {
	inBubble(t, func(t *testing.T, b *bubble) {
		services := serviceSetup(t)
		install := func(more ...string) []string {
			return append([]string{"-install:a", "cloud", "oid=" + cloud.OID, "conf_guid=guid"}, more...)
		}
		for _, record := range []string{"", b.document(nil)} {
			if record != "" {
				b.cloud.SetAdapterConfig("guid", record)
			}
			serviceLaunch(t, services, exitConfig, "page_size", install("page_size=many")...)
			serviceLaunch(t, services, exitConfig, "page_size: must be", install("page_size=-1")...)
			serviceLaunch(t, services, exitConfig, "preset", install("preset=securty")...)
		}
		expectEqual(t, "services installed", len(services.installed), 0)

		// On its own this feed lacks its time column, but the record names another.
		feeds := []any{map[string]any{"table": "sys_user", "timestamp_field": "sys_updated_on"}}
		b.cloud.SetAdapterConfig("guid", b.document(map[string]any{"feeds": feeds}))
		serviceLaunch(t, services, 0, "Installed", install("feeds[0].fields=sys_id,sys_updated_on,sys_mod_count")...)
	})
}

func TestInstallWaitsAndSaysWhyTheServiceHasStopped(t *testing.T) {
	const lastWords = "ServiceNow refused the login"
	for name, test := range map[string]struct {
		startsAfter, stopsAfter time.Duration
		exitCode                int
		writesLog, losesFolder  bool
		want                    string
	}{
		"refused once it runs": {stopsAfter: 6 * time.Second, exitCode: exitCredentials, writesLog: true, want: lastWords},
		"a slow start that fails": {
			startsAfter: time.Hour, stopsAfter: time.Minute, exitCode: exitConfig, writesLog: true, want: lastWords,
		},
		"a crash":             {stopsAfter: time.Second, exitCode: exitFailure, want: "Application event log"},
		"a folder that fails": {exitCode: exitFailure, losesFolder: true, want: "could not open its log: it is closed"},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				services := serviceSetup(t)
				dir, _ := services.Folder("a")
				logFile := filepath.Join(dir, service.LogName)
				const earlierRun = "adapter stopped\n"
				expect.NoError(t, os.WriteFile(logFile, []byte(earlierRun), 0o600))
				services.life = func(age time.Duration) service.Status {
					switch {
					case age < min(test.startsAfter, test.stopsAfter):
						return service.Status{Phase: service.Starting}
					case age < test.stopsAfter:
						return service.Status{Phase: service.Running}
					case test.writesLog:
						expect.NoError(t, os.WriteFile(logFile, []byte(earlierRun+lastWords), 0o600))
					case test.losesFolder:
						services.folderErr = errors.New("it is closed")
					}
					return service.Status{Phase: service.Stopped, ExitCode: test.exitCode}
				}
				serviceLaunch(t, services, test.exitCode, test.want, "-install:a", "plain.yaml")
				expectEqual(t, "services left installed", len(services.installed), 0)
			})
		})
	}
}

func TestInstallTellsAFinishedRunAndAHangingStartFromAService(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		services := serviceSetup(t)
		services.life = func(time.Duration) service.Status { return service.Status{Phase: service.Stopped} }
		serviceLaunch(t, services, 0, "has finished its run", "-install:a", "plain.yaml")
		services.life = func(time.Duration) service.Status { return service.Status{Phase: service.Starting} }
		serviceLaunch(t, services, exitFailure, "still starting after 5m", "-install:b", "plain.yaml")
	})
}

func TestServiceThatTheSystemCannotStartIsRemoved(t *testing.T) {
	services := serviceSetup(t)
	services.startErr = errors.New("it did not respond")
	serviceLaunch(t, services, exitFailure, "it did not respond\nIt wrote nothing", "-install:a", "plain.yaml")
	expectEqual(t, "services left installed", len(services.installed), 0)
}

func TestServiceThatCannotOpenItsFolderTellsTheSystem(t *testing.T) {
	services := serviceSetup(t)
	services.folderErr = errors.New("it is closed")
	serviceLaunch(t, services, 0, "", "-run:a", "plain.yaml")
	expectEqual(t, "the exit code", services.code, exitFailure)
	expectEqual(t, "the system's log", services.told, []string{"a: it is closed"})
}
