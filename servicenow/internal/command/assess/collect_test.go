package assess

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/uspadapters/usp-adapters/internal/adapter"
	"github.com/uspadapters/usp-adapters/internal/expect"
	"github.com/uspadapters/usp-adapters/servicenow/internal/catalog"
	"github.com/uspadapters/usp-adapters/servicenow/internal/plan"
	sim "github.com/uspadapters/usp-adapters/servicenow/sim/instance"
)

func tryToAssess(ctx context.Context, b *bench) error {
	_, err := Run(ctx, b.Connect(plan.ToRead), func(float64) {})
	return err
}

func TestAWrongPasswordEndsTheRunAtOnce(t *testing.T) {
	onQuietInstance(t, func(b *bench) {
		b.Config.Password = "wrong"
		err := tryToAssess(b.Context(), b)
		expect.Equal(b, fmt.Sprint(err), errors.Is(err, adapter.ErrCredentials), true)
	})
}

func TestAnInstanceThatIsDownFromTheStartIsAskedForOneTableOnly(t *testing.T) {
	onQuietInstance(t, func(b *bench) {
		asked := map[string]bool{}
		onEachRequest(b, func(r sim.Request) sim.Fault {
			asked[r.Table] = true
			return sim.Status(503)
		})
		expect.Text(b, "the error", fmt.Sprint(tryToAssess(b.Context(), b)), "503")
		expect.Equal(b, "tables", len(asked), 1)
	})
}

func TestAnAccountThatMayReadNothingIsSentToSetup(t *testing.T) {
	onQuietInstance(t, func(b *bench) {
		onEachRequest(b, func(r sim.Request) sim.Fault {
			expect.Equal(b, "a request names a table", r.Table != "", true)
			return sim.Status(403)
		})
		expect.Text(b, "the error", fmt.Sprint(tryToAssess(b.Context(), b)), "none of the tables: lc_adapter setup")
	})
}

func TestAnInterruptedRunGivesNoAssessment(t *testing.T) {
	onQuietInstance(t, func(b *bench) {
		ctx, interrupt := context.WithCancel(b.Context())
		defer interrupt()
		onEachRequest(b, func(r sim.Request) sim.Fault {
			if r.Table == "sysevent" {
				interrupt()
			}
			return nil
		})
		expect.Equal(b, "interrupted", errors.Is(tryToAssess(ctx, b), context.Canceled), true)
	})
}

func TestProgressRisesToOne(t *testing.T) {
	onQuietInstance(t, func(b *bench) {
		var shares []float64
		_, err := Run(b.Context(), b.Connect(plan.ToRead), func(share float64) { shares = append(shares, share) })
		expect.NoError(b, err)
		expect.Equal(b, "it rises", slices.IsSorted(shares) && shares[0] < 0.1, true)
		expect.Equal(b, "its end", shares[len(shares)-1], 1)
	})
}

func TestNeedsListsAllThatIsAskedForAndNoSecret(t *testing.T) {
	inCompany(t, func(b *bench) {
		addFurtherFaults(b)
		needs := Needs()
		onEachRequest(b, func(r sim.Request) sim.Fault {
			for column := range strings.SplitSeq(r.Params.Get("sysparm_fields"), ",") {
				if !slices.Contains(needs[r.Table], column) {
					b.Errorf("it asks for %s.%s", r.Table, column)
				}
			}
			return nil
		})
		assess(b)
		expect.Equal(b, "the plugins", needs[pluginTable], []string{"active", "id", "name", "sys_id"})
		for table, columns := range needs {
			for _, secret := range []string{"user_password", "client_secret", "token", "multi_factor_secret"} {
				expect.Equal(b, table+"."+secret, slices.Contains(columns, secret), false)
			}
		}
	})
}

func TestOnlyTheRowOfSecurityAdminMayBeHiddenAmongTheRoles(t *testing.T) {
	onQuietInstance(t, func(b *bench) {
		b.Instance.Hide(roleTable, roleID(b, "itil"))
		const subject = "roles that contain admin (sys_user_role)"
		evidence := func() string { return findingOn(assess(b), "role-contains-admin", subject).Evidence }
		expect.Text(b, "without elevation", evidence(), "ACLs hide 1 row from")

		b.Instance.Show(roleTable, catalog.SecurityAdminID)
		expect.Text(b, "with elevation", evidence(), "ACLs hide 1 row from")
	})
}

func TestAnAccountThatIsMadeDuringTheRunIsKnownByName(t *testing.T) {
	onQuietInstance(t, func(b *bench) {
		var once sync.Once
		onEachRequest(b, func(r sim.Request) sim.Fault {
			if r.Table == memberTable {
				once.Do(func() { addHolder(b, "late", "admin", nil) })
			}
			return nil
		})
		expect.Equal(b, "listed", adminNamed(assess(b), "late"), "admin, can sign in")
	})
}

func TestAPropertyThatIsMadeDuringTheRunIsUnknownAndNotEmpty(t *testing.T) {
	onQuietInstance(t, func(b *bench) {
		var once sync.Once
		onEachRequest(b, func(r sim.Request) sim.Fault {
			if strings.Contains(r.Params.Get("sysparm_query"), xmlAllowlist) {
				once.Do(func() { setProperty(b, xmlAllowlist, "https://other.example/") })
			}
			return nil
		})
		expect.Equal(b, "its verdict", verdictOn(assess(b), "hardening-setting", xmlAllowlist), "unknown high")
	})
}

func TestTheUpgradeLogIsAskedOnlyAboutScriptsThatWouldBeFindings(t *testing.T) {
	onQuietInstance(t, func(b *bench) {
		addStock(b, "sys_script", backdoor)
		addCustomised(b, "sys_script", sim.Row{"script": "tidy();"})
		requests := 0
		onEachRequest(b, func(r sim.Request) sim.Fault {
			if r.Table == upgradeLogTable {
				requests++
			}
			return nil
		})
		assess(b)
		expect.Equal(b, "requests", requests, 0)
	})
}

func TestARequestThatFailsIsNamedInTheFinding(t *testing.T) {
	onQuietInstance(t, func(b *bench) {
		failTable(b, reportTable, sim.Status(503))
		finding := findingOn(assess(b), "published-report", "published reports (sys_report)")
		expect.Text(b, "its evidence", finding.Evidence, "could not be read to its end: .*503")
		expect.Text(b, "its fix", finding.Fix, "^Run the assessment again")
	})
}

func TestPropertiesAreAskedForByNameBecauseOthersHoldSecrets(t *testing.T) {
	onQuietInstance(t, func(b *bench) {
		setProperty(b, "x_billing.api_token", "hunter2")
		setProperty(b, "glide.email.smtp.password", "hunter2")
		rows := 0
		onEachRequest(b, func(r sim.Request) sim.Fault {
			if r.Table == propertyTable {
				rows += r.Rows
			}
			return nil
		})
		assess(b)
		expect.Equal(b, "rows that were sent", rows, 0)
	})
}

func TestOnlyAnUnseenAccountWithAPathIsLookedUp(t *testing.T) {
	onQuietInstance(t, func(b *bench) {
		ann := addHolder(b, "ann", "admin", nil)
		addGrant(b, nobodysID, "itil", nil)
		for _, id := range []string{ann, nobodysID} {
			failRequests(b, userTable, id)
			expect.Equal(b, "unchecked if a lookup of "+id+" would fail", uncheckedTables(assess(b), Low), nil)
		}
	})
}
