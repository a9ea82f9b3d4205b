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

func TestAReferenceThatWouldShapeThePageIsRefused(t *testing.T) {
	p, err := plan.Compile(settings.Config{Preset: "env://PRESET", Password: "env://PASSWORD"}, plan.Options{Purpose: plan.ToDescribe})
	expect.NoError(t, err)
	expect.Text(t, "the error", fmt.Sprint(CheckReferences(p)), "^preset: is a reference.*$")
}
