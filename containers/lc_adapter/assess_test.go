package main

import (
	"github.com/rogpeppe/go-internal/testscript"

	"github.com/uspadapters/usp-adapters/servicenow/sim/instance"
	"github.com/uspadapters/usp-adapters/servicenow/sim/story"
)

// scriptCompany is the command "company", which puts the demo's company on the instance.
// It leaves out the intruder's grant, whose subject would depend on whether accounts can be read.
func scriptCompany(ts *testscript.TestScript, _ bool, _ []string) {
	in := servicesOf(ts).instance
	story.New(in).AddHistory()
	for _, user := range in.Rows("sys_user") {
		for _, grant := range in.Rows("sys_user_has_role") {
			if user["user_name"] == "svc.archive" && grant["user"] == user["sys_id"] {
				in.Delete("sys_user_has_role", grant["sys_id"])
			}
		}
	}
}

// scriptRefuse is the command "refuse TABLE", after which the instance answers 403 for that table and no other.
func scriptRefuse(ts *testscript.TestScript, _ bool, args []string) {
	servicesOf(ts).instance.Configure(func(o *instance.Options) { o.Forbidden = map[string]bool{args[0]: true} })
}
