package instance

import (
	"cmp"
	"net/http"
	"strings"
	"time"
)

const (
	failuresToLock = 5
	lockout        = 15 * time.Minute
)

// account is the state of the one user.
type account struct {
	failures    int // in a row
	lockedUntil time.Time
}

func (a *account) locked() bool { return time.Now().Before(a.lockedUntil) }

// authenticate counts a table request and checks its credentials. A session
// cookie is not one, so a changed password or revoked token tells at once.
func (in *Instance) authenticate(r *http.Request) bool {
	in.mu.Lock()
	defer in.mu.Unlock()
	in.stats.Requests++
	if user, password, ok := r.BasicAuth(); ok {
		return in.loginLocked(user, password)
	}
	authorization := r.Header.Get("Authorization")
	if token, ok := strings.CutPrefix(authorization, "Bearer "); ok {
		return in.tokens.access.is(token) && !in.account.locked()
	}
	if key := r.Header.Get("x-sn-apikey"); key != "" {
		return key == APIKey && !in.account.locked()
	}
	return authorization == "" && in.options.AllowAnonymous
}

func (in *Instance) loginLocked(user, password string) bool {
	a := &in.account
	if user == Username && !a.locked() {
		if password == cmp.Or(in.options.Password, Password) {
			a.failures = 0
			return true
		}
		a.failures++
		if a.failures == failuresToLock {
			*a = account{lockedUntil: time.Now().Add(lockout)}
		}
	}
	in.stats.FailedLogins++
	return false
}
