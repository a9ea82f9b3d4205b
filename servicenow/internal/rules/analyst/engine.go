package analyst

import (
	"bytes"
	"sync"

	"github.com/go-json-experiment/json"

	"github.com/uspadapters/usp-adapters/internal/detect"
	"github.com/uspadapters/usp-adapters/internal/sim/cloud"
)

// NewEngine returns a value for cloud.Options.Detect, which runs the rules that have been pushed to that cloud.
// It judges each event alone, and passes over a rule that it cannot run, such as one on a schedule.
func NewEngine() func(map[string]cloud.Record, cloud.Event) []cloud.Detection {
	var mu sync.Mutex
	rulesByETag := map[string][]*detect.Rule{}
	return func(records map[string]cloud.Record, e cloud.Event) (detections []cloud.Detection) {
		mu.Lock()
		defer mu.Unlock()
		event, _ := json.Marshal(e.Record) // It has been decoded from a message.
		for name, record := range records {
			rules, isKnown := rulesByETag[record.System.ETag]
			if !isKnown {
				text, _ := json.Marshal(record)
				rules, _ = detect.Parse(name+".json", bytes.NewReader(text))
				rulesByETag[record.System.ETag] = rules
			}
			for _, finding := range detect.Judge(rules, detect.Event{Type: e.Type, Time: e.Time, Record: event}) {
				detections = append(detections, cloud.Detection{Name: finding.Name, Rule: name, Data: finding.Data})
			}
		}
		return detections
	}
}
