package instance

import (
	"encoding/xml"
	"fmt"
	"net/http"
	"net/http/cookiejar"
	"strconv"
	"strings"
	"testing"
	"time"
)

func TestDateHeaderCanBeWrongWhileTheClockIsRight(t *testing.T) {
	run(t, func(r *rig) {
		r.seed()
		offsets := func(change func(*Options)) (minutes []float64) {
			r.Configure(change)
			for range 4 {
				date, _ := http.ParseTime(r.get("t", "").Header.Get("Date"))
				minutes = append(minutes, date.Sub(r.Now()).Minutes())
			}
			return minutes
		}
		r.want("always", offsets(func(o *Options) { o.DateOffset = DateAlways(time.Hour) }), []float64{60, 60, 60, 60})
		r.want("by node", offsets(func(o *Options) { o.DateOffset = DateByNode(0, -time.Minute) }), []float64{0, -1, 0, -1})
		r.want("once", offsets(func(o *Options) { o.DateOffset = DateOnce(time.Hour) }), []float64{60, 0, 0, 0})
		r.want("as a fault", offsets(func(o *Options) {
			o.Fault = func(q Request) Fault { return map[int]Fault{14: WrongDate(time.Hour)}[q.N] }
		}), []float64{0, 60, 0, 0})
	})
}

func TestCountAndLinkCanMislead(t *testing.T) {
	for want, change := range map[string]func(*Options){
		"count 5, next true":  func(*Options) {},
		"count 2, next false": func(o *Options) { o.CountCoversPage = true },
		"count 2, next true":  func(o *Options) { o.CountCoversPage, o.NoCountKeepsLinks = true, true },
		"count , next true":   func(o *Options) { o.NoTotalCount = true },
		"count 5, next false": func(o *Options) { o.NoLink = true },
	} {
		run(t, func(r *rig) {
			r.seed()
			r.Configure(change)
			h := r.get("t", "sysparm_limit=2").Header
			r.want("headers", fmt.Sprintf("count %s, next %t", h.Get("X-Total-Count"), strings.Contains(h.Get("Link"), "next")), want)
		})
	}
}

func TestOnlyHeavyRequestsRunIntoTheQuota(t *testing.T) {
	const from, noCount = "sys_created_on>=2000-01-01 00:00:01", "&sysparm_no_count=true"
	narrow := Quota{Width: 2 * time.Second}
	for _, c := range []struct {
		quota  Quota
		params string
		fails  bool
	}{
		{narrow, encode(from + "^sys_created_on<2000-01-01 00:00:03"), false},
		{narrow, encode(from + "^sys_created_on<2000-01-01 00:00:04"), true},
		{narrow, encode(from) + noCount, true},
		{narrow, encode("sys_created_on<2000-01-01 00:00:02"), false},
		{narrow, encode(from + "^sys_idINa,c"), false},
		{narrow, encode("sys_id=a^NQkind=red"), true},
		{Quota{Rows: 4}, encode(from), false},
		{Quota{Rows: 3}, encode(from) + "&sysparm_limit=1", true},
		{Quota{Rows: 3, CountsOnly: true}, encode(from), true},
		{Quota{Rows: 3, CountsOnly: true}, encode(from) + noCount, false},
		{Quota{Rows: 3, Failure: CancelledValidJSON}, "", true},
	} {
		run(t, func(r *rig) {
			r.seed()
			time.Sleep(time.Minute)
			r.Configure(func(o *Options) { o.Quota = c.quota })
			began := time.Now()
			a := r.get("t", c.params)
			r.want(c.params, []bool{strings.Contains(a.body, "maximum execution time"), time.Since(began) == timeQuota, r.Stats().OverQuota == 1},
				[]bool{c.fails, c.fails, c.fails})
		})
	}
}

func TestGatewayWantsItsHeaderAndAShortURL(t *testing.T) {
	run(t, func(r *rig) {
		r.seed()
		r.Configure(func(o *Options) { o.MaxURL, o.RequiredHeaders["X-Gateway"] = 100, "open" })
		r.want("without the header", r.get("t", "").StatusCode, http.StatusForbidden)
		r.login = func(request *http.Request) {
			request.SetBasicAuth(Username, Password)
			request.Header.Set("X-Gateway", "open")
		}
		r.want("with it", r.find("sys_id=a"), "a")
		r.want("long", r.get("t", strings.Repeat("x", 100)).StatusCode, http.StatusRequestURITooLong)
		r.want("turned away and let in", []int{r.Stats().TurnedAway, r.Stats().Requests}, []int{2, 1})
	})
}

