package push

import (
	"os/exec"
	"strings"
	"testing"

	"github.com/uspadapters/usp-adapters/internal/expect"
)

// playbookHarness runs the playbook each half hour of two days, for a sensor that stops sending at noon of the first.
const playbookHarness = `
class Sensor:
    def getHistoricOverview(self, start, end):
        return [at for at in range(0, 12 * 3600, 300) if start <= at < end]

class SDK:
    def sensor(self, sid):
        assert sid == "the-sid"
        return Sensor()

for now in range(3600 + 60, 2 * DAY, HALF_HOUR):
    time.time = lambda: now
    answer = playbook(SDK(), {"sid": "the-sid", "adapter": "prod", "seconds": 3600})
    if "detection" in answer:
        print("%d:%02d %s" % (now // 3600, now % 3600 // 60, answer["cat"]))
print(playbook(None, {})["error"][:22])
`

func TestThePlaybookReportsASilenceWhenItBeginsAndThenDaily(t *testing.T) {
	python, err := exec.LookPath("python3")
	if err != nil {
		t.Skip("python3 is not installed")
	}
	command := exec.CommandContext(t.Context(), python, "-")
	command.Stdin = strings.NewReader(silencePlaybook + playbookHarness)
	printed, err := command.CombinedOutput()
	expect.Equal(t, "what it reports", string(printed), `13:01 ServiceNow: the adapter has gone silent (on prod)
24:01 ServiceNow: the adapter has gone silent (on prod)
the rule's secret must
`)
	expect.NoError(t, err)
}
