package cloud

import (
	"cmp"
	"fmt"
	"net/http"
	"strings"
	"time"
)

const jwtLife = time.Hour

// hive holds the records that the REST calls serve, and the tokens to read them.
type hive struct {
	secrets  map[string]hiveRecord        // by name
	adapters map[string]hiveRecord        // by GUID
	jwts     map[string]time.Time         // to their expiry
	records  map[string]map[string]Record // of the other hives, by hive and name
	writes   int
}

type hiveRecord struct {
	data, guid, etag string
	enabled          bool
}

func newHive() hive {
	return hive{
		secrets:  map[string]hiveRecord{},
		adapters: map[string]hiveRecord{},
		jwts:     map[string]time.Time{},
		records:  map[string]map[string]Record{},
	}
}

func (h *hive) newETag() string {
	h.writes++
	return fmt.Sprintf("etag-%d", h.writes)
}

// SetSecret stores a secret. A disabled one is still served, marked as such.
func (c *Cloud) SetSecret(name, value string, enabled bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.hive.secrets[name] = hiveRecord{data: `{"secret":` + quote(value) + `}`, etag: c.hive.newETag(), enabled: enabled}
}

// SetAdapterConfig stores an external adapter's record under a new etag.
// dataJSON is served as it is, valid or not.
func (c *Cloud) SetAdapterConfig(guid, dataJSON string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.hive.adapters[guid] = hiveRecord{data: dataJSON, guid: guid, etag: c.hive.newETag(), enabled: true}
}

// serveURLs gives another organization no lc_wss.
func (c *Cloud) serveURLs(w http.ResponseWriter, r *http.Request) {
	if r.PathValue("oid") != OID {
		respond(w, http.StatusOK, `{"url":{}}`)
		return
	}
	respond(w, http.StatusOK, fmt.Sprintf(
		`{"url":{"lc":"edr.test","lc_wss":%s,"hooks":"hooks.test","private_endpoints":{"lc":true}},`+
			`"certs":{"edr.test":"d41d8cd98f00b204e9800998ecf8427e"},"site_name":"simulated"}`,
		quote(cmp.Or(c.currentOptions().Endpoint, r.Host))))
}

func (c *Cloud) serveJWT(w http.ResponseWriter, r *http.Request) {
	key, uid := r.PostFormValue("secret"), r.PostFormValue("uid")
	known := key == APIKey && uid == "" || key == UserAPIKey && uid == UID
	if !known || r.PostFormValue("oid") != OID {
		respond(w, http.StatusUnauthorized, `{"error":"unknown api key"}`)
		return
	}
	c.mu.Lock()
	jwt := fmt.Sprintf("sim.jwt.%d", len(c.hive.jwts)+1)
	c.hive.jwts[jwt] = time.Now().Add(jwtLife)
	c.mu.Unlock()
	respond(w, http.StatusOK, `{"jwt":`+quote(jwt)+`}`)
}

// callMeter counts the calls of the current minute.
type callMeter struct {
	minute  time.Time
	calls   int
	refused int // in all minutes
}

func (m *callMeter) allow(limit int) bool {
	if minute := time.Now().Truncate(time.Minute); !minute.Equal(m.minute) {
		m.minute, m.calls = minute, 0
	}
	if m.calls >= limit {
		m.refused++
		return false
	}
	m.calls++
	return true
}

// RateLimited is the number of calls that were answered with 429.
func (c *Cloud) RateLimited() int {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.calls.refused
}

// admit checks a call's token, permission and rate, and answers it if it fails.
func (c *Cloud) admit(w http.ResponseWriter, r *http.Request, permission string) bool {
	status, reason := c.refusalOf(r, permission)
	if reason != "" {
		respond(w, status, `{"error":`+quote(reason)+`}`)
	}
	return reason == ""
}

func (c *Cloud) refusalOf(r *http.Request, permission string) (status int, reason string) {
	scheme, jwt, _ := strings.Cut(r.Header.Get("Authorization"), " ")
	c.mu.Lock()
	defer c.mu.Unlock()
	switch {
	case !strings.EqualFold(scheme, "Bearer") || !time.Now().Before(c.hive.jwts[jwt]):
		return http.StatusUnauthorized, "invalid or expired jwt"
	case r.PathValue("oid") != OID || permission == c.options.MissingPermission:
		return http.StatusUnauthorized, "missing permission: " + permission
	case !c.calls.allow(cmp.Or(c.options.RequestsPerMinute, 500)):
		return http.StatusTooManyRequests, "rate limit exceeded"
	}
	return http.StatusOK, ""
}

func (c *Cloud) serveSecret(w http.ResponseWriter, r *http.Request) {
	if !c.admit(w, r, "secret.get") {
		return
	}
	c.mu.Lock()
	record, found := c.hive.secrets[r.PathValue("name")]
	c.mu.Unlock()
	if !found {
		respond(w, http.StatusNotFound, recordNotFound)
		return
	}
	respond(w, http.StatusOK, record.String())
}

func (c *Cloud) serveAdapterConfig(w http.ResponseWriter, r *http.Request) {
	guid, etag := r.PostFormValue("guid"), r.PostFormValue("etag")
	c.mu.Lock()
	record, found := c.hive.adapters[guid]
	c.mu.Unlock()

	switch {
	case !found || r.PathValue("oid") != OID:
		respond(w, http.StatusNotFound, recordNotFound)
	case etag == record.etag:
		respond(w, http.StatusOK, `{}`)
	default:
		respond(w, http.StatusOK, record.String())
	}
}

const recordNotFound = `{"error":"RECORD_NOT_FOUND"}`

func (r hiveRecord) String() string {
	return fmt.Sprintf(`{"data":%s,"sys_mtd":{"etag":%s,"guid":%s,"last_mod":0,"last_error":""},`+
		`"usr_mtd":{"enabled":%t,"expiry":0,"tags":[],"comment":""}}`, r.data, quote(r.etag), quote(r.guid), r.enabled)
}

func respond(w http.ResponseWriter, status int, body string) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_, _ = fmt.Fprint(w, body)
}

func quote(s string) string { return string(marshal(s)) }