func TestRateLimitCanNameOnlyItsReset(t *testing.T) {
	run(t, func(r *rig) {
		r.seed()
		until := time.Now().Add(time.Hour + time.Minute)
		r.Configure(func(o *Options) { o.Skew, o.RateLimitedUntil = time.Hour, until })
		a := r.get("t", "")
		r.want("status", a.StatusCode, http.StatusTooManyRequests)
		r.want("headers", []string{a.Header.Get("Retry-After"), a.Header.Get("X-RateLimit-Reset")}, []string{"", strconv.FormatInt(until.Unix(), 10)})
		time.Sleep(time.Minute)
		r.want("afterwards", r.find("sys_id=a"), "a")
		r.want("refused", r.Stats().RateLimited, 1)
	})
}

func TestErrorCanComeAsXML(t *testing.T) {
	run(t, func(r *rig) {
		r.Configure(func(o *Options) { o.Fault = func(Request) Fault { return XMLError(http.StatusForbidden, "a < b", "") } })
		var envelope struct {
			Message string `xml:"error>message"`
		}
		a := r.get("t", "")
		r.want("parsing", xml.Unmarshal([]byte(a.body), &envelope), nil)
		r.want("answer", fmt.Sprint(a.StatusCode, " ", envelope.Message), "403 a < b")
	})
}

func TestViewHasNoUsableOrderOfIDs(t *testing.T) {
	for terms, want := range map[IDTerms]string{IDTermsIgnored: "e d c B a", IDTermsMatchNothing: "", IDTermsObeyed: "e d"} {
		run(t, func(r *rig) {
			r.seed()
			r.Configure(func(o *Options) { o.Views["t"] = View{IDTerms: terms} })
			r.want("after c", r.find("sys_id>c^ORDERBYsys_id"), want)
		})
	}
	for _, shuffled := range []bool{false, true} {
		run(t, func(r *rig) {
			for i := range 20 {
				r.Insert("t", r.Now(), Row{"sys_id": ViewID(i)})
			}
			r.Configure(func(o *Options) { o.Views["t"] = View{Shuffled: shuffled} })
			first := r.find("ORDERBYsys_id")
			r.want("the order changes", r.find("ORDERBYsys_id") != first, shuffled)
		})
	}
}

func TestRowUpdatedWhileServedKeepsItsOldPlace(t *testing.T) {
	run(t, func(r *rig) {
		for i, id := range []string{"a", "b"} {
			r.Insert("t", r.Now().Add(time.Duration(i)*time.Second), Row{"sys_id": id, "sys_mod_count": ""})
		}
		time.Sleep(time.Minute)
		r.Configure(func(o *Options) {
			o.UpdateWhileServed = func(q Request, row Row) Row {
				if q.N == 1 && row["sys_id"] == "a" {
					return Row{}
				}
				return nil
			}
		})
		r.want("the page", r.get("t", "sysparm_fields=sys_updated_on&"+encode("ORDERBYsys_updated_on")).body,
			`{"result":[{"sys_updated_on":"2000-01-01 00:01:00"},{"sys_updated_on":"2000-01-01 00:00:01"}]}`)
		r.want("the next page", r.find("ORDERBYsys_updated_on"), "b a")
	})
}

func TestSessionKeepsItsRolesUntilItsCookieIsDropped(t *testing.T) {
	run(t, func(r *rig) {
		r.seed()
		r.client.Jar, _ = cookiejar.New(nil)
		r.Configure(func(o *Options) { o.SessionsKeepRoles, o.Forbidden["t"] = true, true })
		r.want("before the grant", r.get("t", "").StatusCode, http.StatusForbidden)
		r.Configure(func(o *Options) { delete(o.Forbidden, "t") })
		r.want("in the old session", r.get("t", "").StatusCode, http.StatusForbidden)
		r.client.Jar = nil
		r.want("in a new one", r.get("t", "").StatusCode, http.StatusOK)
	})
}

func TestJournalHasOnlyADisplayValue(t *testing.T) {
	run(t, func(r *rig) {
		r.Insert("t", r.Now(), Row{"notes": "text"})
		r.Configure(func(o *Options) { o.Journals["t.notes"] = true })
		for display, want := range map[string]string{"false": `""`, "true": `"text"`, "all": `{"display_value":"text","value":""}`} {
			r.want(display, r.get("t", "sysparm_fields=notes&sysparm_display_value="+display).body, `{"result":[{"notes":`+want+`}]}`)
		}
	})
}

func TestSeasonalZoneShiftsLiteralsOnlyInSummer(t *testing.T) {
	run(t, func(r *rig) {
		r.Insert("t", time.Date(2000, 1, 1, 12, 0, 0, 0, time.UTC), Row{"sys_id": "winter"})
		r.Insert("t", time.Date(2000, 7, 1, 12, 0, 0, 0, time.UTC), Row{"sys_id": "summer"})
		const noons = "sys_created_onIN2000-01-01 12:00:00,2000-07-01 12:00:00"
		r.Configure(func(o *Options) { o.Zone = SeasonalZone() })
		r.want("in the zone", r.find(noons), "winter")
		r.Configure(func(o *Options) { o.LiteralsInUTC = true })
		r.want("in UTC", r.find(noons), "summer winter")
	})
}
