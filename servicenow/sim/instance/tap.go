package instance

import "sync"

// Tap notes each table request, and lets a test change how they fail while the instance runs.
// Give its Answer as Options.Fault. The zero value spoils no request. It is safe for concurrent use.
type Tap struct {
	mu       sync.Mutex
	requests []Request
	fault    func(Request) Fault
}

// Answer notes a request, and returns its fault or nil.
func (t *Tap) Answer(r Request) Fault {
	t.mu.Lock()
	t.requests = append(t.requests, r)
	fault := t.fault
	t.mu.Unlock()

	if fault == nil {
		return nil
	}
	return fault(r)
}

// SetFault has fault asked about each request from now on, perhaps about several at once. With nil, none is spoilt.
func (t *Tap) SetFault(fault func(Request) Fault) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.fault = fault
}

// TakeRequests returns those that have been noted since the last call.
func (t *Tap) TakeRequests() []Request {
	t.mu.Lock()
	defer t.mu.Unlock()
	requests := t.requests
	t.requests = nil
	return requests
}
