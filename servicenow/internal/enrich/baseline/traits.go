package baseline

import "time"

// These are facts that a lookup or an earlier event has told, and that must outlast a restart.

func machineKey(user string) key { return keyOf(user, "is a machine") }

// SetMachine notes whether an account is an integration's.
func (b *Baseline) SetMachine(at time.Time, user string, isMachine bool) {
	k := machineKey(user)
	if isMachine {
		b.count(at, k)
		return
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.usageOf(k).Days > 0 {
		b.put(k, usage{times: times{LastHour: hourOf(at)}})
	}
}

// WasMachine returns what SetMachine was last told, or false.
func (b *Baseline) WasMachine(user string) bool { return b.has(machineKey(user)) }

func publicQueryACLKey(id string) key { return keyOf(id, "is public on queries").lasting() }

// SetPublicQueryACL notes that an ACL has had the role public while it only guarded queries, and so opened nothing.
func (b *Baseline) SetPublicQueryACL(at time.Time, id string) { b.count(at, publicQueryACLKey(id)) }

// WasPublicQueryACL reports whether SetPublicQueryACL has been told of an ACL.
func (b *Baseline) WasPublicQueryACL(id string) bool { return b.has(publicQueryACLKey(id)) }
