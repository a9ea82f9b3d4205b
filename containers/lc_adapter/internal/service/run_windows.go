package service

import (
	"context"
	"os"
	"os/signal"
	"sync"
	"syscall"

	"golang.org/x/sys/windows/svc"
	"golang.org/x/sys/windows/svc/eventlog"
)

func (windowsServices) Run(name string, work Work) error {
	return explain("run as the service "+name, svc.Run(name, serviceHandler(work)))
}

func (windowsServices) ReportEvent(name, message string) {
	const eventID = 1
	log, err := eventlog.Open(eventSource)
	if err == nil {
		_ = log.Error(eventID, "The service "+name+" cannot start: "+message) // There is nowhere else to say it.
		_ = log.Close()
	}
}

type serviceHandler Work

func (work serviceHandler) Execute(
	_ []string, requests <-chan svc.ChangeRequest, changes chan<- svc.Status,
) (bool, uint32) {
	// Go turns a user's logging off into SIGTERM, so no signal ends a service, or the process.
	signal.Reset()
	signal.Notify(make(chan os.Signal, 1), os.Interrupt, syscall.SIGTERM)
	ctx, stop := context.WithCancel(context.Background())
	defer stop()
	started := make(chan struct{}, 1)
	exited := make(chan int)
	go func() { exited <- work(ctx, sync.OnceFunc(func() { started <- struct{}{} })) }()

	status := svc.Status{State: svc.StartPending, WaitHint: uint32(startLimit.Milliseconds())}
	for {
		changes <- status
		select {
		case <-started:
			// Shutdown allows a few seconds only; the notice before it leaves time to drain.
			status = svc.Status{State: svc.Running, Accepts: svc.AcceptStop | svc.AcceptPreShutdown}
		case request := <-requests:
			asksToStop := request.Cmd == svc.Stop || request.Cmd == svc.PreShutdown
			if asksToStop && status.State == svc.Running {
				status = svc.Status{State: svc.StopPending, WaitHint: uint32(stopLimit.Milliseconds())}
				stop()
			}
		case code := <-exited:
			if code == exitAndRestart && status.State != svc.StopPending {
				exitForRestart(changes)
			}
			return code != 0, uint32(code)
		}
	}
}

// exitForRestart ends the process. Windows restarts a running service that ends without a word, and leaves one
// that reports its code. A start that fails, as at a boot without a network, must be tried again too.
func exitForRestart(changes chan<- svc.Status) {
	changes <- svc.Status{State: svc.Running}
	changes <- svc.Status{State: svc.Running} // The channel takes this once Windows has the first.
	os.Exit(exitAndRestart)
}
