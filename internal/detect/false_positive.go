package detect

import (
	"slices"
)

// FalsePositive is a record of LimaCharlie's hive fp, ready to run.
type FalsePositive struct {
	Name, Reason string
	Silenced     int // findings, so far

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
	}{Data: test, Metadata: recordMetadata{Enabled: true, Comment: comment}}
	return &FalsePositive{Name: name, Reason: reason, matches: matches, record: written}, nil
}

// isExcepted reports whether a false-positive record drops a detection, and counts it if so.
func (e *Evaluator) isExcepted(rule *Rule, report Report, detection *value) bool {
	whole := object(append(slices.Clone(detection.parts),
		value{name: "source_rule", kind: stringKind, text: rule.Name},
		object(value{name: "id", kind: stringKind, text: report.ID}).named("detect_mtd"))...)
	for _, fp := range e.FalsePositives {
		if fp.matches(subject{root: whole}) {
			fp.Silenced++
			return true
		}
	}
	return false
}
