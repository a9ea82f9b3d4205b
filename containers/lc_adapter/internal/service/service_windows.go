package service

import (
	"errors"
	"fmt"
	"os"
	"time"

	"golang.org/x/sys/windows"
	"golang.org/x/sys/windows/svc"
	"golang.org/x/sys/windows/svc/eventlog"
	"golang.org/x/sys/windows/svc/mgr"

	"github.com/uspadapters/usp-adapters/internal/adapter"
)

// System returns the Service Control Manager.
func System() Manager { return windowsServices{} }

const (
	stopLimit      = adapter.DrainLimit + 15*time.Second
	restartDelay   = 10 * time.Second
	exitAndRestart = 1

	// eventSource is the name under which all our services write to the Application log.
	eventSource = "lc_adapter"
)

// windowsServices is the Service Control Manager.
type windowsServices struct{}

func (windowsServices) Install(name string, args []string) error {
	binary, err := os.Executable()
	if err != nil {
		return err
	}
	manager, err := mgr.Connect()
	if err != nil {
		return explain("reach the service manager", err)
	}
	defer func() { _ = manager.Disconnect() }()
	service, err := manager.CreateService(name, binary, mgr.Config{
		DisplayName: "LimaCharlie Adapter - " + name,
		Description: "Ships a service's logs to LimaCharlie.",
		StartType:   mgr.StartAutomatic,
	}, args...)
	if err != nil {
		return explain("install the service "+name, err)
	}
	defer service.Close()
	// This fails if the source is known already. An unknown one's messages are shown too, if less neatly.
	_ = eventlog.InstallAsEventCreate(eventSource, eventlog.Error)
	// The last action stands for every later failure too.
	err = service.SetRecoveryActions([]mgr.RecoveryAction{{Type: mgr.ServiceRestart, Delay: restartDelay}}, 0)
	if err != nil {
		return errors.Join(explain("install the service "+name, err), service.Delete())
	}
	return nil
}

func (windowsServices) Start(name string) error {
	return withService(name, func(service *mgr.Service) error {
		return explain("start the service "+name, service.Start())
	})
}

func (windowsServices) Status(name string) (status Status, err error) {
	err = withService(name, func(service *mgr.Service) error {
		status, err = statusOf(service)
		return explain("ask after the service "+name, err)
	})
	return status, err
}

func (windowsServices) Remove(name string) error {
	return withService(name, func(service *mgr.Service) error {
		deadline := time.Now().Add(stopLimit)
		for {
			status, err := statusOf(service)
			switch {
			case err != nil:
				return explain("stop the service "+name, err)
			case status.Phase == Stopped:
				return explain("remove the service "+name, service.Delete())
			case time.Now().After(deadline):
				return fmt.Errorf("the service %s has not stopped in %s: see its log, and try again", name, stopLimit)
			case status.Phase == Running:
				_, _ = service.Control(svc.Stop) // The next query tells whether it took.
			}
			time.Sleep(pollInterval)
		}
	})
}

// withService lends an installed service to use.
func withService(name string, use func(*mgr.Service) error) error {
	manager, err := mgr.Connect()
	if err != nil {
		return explain("reach the service manager", err)
	}
	defer func() { _ = manager.Disconnect() }()
	service, err := manager.OpenService(name)
	if err != nil {
		return explain("open the service "+name, err)
	}
	defer service.Close()
	return use(service)
}

func statusOf(service *mgr.Service) (Status, error) {
	status, err := service.Query()
	switch {
	case err != nil:
		return Status{}, err
	case status.State == svc.Stopped:
		return Status{Phase: Stopped, ExitCode: exitCodeOf(status)}, nil
	case hasEnded(status.ProcessId): // The manager is yet to notice.
		return Status{Phase: Stopped, ExitCode: exitAndRestart}, nil
	case status.State == svc.StartPending:
		return Status{Phase: Starting}, nil
	}
	return Status{Phase: Running}, nil
}

// exitCodeOf returns the code of a service that has stopped.
func exitCodeOf(status svc.Status) int {
	switch windows.Errno(status.Win32ExitCode) {
	case windows.ERROR_SUCCESS:
		return 0
	case windows.ERROR_SERVICE_SPECIFIC_ERROR:
		return int(status.ServiceSpecificExitCode)
	}
	return exitAndRestart // It has ended without a word.
}

// hasEnded reports whether a process is known to be over. A service that is starting may have none yet.
func hasEnded(processID uint32) bool {
	if processID == 0 {
		return false
	}
	process, err := windows.OpenProcess(windows.SYNCHRONIZE, false, processID)
	if err != nil {
		return errors.Is(err, windows.ERROR_INVALID_PARAMETER) // No process has that id.
	}
	defer func() { _ = windows.CloseHandle(process) }()
	outcome, _ := windows.WaitForSingleObject(process, 0)
	return outcome == windows.WAIT_OBJECT_0
}

// explain adds what was being done to an error, and the fix if one is known.
func explain(doing string, err error) error {
	switch {
	case err == nil:
		return nil
	case errors.Is(err, windows.ERROR_ACCESS_DENIED), errors.Is(err, windows.ERROR_INVALID_OWNER):
		return fmt.Errorf("%s: %w; use a prompt that runs as administrator", doing, err)
	case errors.Is(err, windows.ERROR_SERVICE_EXISTS):
		err = fmt.Errorf("%s: it exists already; use -remove:NAME first, which keeps its state", doing)
		return adapter.Mark(adapter.ErrConfig, err)
	case errors.Is(err, windows.ERROR_FAILED_SERVICE_CONTROLLER_CONNECT):
		err = fmt.Errorf("%s: only Windows itself uses -run:NAME; leave it out to run in this window", doing)
		return adapter.Mark(adapter.ErrConfig, err)
	}
	return fmt.Errorf("%s: %w", doing, err)
}
