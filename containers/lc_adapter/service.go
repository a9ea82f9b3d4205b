package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/uspadapters/usp-adapters/internal/adapter"
)

// serviceManager is the system's keeper of services. Only Windows has one here.
type serviceManager interface {
	// folder returns where a service keeps its state and log, and creates it if need be.
	folder(name string) (string, error)
	// install registers this binary to be run with args at each boot, and starts it.
	install(name string, args []string) error
	// remove stops a service and unregisters it.
	remove(name string) error
	// run calls work as the service, with a context that ends when it is told to stop.
	run(name string, work func(context.Context) int) error
}

const (
	serviceLog    = "lc_adapter.log"
	maxServiceLog = 10 << 20
)

// A service's name is also that of its folder.
var serviceName = regexp.MustCompile(`^[\pL\pN_]([\pL\pN_. -]{0,78}[\pL\pN_-])?$`)

// launch is main, with what it takes to be a service or a container. services may be nil.
func (p *program) launch(ctx context.Context, services serviceManager, args []string) int {
	var verb, name string
	if len(args) > 0 {
		verb, name, _ = strings.Cut(args[0], ":")
	}
	var err error
	switch {
	case !slices.Contains([]string{"-install", "-remove", "-run"}, verb) || slices.Contains(args, "--help"):
		return p.main(ctx, p.withStateDir(args, p.getenv(defaultStateDir)))
	case services == nil:
		err = usagef("%s:NAME is for Windows services; on Linux use containers/systemd/lc_adapter.service, as docs/install.md shows", verb)
	case !serviceName.MatchString(name):
		err = usagef("write %s:NAME, with a name of up to 80 letters, digits, spaces, dots, dashes and underscores", verb)
	case verb == "-install":
		err = p.installService(services, name, args[1:])
	case verb == "-run":
		err = services.run(name, func(ctx context.Context) int { return p.runService(ctx, services, name, args[1:]) })
	default:
		if err = services.remove(name); err == nil {
			fmt.Fprintf(p.stdout, "Removed the service %s. Its state and log are kept.\n", name)
		}
	}
	return p.serviceExit(err)
}

// serviceExit reports the outcome of a request to the service manager.
func (p *program) serviceExit(err error) int {
	if err == nil {
		return 0
	}
	fmt.Fprintln(p.stderr, "lc_adapter:", strings.ReplaceAll(err.Error(), "\n", "\n  "))
	if errors.Is(err, adapter.ErrConfig) {
		return exitConfig
	}
	return exitFailure
}

func (p *program) installService(services serviceManager, name string, args []string) error {
	args, err := absolutePaths(args)
	if err != nil {
		return err
	}
	dir, err := services.folder(name)
	if err != nil {
		return err
	}
	// A fault is better shown now than in the log. The service will not have this shell's variables.
	service := &program{types: p.types, stdout: p.stdout, stderr: p.stderr}
	pl, err := service.read(service.withStateDir(args, dir))
	if err == nil {
		err = service.report(pl)
	}
	if err != nil {
		return err
	}
	if err := services.install(name, append([]string{"-run:" + name}, args...)); err != nil {
		return err
	}
	fmt.Fprintf(p.stdout, "Installed and started the service %s. Its log is %s.\n", name, filepath.Join(dir, serviceLog))
	return nil
}

// runService adds state_dir at each start, and not once at installation, so that
// it yields to one that is later written into the config file.
func (p *program) runService(ctx context.Context, services serviceManager, name string, args []string) int {
	dir, err := services.folder(name)
	if err != nil {
		return p.serviceExit(err)
	}
	log, err := openServiceLog(filepath.Join(dir, serviceLog))
	if err != nil {
		return p.serviceExit(err)
	}
	defer log.Close()
	defer func(stderr *os.File) { os.Stderr = stderr }(os.Stderr)
	os.Stderr = log // It is where adapters make their loggers write.
	service := &program{types: p.types, environ: p.environ, stdout: log, stderr: log}
	return service.main(ctx, service.withStateDir(args, dir))
}

// openServiceLog appends to a log, or sets it aside if it has grown large.
func openServiceLog(path string) (*os.File, error) {
	if info, err := os.Stat(path); err == nil && info.Size() > maxServiceLog {
		_ = os.Rename(path, path+".1") // If a viewer holds it open, it grows until the next start.
	}
	return os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
}

// absolutePaths frees the config file and state_dir of TYPE ... from the working directory.
func absolutePaths(args []string) (_ []string, err error) {
	args = slices.Clone(args)
	for i := 1; i < len(args) && err == nil; i++ {
		key, value, _ := strings.Cut(args[i], "=")
		if file, _ := splitFile(args[1:]); i == 1 && file != "" {
			args[i], err = filepath.Abs(file)
		} else if strings.TrimLeft(key, "-") == "state_dir" && value != "" && !strings.Contains(value, "://") {
			value, err = filepath.Abs(value)
			args[i] = key + "=" + value
		}
	}
	return args, err
}
