// Package version says which build of this module is running.
package version

import (
	_ "embed" // For the file VERSION.
	"runtime/debug"
	"strings"
	"sync"
)

const module = "github.com/uspadapters/usp-adapters"

var (
	// stamped is set by the linker in a release.
	stamped string

	// upcoming is the number of the release that this source leads to.
	//go:embed VERSION
	upcoming string
)

// String returns the version without a leading v, such as 1.2.0.
var String = sync.OnceValue(func() string {
	build, _ := debug.ReadBuildInfo() // It is nil if the binary has none.
	return of(stamped, build)
})

// Product returns the program's name and version, as a report gives them.
func Product() string { return "lc_adapter " + String() }

// of takes the most exact version there is: the linker's, or else the tag or commit that Go has recorded.
// Go records none in a build from plain files, and the source's own number then stands in.
func of(stamped string, build *debug.BuildInfo) string {
	for _, known := range []string{stamped, recordedIn(build)} {
		if known != "" && known != "(devel)" {
			return strings.TrimPrefix(known, "v")
		}
	}
	return strings.TrimSpace(upcoming) + "-dev"
}

// recordedIn returns this module's version. In another module's program, it is among the dependencies.
func recordedIn(build *debug.BuildInfo) string {
	if build == nil {
		return ""
	}
	for _, m := range append([]*debug.Module{&build.Main}, build.Deps...) {
		if m.Path == module && m.Replace == nil {
			return m.Version
		}
	}
	return ""
}
