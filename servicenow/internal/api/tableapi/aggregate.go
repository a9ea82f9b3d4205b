package tableapi

import (
	"io"

	"github.com/go-json-experiment/json"
)

// readAggregate returns the Aggregate API's count as a page without rows.
func readAggregate(body io.Reader) (*Page, error) {
	var answer struct {
		Result struct {
			Stats struct {
				Count *int `json:"count,string"`
			} `json:"stats"`
		} `json:"result"`
	}
	err := json.Unmarshal(readSome(body), &answer)
	if count := answer.Result.Stats.Count; err == nil && count != nil && *count >= 0 {
		return &Page{Total: *count}, nil
	}
	return nil, failuref(Transient, "HTTP 200 without a count")
}
