package detect

import (
	"slices"
)

// FalsePositive is a record of LimaCharlie's hive fp, ready to run.
type FalsePositive struct {
	Name     string
	Reason   string
	Silenced int // how many findings it has dropped so far

	matches matcher
	record  any // as a sync file has it
}

// NewFalsePositive returns the record that drops the detections which pass a test.
func NewFalsePositive(name, reason, comment string, test Test) (*FalsePositive, error) {
	matches, err := test.asRead().compile()
	if err != nil {
		return nil, err
	}
	written := struct {
		Data     Test           `yaml:"data"`
		Metadata recordMetadata `yaml:"usr_mtd"`
	}{
		Data:     test,
		Metadata: recordMetadata{Enabled: true, Comment: comment},
	}
	return &FalsePositive{Name: name, Reason: reason, matches: matches, record: written}, nil
}

// isExcepted reports whether a false-positive record drops a detection, and counts it if so.
func (e *Evaluator) isExcepted(rule *Rule, report Report, detection *value) bool {
	metadata := object(value{name: "id", kind: stringKind, text: report.ID})
	members := slices.Clone(detection.parts)
	members = append(members, value{name: "source_rule", kind: stringKind, text: rule.Name})
	members = append(members, metadata.named("detect_mtd"))
	whole := object(members...)
	for _, fp := range e.FalsePositives {
		if fp.matches(subject{root: whole}) {
			fp.Silenced++
			return true
		}
	}
	return false
}
