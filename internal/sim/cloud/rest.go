package cloud

import (
	"cmp"
	"encoding/json"
	"fmt"
	"net/http"
	"strings"
	"time"
)

const jwtLife = time.Hour

// hive holds the records that the REST calls serve, and the tokens to read them.
type hive struct {
	secrets  map[string]hiveRecord // by name
	adapters map[string]hiveRecord // by GUID
	jwts     map[string]time.Time  // to their expiry
	writes   int
}

type hiveRecord struct {
	data, guid, etag string
	enabled          bool
}

func newHive() hive {
	return hive{secrets: map[string]hiveRecord{}, adapters: map[string]hiveRecord{}, jwts: map[string]time.Time{}}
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

func (c *Cloud) serveSecret(w http.ResponseWriter, r *http.Request) {
	scheme, jwt, _ := strings.Cut(r.Header.Get("Authorization"), " ")
	c.mu.Lock()
	expiry := c.hive.jwts[jwt]
	record, found := c.hive.secrets[r.PathValue("name")]
	c.mu.Unlock()

	switch {
	case !strings.EqualFold(scheme, "Bearer") || !time.Now().Before(expiry):
		respond(w, http.StatusUnauthorized, `{"error":"invalid or expired jwt"}`)
	case r.PathValue("oid") != OID:
		respond(w, http.StatusUnauthorized, `{"error":"missing permission: secret.get"}`)
	case !found:
		respond(w, http.StatusNotFound, recordNotFound)
	default:
		respond(w, http.StatusOK, record.String())
	}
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

func quote(s string) string {
	quoted, _ := json.Marshal(s)
	return string(quoted)
}
