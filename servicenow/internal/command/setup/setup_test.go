package setup

import (
	"fmt"
	"testing"

	"github.com/uspadapters/usp-adapters/internal/expect"
	"github.com/uspadapters/usp-adapters/servicenow/internal/collect/feedtest"
	"github.com/uspadapters/usp-adapters/servicenow/internal/plan"
	"github.com/uspadapters/usp-adapters/servicenow/internal/plan/settings"
)

func TestMain(m *testing.M) { feedtest.Main(m) }

func TestADotWalkNeedsAccessToTheTableThatItReaches(t *testing.T) {
	feed := settings.Feed{Table: "sys_user_has_role", Fields: "sys_id,sys_created_on,role.name", Query: "user.active=true"}
	p, err := plan.Compile(settings.Config{Feeds: []settings.Feed{feed}}, plan.Options{Purpose: plan.ToDescribe})
	expect.NoError(t, err)
	needs := accessOf(p)
	expect.Equal(t, "its own columns", needs["sys_user_has_role"].read, []string{"sys_id", "sys_created_on", "role", "user"})
	expect.Equal(t, "read of roles", needs["sys_user_role"].read, []string{"name"})
	expect.Equal(t, "matched of users", needs["sys_user"].matched, []string{"active"})
}

func TestAReferenceThatWouldShapeThePageIsRefused(t *testing.T) {
	p, err := plan.Compile(settings.Config{Preset: "env://PRESET", Password: "env://PASSWORD"}, plan.Options{Purpose: plan.ToDescribe})
	expect.NoError(t, err)
	expect.Text(t, "the error", fmt.Sprint(CheckReferences(p)), "^preset: is a reference.*$")
}
