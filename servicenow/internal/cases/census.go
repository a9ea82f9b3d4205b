package cases

import (
	"slices"
	"strings"

	"github.com/uspadapters/usp-adapters/servicenow/internal/activity"
	"github.com/uspadapters/usp-adapters/servicenow/internal/catalog"
)

const (
	// manyAccounts is how many share an address that is taken for an office's.
	manyAccounts = 8
	// maxInCensus bounds its addresses, and its accounts.
	maxInCensus = 100_000
)

// Census notes who works where, while there is too little history for the adapter to know.
// The zero value is ready for use.
type Census struct {
	accountsAt map[string][]string // by address
	homes      map[string]home     // by AccountKey
}

// home is where an account was first seen.
type home struct {
	address string
	since   int64
}

// Note takes a request or a login, in any order.
func (c *Census) Note(actor string, p Place, at int64) {
	if p.Standing != activity.UnprovenNetwork || actor == "" || actor == catalog.Guest {
		return
	}
	if c.homes == nil {
		c.accountsAt, c.homes = map[string][]string{}, map[string]home{}
	}
	key := AccountKey(actor)

	known, isKnown := c.homes[key]
	if (isKnown && at < known.since) || (!isKnown && len(c.homes) < maxInCensus) {
		c.homes[strings.Clone(key)] = home{address: strings.Clone(p.Address), since: at}
	}

	others, isKnown := c.accountsAt[p.Address]
	hasRoom := len(others) < manyAccounts && (isKnown || len(c.accountsAt) < maxInCensus)
	if hasRoom && !slices.Contains(others, key) {
		c.accountsAt[strings.Clone(p.Address)] = append(others, strings.Clone(key))
	}
}

func (c *Census) isShared(address string) bool { return len(c.accountsAt[address]) == manyAccounts }

// isHomeOf reports whether an account was first seen at an address, well before a case began.
func (c *Census) isHomeOf(actor, address string, caseBegan int64) bool {
	known := c.homes[AccountKey(actor)]
	return known.address == address && known.since < caseBegan-sittingLasts
}
