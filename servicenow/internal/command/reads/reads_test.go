package reads

import (
	"testing"

	"github.com/uspadapters/usp-adapters/internal/expect"
	"github.com/uspadapters/usp-adapters/servicenow/internal/catalog"
	"github.com/uspadapters/usp-adapters/servicenow/internal/plan"
	"github.com/uspadapters/usp-adapters/servicenow/internal/plan/settings"
)

func TestADotWalkNeedsAccessToTheTableThatItReaches(t *testing.T) {
	feed := settings.Feed{Table: "sys_user_has_role", Fields: "sys_id,sys_created_on,role.name", Query: "user.active=true"}
	p, err := plan.Compile(settings.Config{Feeds: []settings.Feed{feed}}, plan.Options{Purpose: plan.ToDescribe})
	expect.NoError(t, err)
	needs := Of(p)
	expect.Equal(t, "its own columns", needs["sys_user_has_role"].Read, []string{"sys_id", "sys_created_on", "role", "user"})
	expect.Equal(t, "read of roles", needs["sys_user_role"].Read, []string{"name"})
	expect.Equal(t, "matched of users", needs["sys_user"].Matched, []string{"active"})
}

func TestATierNeedsNoTableOfALaterOne(t *testing.T) {
	for tier := 1; tier <= len(catalog.Tiers); tier++ {
		config := settings.Config{Preset: catalog.SecurityFull, Tier: tier}
		p, err := plan.Compile(config, plan.Options{Purpose: plan.ToDescribe})
		expect.NoError(t, err)
		for name := range Of(p) {
			expect.Equal(t, name+" is within the tier", catalog.TierOf(name) <= tier, true)
			expect.Equal(t, name+" has a why", catalog.TableNamed(name).Why != "", true)
		}
	}
}
