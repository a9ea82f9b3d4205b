package main

import (
	"cmp"
	"fmt"
	"io"
	"runtime/debug"

	"github.com/uspadapters/usp-adapters/internal/config"
)

// version is set by the linker in a release.
var version string

func versionString() string {
	if info, ok := debug.ReadBuildInfo(); ok {
		return cmp.Or(version, info.Main.Version, "(devel)")
	}
	return version
}

const usage = `lc_adapter ships a service's logs to LimaCharlie.

Usage:
  lc_adapter TYPE key=value ...            run with arguments, which beat environment variables of the same names
  lc_adapter TYPE FILE [key=value ...]     run the adapters in a YAML or JSON file; the words override it
  lc_adapter cloud conf_guid=GUID oid=OID [show_config=true] [key=value ...]
                                           run the config that LimaCharlie manages, and follow its changes
  lc_adapter check TYPE ... [--json]       try a config against both services, and ship nothing
  lc_adapter config TYPE ...               print the config in effect, with secrets masked
  lc_adapter state show DIR [--json]       print each feed's saved position
  lc_adapter state set DIR FEED TIME       move a feed to a time, such as 2026-06-11T09:00:00Z or -2h
  lc_adapter state reset DIR FEED          forget a feed's position
                                           (instance=, oid=, sensor_seed_key= and output=stdout pick among feeds of one name)
  lc_adapter demo                          run between simulators on loopback; needs no account
  lc_adapter -install:NAME TYPE ...        install and start a Windows service; -remove:NAME removes it
  lc_adapter --version

Exit codes: 0 all was acknowledged; 1 failed or incomplete; 77 credentials refused; 78 bad config.
Durations are text (90s, 15m, 7d) or whole nanoseconds.
Any text may be a reference: hive://secret/NAME, env://NAME or file://PATH.
The variable LC_DEFAULT_STATE_DIR supplies state_dir to a config that has none.

Keys of the process (at the top level of a file):
  healthcheck text
      PORT or HOST:PORT, on which to serve /, /readyz and /metrics
`

func (p *program) help(w io.Writer) {
	fmt.Fprint(w, usage)
	for _, name := range p.typeNames() {
		fmt.Fprintf(w, "\nKeys of the type %s (beneath %s: in a file):\n", name, name)
		for _, key := range config.Keys(p.types[name]().Settings()) {
			fmt.Fprintf(w, "  %s %s\n      %s\n", key.Path, key.Kind, key.Help)
		}
	}
}
