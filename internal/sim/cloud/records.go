package cloud

import (
	"encoding/json"
	"maps"
	"net/http"
	"strconv"
	"time"
)

// Record is one of a hive that the API can set, such as a rule.
type Record struct {
	Data     map[string]any `json:"data"`
	Metadata map[string]any `json:"usr_mtd"`
	System   struct {
		ETag string `json:"etag"`
	} `json:"sys_mtd"`
}

// Detection is a rule's report, as the API gives it.
type Detection struct {
	Name   string            `json:"cat"`
	Rule   string            `json:"source_rule"`
	Data   map[string]string `json:"detect_data"`
	Source struct {
		Event map[string]any `json:"event"`
	} `json:"detect"`

	made time.Time
}

const ruleHive = "dr-general"

// permissions are those to read and to set a hive's records.
var permissions = map[string]struct{ read, set string }{
	ruleHive:   {read: "dr.list", set: "dr.set"},
	"sop":      {read: "sop.get", set: "sop.set"},
	"playbook": {read: "playbook.get", set: "playbook.set"},
}

// Records returns those of a hive, by name.
func (c *Cloud) Records(hive string) map[string]Record {
	c.mu.Lock()
	defer c.mu.Unlock()
	return maps.Clone(c.hive.records[hive])
}

// SetRecord stores one under a new etag, as someone else in the organization would.
func (c *Cloud) SetRecord(hive, name string, record Record) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.hive.records[hive] == nil {
		c.hive.records[hive] = map[string]Record{}
	}
	record.System.ETag = c.hive.newETag()
	c.hive.records[hive][name] = record
}

func (c *Cloud) serveRecords(w http.ResponseWriter, r *http.Request) {
	if !c.admit(w, r, permissions[r.PathValue("hive")].read) {
		return
	}
	listed := map[string]Record{}
	for name, record := range c.Records(r.PathValue("hive")) {
		if c.currentOptions().ListsOmitData {
			record.Data = nil
		}
		listed[name] = record
	}
	respond(w, http.StatusOK, string(marshal(listed)))
}

func (c *Cloud) serveRecord(w http.ResponseWriter, r *http.Request) {
	if !c.admit(w, r, permissions[r.PathValue("hive")].read) {
		return
	}
	record, exists := c.Records(r.PathValue("hive"))[r.PathValue("name")]
	if !exists {
		respond(w, http.StatusNotFound, recordNotFound)
		return
	}
	respond(w, http.StatusOK, string(marshal(record)))
}

func (c *Cloud) serveSetRecord(w http.ResponseWriter, r *http.Request) {
	hive, name := r.PathValue("hive"), r.PathValue("name")
	if !c.admit(w, r, permissions[hive].set) {
		return
	}
	var record Record
	errData := json.Unmarshal([]byte(r.PostFormValue("data")), &record.Data)
	errMetadata := json.Unmarshal([]byte(r.PostFormValue("usr_mtd")), &record.Metadata)
	etag := r.PostFormValue("etag")
	switch {
	case errData != nil || errMetadata != nil || len(record.Data) == 0 || name == c.currentOptions().InvalidRecord:
		respond(w, http.StatusBadRequest, `{"error":"invalid record"}`)
	case etag != "" && etag != c.Records(hive)[name].System.ETag:
		respond(w, http.StatusBadRequest, `{"error":"ETAG_MISMATCH"}`)
	default:
		c.SetRecord(hive, name, record)
		respond(w, http.StatusOK, `{}`)
	}
}

// runRules has Options.Detect judge an event by the rules as they are now.
func (c *Cloud) runRules(e Event, o Options) {
	if o.Detect == nil {
		return
	}
	detections := o.Detect(c.Records(ruleHive), e)
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, detection := range detections {
		detection.Source.Event, detection.made = e.Record, time.Now()
		c.detections = append(c.detections, detection)
	}
}

func (c *Cloud) serveDetections(w http.ResponseWriter, r *http.Request) {
	if !c.admit(w, r, "insight.det.get") {
		return
	}
	params := r.URL.Query()
	start, _ := strconv.ParseInt(params.Get("start"), 10, 64)
	end, _ := strconv.ParseInt(params.Get("end"), 10, 64)
	c.mu.Lock()
	detections, next := paginate(c.detections, params.Get("cursor"), c.options.HistoryPage, func(d Detection) bool {
		isStored := time.Since(d.made) >= c.options.DetectionDelay
		return isStored && start <= d.made.Unix() && d.made.Unix() < end
	})
	c.mu.Unlock()
	respond(w, http.StatusOK, `{"detects":`+packedIfAsked(marshal(detections), params)+`,"next_cursor":`+quote(next)+`}`)
}
