package respond

import (
	"strings"
	"testing"

	"github.com/uspadapters/usp-adapters/internal/expect"
)

func TestOnlyARecordThatARequestNamesHasSurelyBeenRead(t *testing.T) {
	ticket := act{{"sys_audit", `"user":"jo","tablename":"incident","documentkey":"` + idOf("1") + `","fieldname":"description","_secrets":["aws_key"]`}}
	for url, want := range map[string]string{
		"/discovery_credentials_list.do":                `^check: May have read discovery_credentials, which holds passwords`,
		"/discovery_credentials.do?sys_id=" + idOf("2"): `^to do: Has read a record of discovery_credentials`,
		"/incident.do?sys_id=" + idOf("1"):              `^to do: Has read a record of incident, which has a credential in its text \(aws_key\)$`,
		"/api/now/table/incident?sysparm_limit=9":       `^check: May have read the credentials in 1 record of incident$`,
		"/incident.do?sys_id=" + idOf("3"):              `^$`,
		"/problem_list.do":                              `^$`,
		"/sys.scripts.do":                               `^check: May have read any credential that the instance stores`,
	} {
		list := respondTo(t, ticket, ask("eve", hideout, url)).rotateList()
		expect.Text(t, url, strings.Join(linesOf(list), "\n"), want)
	}
}

func TestWhatTheOwnerReadsIsNotToBeRotated(t *testing.T) {
	r := respondTo(t, ask("eve", hideout, "/problem_list.do"), ask("eve", office, "/discovery_credentials_list.do"))
	expect.Equal(t, "items", len(r.rotateList()), 0)
}
