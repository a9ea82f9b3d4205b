package usp

import (
	"fmt"
	"regexp"

	"github.com/uspadapters/usp-adapters/internal/problem"
)

// Mapping tells LimaCharlie how to reshape events. The client only forwards it.
type Mapping struct {
	ParsingRE           string            `json:"parsing_re,omitempty" help:"a regular expression whose named groups become fields"`
	ParsingGrok         map[string]string `json:"parsing_grok,omitempty" help:"Grok patterns, by field"`
	SensorKeyPath       string            `json:"sensor_key_path,omitempty" help:"the field that splits events among sensors"`
	SensorHostnamePath  string            `json:"sensor_hostname_path,omitempty" help:"the field that names such a sensor"`
	SensorIdentityType  string            `json:"sensor_identity_type,omitempty" help:"what the sensor key is: email, username, github_login or device"`
	EventTypePath       string            `json:"event_type_path,omitempty" help:"the field that gives the event type"`
	EventTimePath       string            `json:"event_time_path,omitempty" help:"the field that gives the event time"`
	EventTimeTimezone   string            `json:"event_time_timezone,omitempty" help:"the IANA zone of that field"`
	InvestigationIDPath string            `json:"investigation_id_path,omitempty" help:"the field that gives the investigation id"`
	SIDReplicationPath  string            `json:"sid_replication_path,omitempty" help:"the field that gives a sensor id to copy the event to"`
	EventsPath          string            `json:"events_path,omitempty" help:"the field that holds a list of events"`
	Transform           map[string]any    `json:"transform,omitempty" guard:"true" help:"a transform that LimaCharlie applies to each event"`
	DropFields          []string          `json:"drop_fields,omitempty" guard:"true" help:"fields that LimaCharlie removes"`
	RenameOnly          bool              `json:"rename_only,omitzero" help:"deprecated by LimaCharlie; use transform"`
	Mappings            []FieldMapping    `json:"mappings,omitempty"`

	// Extra holds keys that LimaCharlie added after this package was written.
	Extra map[string]any `json:",embed"`
}

// FieldMapping copies or renames one field. LimaCharlie prefers a transform.
type FieldMapping struct {
	SrcField string `json:"src_field" help:"deprecated by LimaCharlie; use transform"`
	DstField string `json:"dst_field" help:"deprecated by LimaCharlie; use transform"`
}

// Index asks LimaCharlie to index a field for searches by indicator.
type Index struct {
	Path           string   `json:"path" help:"the field to index"`
	IndexType      string   `json:"index_type" help:"file_hash, file_path, file_name, domain, ip, user, service_name or package_name"`
	Regexp         string   `json:"regexp,omitempty" help:"a regular expression that picks the part to index"`
	EventsIncluded []string `json:"events_included,omitempty" help:"index only these event types"`
	EventsExcluded []string `json:"events_excluded,omitempty" help:"index all but these event types"`
}

func (o Options) validateMappings() error {
	var problems problem.List
	problems.Merge("mapping", o.Mapping.validate())
	for i, m := range o.Mappings {
		key := fmt.Sprintf("mappings[%d]", i)
		problems.Merge(key, m.validate())
		if m.ParsingRE == "" && len(m.ParsingGrok) == 0 {
			problems.Addf(key, "needs parsing_re or parsing_grok, which decides the events that it applies to")
		}
	}
	for i, index := range o.Indexing {
		key := fmt.Sprintf("indexing[%d]", i)
		if index.Path == "" || index.IndexType == "" {
			problems.Addf(key, "needs both path and index_type")
		}
		_, err := regexp.Compile(index.Regexp)
		problems.Merge(key+".regexp", err)
	}
	return problems.Err()
}

func (m Mapping) validate() error {
	var problems problem.List
	_, err := regexp.Compile(m.ParsingRE)
	problems.Merge("parsing_re", err)
	if m.ParsingRE != "" && len(m.ParsingGrok) > 0 {
		problems.Addf("", "set only one of parsing_re and parsing_grok")
	}
	return problems.Err()
}
