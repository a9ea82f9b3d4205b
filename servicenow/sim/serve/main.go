// Command serve puts both simulators on loopback, so that a deployed adapter has something to talk to.
// sys_audit has a row for each of the last 45 minutes, and gets five more each second.
// /tally, on the instance's port, says what has become of them.
package main

import (
	"flag"
	"fmt"
	"log"
	"net/http"
	"time"

	"github.com/uspadapters/usp-adapters/internal/sim/cloud"
	"github.com/uspadapters/usp-adapters/servicenow/sim/instance"
)

const (
	table       = "sys_audit"
	rowInterval = 200 * time.Millisecond
	pastMinutes = 45
)

func main() {
	port := flag.Int("port", 18080, "the instance's port; the cloud has the next")
	flag.Parse()

	source, sink := instance.New(), cloud.New()
	source.CreateTable(table)
	for i := range pastMinutes {
		source.Insert(table, source.Now().Add(-time.Duration(i)*time.Minute), instance.Audit(i))
	}
	go writeRows(source)

	routes := http.NewServeMux()
	routes.Handle("/", source)
	routes.HandleFunc("/tally", func(w http.ResponseWriter, _ *http.Request) {
		written, arrived, repeated := tally(source, sink)
		fmt.Fprintln(w, written, arrived, repeated)
	})
	go listen(*port+1, sink)
	listen(*port, routes)
}

func writeRows(source *instance.Instance) {
	for i := 0; ; i++ {
		source.Insert(table, source.Now(), instance.Audit(i))
		time.Sleep(rowInterval)
	}
}

// tally counts the rows that were written, the first ones that have all arrived, and the arrivals that were repeats.
// So a lost row holds the second number down for good.
func tally(source *instance.Instance, sink *cloud.Cloud) (written, arrived, repeated int) {
	arrivals := map[any]int{}
	for _, event := range sink.Events() {
		arrivals[event.Record["sys_id"]]++
	}
	rows := source.Rows(table)
	for _, row := range rows {
		repeated += max(arrivals[row["sys_id"]]-1, 0)
	}
	for arrived < len(rows) && arrivals[rows[arrived]["sys_id"]] > 0 {
		arrived++
	}
	return len(rows), arrived, repeated
}

func listen(port int, handler http.Handler) {
	server := &http.Server{Addr: fmt.Sprint("127.0.0.1:", port), Handler: handler, ReadHeaderTimeout: time.Minute}
	log.Fatal(server.ListenAndServe())
}
