// Package layout_test holds the module to the groups that docs/maintainers/architecture.md shows.
package layout_test

import (
	"go/parser"
	"go/token"
	"io/fs"
	"os"
	"path"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/uspadapters/usp-adapters/internal/expect"
)

const module = "github.com/uspadapters/usp-adapters/"

// groups are in order, from the top. A package may import those of its own group and of later ones.
// A name that ends in a slash stands for a folder with all that is in it.
var groups = []string{
	"containers/",
	"servicenow/internal/bench/",
	"servicenow/internal/e2e/",
	"servicenow/internal/live/",
	"servicenow/cli/",
	"servicenow",
	"servicenow/internal/command/",
	"servicenow/internal/collect/",
	"servicenow/internal/enrich/",
	"servicenow/internal/cases/",
	"servicenow/internal/rules/",
	"servicenow/internal/plan/",
	"servicenow/internal/transform/",
	"servicenow/internal/delivery/",
	"servicenow/internal/activity/",
	"servicenow/internal/api/",
	"servicenow/internal/catalog/",
	"servicenow/sim/",
	"internal/",
}

// sharedPackages are outside internal/, and belong to its group.
var sharedPackages = []string{"usp"}

// testAids are for tests, and for the packages in usersOfTestAids.
var (
	testAids        = []string{"servicenow/sim/", "internal/sim/", "internal/expect/", "servicenow/internal/collect/feedtest/"}
	usersOfTestAids = append([]string{"servicenow/cli/", "servicenow/internal/rules/analyst/"}, testAids...) // The first two serve the demo.
	simulators      = []string{"servicenow/sim/", "internal/sim/"}
)

// bans are the imports that the groups would allow, and that must not be.
var bans = []struct{ from, to, why string }{
	{"servicenow/internal/delivery/", "servicenow/internal/api/reader", "the ledger knows no page"},
	{"servicenow/internal/delivery/", "servicenow/internal/api/tableapi", "the ledger knows no request"},
	{"containers/lc_adapter/internal/", "servicenow/", "the supervisor and its helpers serve any type of adapter"},
	{"servicenow/internal/api/", "usp", "the API client knows nothing of LimaCharlie"},
}

// isIn reports whether a package is the one that a name stands for, or one of them.
func isIn(name, pkg string) bool {
	if strings.HasSuffix(name, "/") {
		return strings.HasPrefix(pkg+"/", name)
	}
	return pkg == name
}

func isInAny(names []string, pkg string) bool {
	return slices.ContainsFunc(names, func(name string) bool { return isIn(name, pkg) })
}

// groupOf returns a package's place among the groups, or -1.
func groupOf(pkg string) int {
	if slices.Contains(sharedPackages, pkg) {
		pkg = "internal"
	}
	return slices.IndexFunc(groups, func(group string) bool { return isIn(group, pkg) })
}

// objection says why a file may not import a package, or nothing if it may.
func objection(file, imported string) string {
	from := path.Dir(file)
	isTest := strings.HasSuffix(file, "_test.go")
	isOfTestAid := isInAny(testAids, imported)
	switch {
	case isIn("internal/", from) && isIn("servicenow/", imported):
		return "the shared packages know nothing of ServiceNow"
	case isOfTestAid && (isTest || isInAny(usersOfTestAids, from)):
		return ""
	case isOfTestAid:
		return "that is for tests and the demo"
	case isInAny(simulators, from) && imported != "internal/network":
		return "a simulator that shared the adapter's code would share its mistakes"
	case groupOf(imported) < groupOf(from):
		return "it is in a higher group"
	}
	for _, ban := range bans {
		if isIn(ban.from, from) && isIn(ban.to, imported) {
			return ban.why
		}
	}
	return ""
}

// goFiles returns the module's Go files, whatever system they are for.
func goFiles(t *testing.T) (files []string) {
	t.Helper()
	t.Chdir("../..")
	expect.NoError(t, fs.WalkDir(os.DirFS("."), ".", func(name string, _ fs.DirEntry, err error) error {
		if base := path.Base(name); base == "testdata" || base == "vendor" {
			return fs.SkipDir
		}
		if path.Ext(name) == ".go" {
			files = append(files, name)
		}
		return err
	}))
	return files
}

func TestEachPackageImportsOnlyFromItsOwnGroupAndThoseBelow(t *testing.T) {
	for _, file := range goFiles(t) {
		if groupOf(path.Dir(file)) < 0 {
			t.Errorf("%s is in no group: move it, or add a group here and to docs/maintainers/architecture.md", file)
			continue
		}
		parsed, err := parser.ParseFile(token.NewFileSet(), file, nil, parser.ImportsOnly)
		expect.NoError(t, err)
		if strings.HasSuffix(parsed.Name.Name, "_test") { // Such a test uses its package from above.
			continue
		}
		for _, spec := range parsed.Imports {
			importPath, _ := strconv.Unquote(spec.Path.Value)
			imported, isOurs := strings.CutPrefix(importPath, module)
			if why := objection(file, imported); isOurs && why != "" {
				t.Errorf("%s may not import %s: %s", file, imported, why)
			}
		}
	}
}
