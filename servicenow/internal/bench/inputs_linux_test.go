package bench

import (
	"bufio"
	"bytes"
	"encoding/csv"
	"errors"
	"fmt"
	"iter"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/uspadapters/usp-adapters/internal/expect"
)

// input is a file for hunt and timeline.
type input struct {
	name string
	// write need not check for errors, as Flush returns the first.
	write func(*bufio.Writer) error
}

// writeIn makes the file unless the folder has it, and returns its path.
func (in input) writeIn(b *testing.B, folder string) string {
	path := filepath.Join(folder, in.name)
	if _, err := os.Stat(path); err == nil {
		return path
	}
	file, err := os.Create(path)
	expect.NoError(b, err)
	out := bufio.NewWriter(file)
	errWrite := in.write(out)
	expect.NoError(b, errors.Join(errWrite, out.Flush(), file.Close()))
	return path
}

// ownLines repeats the demo's working day and its intrusion, each time a year later.
func ownLines(day string, rows int) input {
	return input{name: "own.jsonl", write: func(out *bufio.Writer) error {
		text, err := os.ReadFile(day)
		if err != nil {
			return err
		}
		year := regexp.MustCompile(`"time":"\d{4}`)
		for n := range rows/bytes.Count(text, []byte("\n")) + 1 {
			_, _ = out.Write(year.ReplaceAll(text, fmt.Append(nil, `"time":"`, 2030+n)))
		}
		return nil
	}}
}

var firstRow = time.Date(2026, time.March, 2, 0, 0, 0, 0, time.UTC)

var requestColumns = []string{
	"sys_id", "sys_created_on", "sys_created_by", "type", "url", "table",
	"remote_ip", "user_agent", "session", "output_length",
}

// requests gives the rows of a request log, in which 2,000 people make a million in a month.
func requests(rows int) iter.Seq[[]string] {
	const (
		people  = 2000
		apart   = 2600 * time.Millisecond
		browser = "Mozilla/5.0 (Windows NT 10.0; Win64; x64) AppleWebKit/537.36 (KHTML, like Gecko) " +
			"Chrome/131.0.0.0 Safari/537.36"
	)
	tables := []string{"incident", "change_request", "sc_req_item", "problem", "cmdb_ci_server", "kb_knowledge"}
	return func(yield func([]string) bool) {
		random := rand.New(rand.NewPCG(1, 2))
		newID := func() string { return fmt.Sprintf("%016x%016x", random.Uint64(), random.Uint64()) }
		for n := range rows {
			at := firstRow.Add(time.Duration(n) * apart)
			person, table := random.IntN(people), tables[random.IntN(len(tables))]
			kind, url := "form", "/"+table+".do?sys_id="+newID()+"&sysparm_record_target="+table
			switch random.IntN(10) {
			case 0, 1, 2:
				kind, url = "list", "/"+table+"_list.do?sysparm_query=active%3Dtrue%5Eassigned_to%3D"+newID()
			case 3:
				kind, url = "rest", "/api/now/table/"+table+"?sysparm_limit=100&sysparm_query=active%3Dtrue"
			}
			address := fmt.Sprintf("198.51.100.%d", 1+person%200)
			if isAtHome := person%5 == int(at.Weekday()); isAtHome {
				address = fmt.Sprintf("2001:db8:%x::1", person)
			}
			session := fmt.Sprintf("%024X%04X%04X", person, person, at.YearDay())
			size := strconv.Itoa(2000 + random.IntN(90_000))
			user := fmt.Sprint("person.", person)
			if !yield([]string{newID(), at.Format(time.DateTime), user, kind, url, table, address, browser, session, size}) {
				return
			}
		}
	}
}

func requestsAsCSV(rows int) input {
	return input{name: "requests.csv", write: func(out *bufio.Writer) error {
		list := csv.NewWriter(out)
		_ = list.Write(requestColumns)
		for row := range requests(rows) {
			_ = list.Write(row)
		}
		list.Flush()
		return list.Error()
	}}
}

// requestsAsJSON is one answer of the Table API.
func requestsAsJSON(rows int) input {
	return input{name: "requests.json", write: func(out *bufio.Writer) error {
		before := `{"result":[{`
		for row := range requests(rows) {
			for i, column := range requestColumns {
				fmt.Fprintf(out, "%s%q:%q", before, column, row[i])
				before = ","
			}
			before = "},{"
		}
		_, err := out.WriteString("}]}")
		return err
	}}
}

// requestsAsShipped are lines of output=stdout in which no rule finds anything. One of the people is emil.
func requestsAsShipped(rows int) input {
	return input{name: "requests.jsonl", write: func(out *bufio.Writer) error {
		const start = `{"event_type":"transactions","time":"%sZ","adapter":"acme",` +
			`"record":{"_context":{"actor":%q,"ip":%q},"_instance":"acme"`
		const createdOn, user, address = 1, 2, 6 // among requestColumns
		for row := range requests(rows) {
			if row[user] == "person.7" {
				row[user] = "emil"
			}
			fmt.Fprintf(out, start, strings.Replace(row[createdOn], " ", "T", 1), row[user], row[address])
			for i, column := range requestColumns {
				fmt.Fprintf(out, ",%q:%q", column, row[i])
			}
			fmt.Fprintln(out, "}}")
		}
		return nil
	}}
}

// endlessImpersonations has one account impersonated by so many others within hours, and a request under each.
func endlessImpersonations(count int) input {
	return input{name: "impersonations.jsonl", write: func(out *bufio.Writer) error {
		const line = `{"event_type":%q,"time":%q,"adapter":"acme","record":{"sys_id":"%032x","_instance":"acme",%s}}` + "\n"
		for n := range count {
			at := firstRow.Add(time.Duration(n) * 500 * time.Millisecond).Format(time.RFC3339)
			start := fmt.Sprintf(`"name":"impersonation.start","parm1":"tester.%d","parm2":"emil"`, n)
			fmt.Fprintf(out, line, "privilege_events", at, n, start)
			request := `"sys_created_by":"emil","url":"/incident_list.do","remote_ip":"198.51.100.7"`
			fmt.Fprintf(out, line, "transactions", at, count+n, request)
		}
		return nil
	}}
}
