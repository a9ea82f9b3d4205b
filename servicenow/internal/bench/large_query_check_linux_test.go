package bench

import (
	"slices"
	"testing"
	"time"
)

// The figures rest on search, which takes short cuts that a plain scan does not.
func TestLargeSearchAgreesWithScan(t *testing.T) {
	in := newLargeInstance(0)
	table, acls := in.tables["sys_security_acl_role"], in.tables["sys_security_acl"]
	in.add("sys_security_acl_role", in.now().Add(-400*24*time.Hour), map[string]string{"sys_user_role": adminID})
	in.editSilently("sys_security_acl_role", 7, map[string]string{"sys_user_role": adminID})
	early, late := table.stampOfRank(20_000), table.stampOfRank(20_900)
	for _, text := range []string{
		"",
		"ORDERBYDESCsys_updated_on",
		"sys_id>=40^sys_id<90^ORDERBYsys_id",
		"sys_id>" + table.id(5) + "^sys_id<=" + table.id(90) + "^ORDERBYDESCsys_updated_on",
		"sys_idIN" + table.id(7) + "," + table.id(9) + ",none",
		"sys_updated_on>=" + early + "^sys_updated_on<" + late + "^ORDERBYsys_id",
		"sys_updated_on=" + early + "^sys_id>00^NQsys_updated_on>" + late + "^ORDERBYsys_updated_on",
		"sys_user_role=" + adminID + "^ORsys_security_aclIN" + acls.id(1) + "," + acls.id(2),
		"sys_user_role.name=admin^ORsys_security_aclISEMPTY",
	} {
		q, err := table.parse(text)
		if err != nil {
			t.Fatal(err)
		}
		var want []largeRow
		for i := range table.rows {
			if !table.replaced[i] {
				want = append(want, largeRow{number: i})
			}
		}
		for _, row := range table.stored {
			want = append(want, largeRow{stored: row})
		}
		matches := matcher(q, func(c condition) func(largeRow) bool {
			return func(row largeRow) bool { return c.holds(table.value(row, c.column)) }
		})
		want = slices.DeleteFunc(want, func(row largeRow) bool { return !matches(row) })
		slices.SortFunc(want, func(a, b largeRow) int { return table.compare(q.order, a, b) })

		got, total := table.search(q, 1, 50, true)
		isSame := func(a, b largeRow) bool { return table.value(a, idColumn) == table.value(b, idColumn) }
		if total != len(want) || !slices.EqualFunc(got, want[1:min(51, len(want))], isSame) {
			t.Errorf("%q: the page differs, or the total of %d is not %d", text, total, len(want))
		}
	}
}
