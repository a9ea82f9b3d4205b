package service

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"path/filepath"
	"syscall"
	"time"
	"unsafe"

	"golang.org/x/sys/windows"
	"golang.org/x/sys/windows/svc"
	"golang.org/x/sys/windows/svc/mgr"

	"github.com/uspadapters/usp-adapters/internal/adapter"
)

// System returns the Service Control Manager.
func System() Manager { return windowsServices{} }

const (
	stopLimit      = adapter.DrainLimit + 15*time.Second
	restartDelay   = 10 * time.Second
	exitAndRestart = 1

	// Administrators own the folder, and only they and SYSTEM may enter.
	folderAccess = "O:BAD:P(A;OICI;FA;;;SY)(A;OICI;FA;;;BA)"
)

// windowsServices is the Service Control Manager.
type windowsServices struct{}

func (windowsServices) Folder(name string) (string, error) {
	dir, err := windows.KnownFolderPath(windows.FOLDERID_ProgramData, 0)
	if err != nil {
		return "", fmt.Errorf("find ProgramData: %w", err)
	}
	for _, part := range []string{"lc_adapter", name} {
		dir = filepath.Join(dir, part)
		if err := makePrivate(dir); err != nil {
			return "", explain("prepare "+dir, err)
		}
	}
	return dir, nil
}

// makePrivate creates a folder that is closed to users. Any of them may create
// one in ProgramData, and a service must not write where they have left links.
func makePrivate(dir string) error {
	access, err := windows.SecurityDescriptorFromString(folderAccess)
	if err != nil {
		return err
	}
	path, err := windows.UTF16PtrFromString(dir)
	if err != nil {
		return err
	}
	attributes := &windows.SecurityAttributes{SecurityDescriptor: access}
	attributes.Length = uint32(unsafe.Sizeof(*attributes))
	if err := windows.CreateDirectory(path, attributes); !errors.Is(err, windows.ERROR_ALREADY_EXISTS) {
		return err
	}
	found, err := windows.GetNamedSecurityInfo(dir, windows.SE_FILE_OBJECT, windows.OWNER_SECURITY_INFORMATION)
	if err != nil {
		return err
	}
	owner, _, err := found.Owner()
	if err != nil {
		return err
	}
	if !isAdministratorsOrSystem(owner) {
		return errors.New("it belongs to neither Administrators nor SYSTEM: move it away")
	}
	return nil
}

func isAdministratorsOrSystem(owner *windows.SID) bool {
	if owner == nil {
		return false
	}
	return owner.IsWellKnown(windows.WinBuiltinAdministratorsSid) || owner.IsWellKnown(windows.WinLocalSystemSid)
}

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
	// The last action stands for every later failure too.
	err = service.SetRecoveryActions([]mgr.RecoveryAction{{Type: mgr.ServiceRestart, Delay: restartDelay}}, 0)
	if err == nil {
		err = service.Start()
	}
	if err != nil {
		return errors.Join(explain("start the service "+name, err), service.Delete())
	}
	return nil
}

func (windowsServices) Remove(name string) error {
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
	deadline := time.Now().Add(stopLimit)
	for {
		status, err := service.Query()
		switch {
		case err != nil:
			return explain("stop the service "+name, err)
		case status.State == svc.Stopped:
			return explain("remove the service "+name, service.Delete())
		case time.Now().After(deadline):
			return fmt.Errorf("the service %s has not stopped in %s: see its log, and try again", name, stopLimit)
		case status.State == svc.Running:
			_, _ = service.Control(svc.Stop) // The next query tells whether it took.
		}
		time.Sleep(300 * time.Millisecond)
	}
}

func (windowsServices) Run(name string, work func(context.Context) int) error {
	return explain("run as the service "+name, svc.Run(name, serviceHandler(work)))
}

// serviceHandler works until its context ends, and returns an exit code.
type serviceHandler func(context.Context) int

func (h serviceHandler) Execute(
	_ []string, requests <-chan svc.ChangeRequest, changes chan<- svc.Status,
) (bool, uint32) {
	// Go turns a user's logging off into SIGTERM, so no signal ends a service, or the process.
	signal.Reset()
	signal.Notify(make(chan os.Signal, 1), os.Interrupt, syscall.SIGTERM)
	ctx, stop := context.WithCancel(context.Background())
	defer stop()
	exited := make(chan int)
	go func() { exited <- h(ctx) }()
	// Shutdown allows a few seconds only; the notice before it leaves time to drain.
	status := svc.Status{State: svc.Running, Accepts: svc.AcceptStop | svc.AcceptPreShutdown}
	for {
		changes <- status
		select {
		case request := <-requests:
			asksToStop := request.Cmd == svc.Stop || request.Cmd == svc.PreShutdown
			if asksToStop && status.State == svc.Running {
				status = svc.Status{State: svc.StopPending, WaitHint: uint32(stopLimit.Milliseconds())}
				stop()
			}
		case code := <-exited:
			if code == exitAndRestart && status.State == svc.Running {
				// Windows restarts a service that ends without a word, and leaves one that reports its code.
				os.Exit(code)
			}
			return code != 0, uint32(code)
		}
	}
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
