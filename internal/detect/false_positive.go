package detect

import (
	"errors"
	"slices"

	"go.yaml.in/yaml/v4"
)

// FalsePositive is a record of LimaCharlie's hive fp, ready to run.
type FalsePositive struct {
	Name, Reason string
	Silenced     int // findings, so far

	matches matcher
	record  *yaml.Node
}

// NewFalsePositive returns the record that drops the detections which pass a test.
func NewFalsePositive(name, reason, comment string, test Test) (*FalsePositive, error) {
	type metadata struct {
		Enabled bool   `yaml:"enabled"`
		Expiry  int    `yaml:"expiry"` // Its unit is unconfirmed, so any end belongs in the test.
		Comment string `yaml:"comment"`
	}
	written := struct {
		Data     Test     `yaml:"data"`
		Metadata metadata `yaml:"usr_mtd"`
	}{Data: test, Metadata: metadata{Enabled: true, Comment: comment}}

	fp := &FalsePositive{Name: name, Reason: reason, record: &yaml.Node{}}
	var parsed struct {
		Data condition `yaml:"data"`
	}
	if err := errors.Join(fp.record.Encode(written), fp.record.Decode(&parsed)); err != nil {
		return nil, err
	}
	var err error
	fp.matches, err = parsed.Data.compile()
	return fp, err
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
