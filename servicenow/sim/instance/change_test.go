package instance

import (
	"testing"
	"time"
)

func TestHiddenRowsAreStillCounted(t *testing.T) {
	run(t, func(r *rig) {
		r.seed()
		r.Hide("t", "a", "c")
		a := r.get("t", encode("ORDERBYsys_id"))
		r.want("hidden", []string{r.ids(a), a.Header.Get("X-Total-Count")}, []string{"B d e", "5"})
		r.want("readable rows", len(r.Rows("t")), 3)
		r.Show("t", "c")
		r.want("shown", r.find("ORDERBYsys_id"), "B c d e")
	})
}

func TestThePastCanChangeWithoutANewTimestamp(t *testing.T) {
	run(t, func(r *rig) {
		past := r.Now()
		want := r.Insert("t", past, Row{"sys_id": "edited", "script": "old", "sys_mod_count": "3"})
		r.Insert("t", past, Row{"sys_id": "deleted"})
		time.Sleep(time.Hour)

		want["script"] = "new"
		r.want("the edited row", r.EditSilently("t", "edited", Row{"script": "new"}), want)
		r.Insert("t", past, Row{"sys_id": "planted", "sys_mod_count": "0"})
		r.Delete("t", "deleted")
		r.want("newer rows", r.find("sys_updated_on>"+Stamp(past)), "")
		r.want("all rows", r.find("ORDERBYsys_id"), "edited planted")
		r.want("by the new value", r.find("script=new"), "edited")
	})
}

func TestIDsCanBeSearchedByRangeAndPrefix(t *testing.T) {
	run(t, func(r *rig) {
		for _, id := range []string{"09", "1", "10", "1F", "2", "a0"} {
			r.Insert("t", r.Now(), Row{"sys_id": id})
		}
		r.want("range", r.find("sys_id>=1^sys_id<2^ORDERBYsys_id"), "1 10 1F")
		r.want("prefix", r.find("sys_idSTARTSWITH1f^ORsys_idSTARTSWITHa^ORDERBYsys_id"), "1F a0")
	})
}

func TestDotWalksFollowReferences(t *testing.T) {
	run(t, func(r *rig) {
		r.Reference("t", "user", "users")
		r.Reference("users", "manager", "users")
		r.Insert("users", r.Now(), Row{"sys_id": "u1", "name": "Jo", "manager": "u2"})
		r.Insert("users", r.Now(), Row{"sys_id": "u2", "name": "Al"})
		for id, user := range map[string]string{"a": "u1", "b": "u2", "c": "gone"} {
			r.Insert("t", r.Now(), Row{"sys_id": id, "user": user})
		}
		r.want("condition", r.find("user.manager.name=Al"), "a")
		r.want("sort", r.find("ORDERBYuser.name"), "c b a")

		expect := func(id, fields, want string) {
			t.Helper()
			r.want(fields, r.get("t", encode("sys_id="+id)+"&sysparm_fields="+fields).body, `{"result":[{`+want+`}]}`)
		}
		expect("a", "user.name,user.nope,nope.name", `"user.name":"Jo"`)
		expect("a", "user.manager", `"user.manager":{"link":"`+r.url+`/api/now/table/users/u2","value":"u2"}`)
		expect("a", "user&sysparm_exclude_reference_link=true", `"user":"u1"`)
		expect("a", "user&sysparm_exclude_reference_link=true&sysparm_display_value=all", `"user":{"display_value":"Jo","value":"u1"}`)
		expect("c", "user.name", `"user.name":""`)
		r.Hide("users", "u2")
		expect("b", "user.name", `"user.name":""`)
		r.Configure(func(o *Options) { o.OmitBrokenDotWalks = true })
		expect("c", "user.name", "")
		r.Configure(func(o *Options) { o.HiddenFields["users.name"] = true })
		expect("a", "user.name", "")
	})
}
