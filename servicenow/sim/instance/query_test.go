package instance

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"
)

func TestEncodedQueries(t *testing.T) {
	run(t, func(r *rig) {
		r.seed()
		for query, want := range map[string]string{
			"kind=RED":                            "a c",
			"kind=red^ORkind=green^n>9":           "B c",
			"kind=blue^NQkind=red^n>9":            "c e",
			"kind=red^EQ^n>9":                     "a c",
			"kind=x^^y":                           "d",
			"nope=1^kind!=red":                    "B d e",
			"kind=blue^nope=1^ORn=9":              "",
			"n<10":                                "a e",
			"nISEMPTY":                            "d",
			"sys_id>a^sys_id<=C":                  "B c",
			"sys_idINb,e":                         "B e",
			"sys_idIN":                            "",
			"kindLIKEre^kindENDSWITHn":            "B",
			"sys_created_on>2000-01-01 00:00:02":  "d e",
			"sys_created_on<=2000-01-01 00:00:01": "a B",
			"ORDERBYDESCn":                        "c B a e d",
		} {
			r.want(query, r.find(query+"^ORDERBYsys_id"), want)
		}
	})
}

func TestOptionsChangeWhatAQueryMeans(t *testing.T) {
	run(t, func(r *rig) {
		r.seed()
		r.Configure(func(o *Options) {
			o.Zone = time.FixedZone("", 3600)
			o.InvalidQueryReturnsNoRows = true
			o.NoRange["t.n"] = true
		})
		r.want("zone", r.find("sys_created_on=2000-01-01 01:00:02"), "c")
		r.want("unknown column", r.find("nope=1"), "")
		r.want("malformed date", r.find("sys_created_on>0"), "")
		r.want("match", r.find("n=2"), "e")
		r.want("range", r.get("t", encode("n>9")).StatusCode, 403)
		r.Configure(func(o *Options) { o.DropDeniedTerms = true })
		r.want("dropped range", r.find("n>9^ORDERBYn^ORDERBYsys_id"), "a B c d e")

		r.Update("t", "e", r.Now(), Row{"sys_domain": "acme"})
		r.want("domain", r.find("n=2"), "")
		r.want("no domain", r.ids(r.get("t", encode("n=2")+"&sysparm_query_no_domain=true")), "e")
	})
}

func TestTiesAreShuffledAnewEachTime(t *testing.T) {
	run(t, func(r *rig) {
		for range 20 {
			r.Insert("t", r.Now(), nil)
		}
		if first := r.find("ORDERBYsys_created_on"); first == r.find("ORDERBYsys_created_on") {
			r.t.Errorf("got %s twice", first)
		}
	})
}

func TestChangesKeepTheIndexInOrder(t *testing.T) {
	run(t, func(r *rig) {
		random := rand.New(rand.NewPCG(3, 4))
		var rows []Row
		for i := range 600 {
			rows = append(rows, r.Insert("t", r.Now().Add(time.Duration(random.IntN(40))*time.Second), Row{"sys_mod_count": ""}))
			if i%50 == 49 {
				r.Delete("t", rows[0]["sys_id"])
				rows = rows[1:]
				r.want("count", r.Update("t", rows[i/2]["sys_id"], r.Now(), nil)["sys_mod_count"], "1")
			}
		}
		r.DeleteBefore("t", r.Now().Add(5*time.Second))
		key := func(row Row) string { return row["sys_created_on"] + row["sys_id"] }
		slices.SortFunc(rows, func(a, b Row) int { return strings.Compare(key(a), key(b)) })
		rows = slices.DeleteFunc(rows, func(row Row) bool { return key(row) < "2000-01-01 00:00:05" })
		r.want("total", r.get("t", "").Header.Get("X-Total-Count"), strconv.Itoa(len(rows)))

		for i, row := range rows[:len(rows)-2] {
			query := fmt.Sprintf("sys_created_on>=%s^sys_created_on>%[1]s^ORsys_id>%s^ORDERBYsys_created_on^ORDERBYsys_id",
				row["sys_created_on"], row["sys_id"])
			a := r.get("t", encode(query)+"&sysparm_limit=2")
			r.want(query, r.ids(a), rows[i+1]["sys_id"]+" "+rows[i+2]["sys_id"])
			r.want(query, a.Header.Get("X-Total-Count"), strconv.Itoa(len(rows)-i-1))
		}
	})
}

func TestGeneratedTableFollowsTheClock(t *testing.T) {
	run(t, func(r *rig) {
		r.Generate("t", r.Now().Add(-24*time.Hour), 1000, func(i int) Row { return Row{"n": strconv.Itoa(i)} })
		r.want("total", r.get("t", "sysparm_limit=1").Header.Get("X-Total-Count"), "86401000")
		time.Sleep(time.Second)

		id := r.ids(r.get("t", encode("sys_created_on=2000-01-01 00:00:00^ORDERBYsys_id")+"&sysparm_offset=998&sysparm_limit=1"))
		a := r.get("t", "sysparm_limit=2&sysparm_fields=n&"+encode(
			"sys_created_on>2000-01-01 00:00:00^NQsys_created_on=2000-01-01 00:00:00^sys_id>"+id+"^ORDERBYsys_created_on^ORDERBYsys_id"))
		r.want("page", a.body, `{"result":[{"n":"86400999"},{"n":"86401000"}]}`)
		r.want("rest", a.Header.Get("X-Total-Count"), "1001")
		r.want("by id", r.find("sys_idINzz,"+id), id)
	})
}
