package cases

import (
	"fmt"
	"testing"

	"github.com/uspadapters/usp-adapters/internal/expect"
	"github.com/uspadapters/usp-adapters/servicenow/internal/activity"
	"github.com/uspadapters/usp-adapters/servicenow/internal/rules"
)

func act(actor string, from Place, at int64) Act {
	return Act{Actor: actor, Place: from, Time: monday + at}
}

// verdictOn says "ours", "not ours", or why the last of some acts may not be a case's.
func verdictOn(census *Census, signals []Signal, acts ...Act) (verdict string) {
	c := &Case{}
	for i := range signals {
		c.Signals = append(c.Signals, &signals[i])
	}
	trail := TrailOf(c, census)
	for _, a := range acts {
		switch belongs, doubt := trail.Follow(a); {
		case !belongs:
			verdict = "not ours"
		case doubt == "":
			verdict = "ours"
		default:
			verdict = doubt
		}
	}
	return verdict
}

func TestATrailHasTheIntrudersActsAndNotTheOwners(t *testing.T) {
	signals := []Signal{strong("script", "dana", hideout.in("s9"), 0).runningCode()}
	nextDoor := Place{Address: "203.0.113.2", Standing: activity.NewNetwork}
	create := act("dana", hideout, Minute)
	create.Account, create.Handover = "svc", rules.Created
	unsigned := func(at int64) Act { return Act{Time: monday + at, IsChange: true} }
	contested := act("dana", office, Minute)
	contested.Rival = hideout

	removal := func(actor string, from Place) Act {
		signed := act(actor, from, Hour)
		signed.Signals, signed.IsRemoval = []string{"script"}, true
		return signed
	}

	for name, tt := range map[string]struct {
		acts []Act
		want string
	}{
		"from the foothold, days before":      {[]Act{act("dana", hideout, -3*Day)}, "ours"},
		"from there, too long before":         {[]Act{act("dana", hideout, -8*Day)}, "not ours"},
		"from next door":                      {[]Act{act("dana", nextDoor, Hour)}, "ours"},
		"another account from there":          {[]Act{act("sam", hideout, Hour)}, "ours"},
		"a guest from there":                  {[]Act{act("guest", hideout, Hour)}, "ours"},
		"a stranger next door":                {[]Act{act("sam", nextDoor, Hour)}, doubtOfStranger},
		"the owner, in the stolen session":    {[]Act{act("dana", office.in("s9"), Minute)}, "not ours"},
		"a colleague":                         {[]Act{act("sam", office, Minute)}, "not ours"},
		"from another unfamiliar network":     {[]Act{act("dana", hotel, Hour)}, doubtOfNetwork},
		"the session goes on there":           {[]Act{act("dana", hotel.in("s9"), Hour)}, "ours"},
		"with no request, just after":         {[]Act{act("dana", nowhere, Minute)}, doubtOfPlace},
		"with no request, a day after":        {[]Act{act("dana", nowhere, Day)}, "not ours"},
		"a colleague cleans up":               {[]Act{removal("sam", office)}, "not ours"},
		"someone does so from elsewhere":      {[]Act{removal("sam", hotel)}, doubtOfCleanUp},
		"someone does so with no request":     {[]Act{removal("sam", nowhere)}, doubtOfCleanUp},
		"someone does so from the foothold":   {[]Act{removal("sam", hideout)}, "ours"},
		"in two places":                       {[]Act{contested}, doubtOfRival},
		"an account that it has made":         {[]Act{create, act("svc", office, Day)}, "ours"},
		"a guest from where that account was": {[]Act{create, act("svc", hotel, Day), act("guest", hotel, 2*Day)}, "ours"},
		"nobody's change while a script ran":  {[]Act{unsigned(30)}, doubtOfUnsigned},
		"nobody's change at another time":     {[]Act{unsigned(Hour)}, "not ours"},
	} {
		expect.Equal(t, name, verdictOn(&Census{}, signals, tt.acts...), tt.want)
	}
}

func TestAHelpDesksResetBringsNoneOfItsOtherWork(t *testing.T) {
	signals := []Signal{
		weak("reset", rules.Account, 3, "desk", office, 0).handing(rules.Reset, "dana"),
		strong("grant", "dana", hideout, Hour),
	}
	expect.Equal(t, "the desk's next ticket", verdictOn(&Census{}, signals, act("desk", office, Minute)), "not ours")
}

func TestWithoutHistoryAHomeOrAnOfficeIsNoFoothold(t *testing.T) {
	unproven := func(address string) Place { return Place{Address: address, Standing: activity.UnprovenNetwork} }
	home, shared, other := unproven("192.0.2.5"), unproven("192.0.2.6"), unproven("203.0.113.9")
	var census Census
	census.Note("dana", other, monday)
	census.Note("dana", home, monday-Day)
	for i := range manyAccounts {
		census.Note(fmt.Sprint("person", i), shared, monday)
	}
	for from, want := range map[Place]string{home: "not ours", shared: "not ours", other: "ours"} {
		signals := []Signal{strong("grant", "dana", from, 0)}
		expect.Equal(t, "hours later from "+from.Address, verdictOn(&census, signals, act("dana", from, 5*Hour)), want)
	}
}
