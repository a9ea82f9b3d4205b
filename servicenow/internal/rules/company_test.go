package rules_test

import (
	"net/http"
	"net/http/httptest"
	"testing"

	"github.com/uspadapters/usp-adapters/servicenow/internal/catalog"
	sim "github.com/uspadapters/usp-adapters/servicenow/sim/instance"
	"github.com/uspadapters/usp-adapters/servicenow/sim/story"
)

func TestTheSimulatedCompanyHasEveryTableThatIsCollectedOrAssessed(t *testing.T) {
	company := story.New(sim.New())
	company.AddHistory()
	for _, table := range catalog.Tables() {
		isRead := len(table.Feeds) > 0 || table.Is(catalog.Code)
		if !isRead || table.Name == "protected_table_log" { // The company stands for those who lack log protection.
			continue
		}
		request := httptest.NewRequest(http.MethodGet, "/api/now/v2/table/"+table.Name+"?sysparm_limit=1", nil)
		request.SetBasicAuth(sim.Username, sim.Password)
		answer := httptest.NewRecorder()
		company.ServeHTTP(answer, request)
		if answer.Code != http.StatusOK {
			t.Errorf("%s answers %d: add it to createTables, in servicenow/sim/story/company.go", table.Name, answer.Code)
		}
	}
}
