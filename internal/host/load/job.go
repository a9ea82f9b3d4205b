package load

import (
	"context"
	"crypto/sha256"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/uspadapters/usp-adapters/internal/adapter"
	"github.com/uspadapters/usp-adapters/internal/config"
	"github.com/uspadapters/usp-adapters/internal/problem"
	"github.com/uspadapters/usp-adapters/internal/secret"
	"github.com/uspadapters/usp-adapters/usp"
)

// Job is the config of one adapter. Its optional interfaces are those of Config.
type Job struct {
	adapter.Config
	Type   string
	Origin string // where in a file of several adapters it stands
	// EndedByRecord is true of a run that a managed record gives an end, and the host none.
	EndedByRecord bool

	tree *config.Tree
}

// expanded returns the settings with their defaults filled in, if the type can do that.
func (j Job) expanded() any {
	if expander, ok := j.Config.(adapter.Expander); ok {
		return expander.Expanded()
	}
	return j.Settings()
}

// Name returns the value of the key name, or its default.
func (j Job) Name() (name string) {
	config.MapText(j.expanded(), func(key, text string) string {
		if key == "name" {
			name = text
		}
		return text
	})
	return name
}

// Written returns the settings as they were given, in the form key=value and
// in order. They hold secrets.
func (j Job) Written() (settings []string) {
	j.tree.Walk("", func(key, text string) { settings = append(settings, key+"="+text) })
	slices.Sort(settings)
	return settings
}

// Claims returns the positions that the adapter would hold, if its type can tell.
func (j Job) Claims(ctx context.Context) []string {
	if claimer, ok := j.Config.(adapter.Claimer); ok {
		return claimer.Claims(ctx)
	}
	return nil
}

// SharedPositions lists the positions that two of the jobs would both hold.
// claims has the result of Claims for each job.
func SharedPositions(jobs []Job, claims [][]string) (problems problem.List) {
	holders := map[string]int{}
	for i, job := range jobs {
		for _, claim := range claims[i] {
			holder, taken := holders[claim]
			if taken && holder != i {
				problems.Addf(job.Origin, "has %s, as does %s, and they would share its position: "+
					"rename one, or give the adapters different values of sensor_seed_key",
					claim, jobs[holder].Origin)
			} else {
				holders[claim] = i
			}
		}
	}
	return problems
}

// ReferencesDigest sums up what the settings refer to: files on the host, and
// secrets in LimaCharlie. It changes when one of them does. What cannot be read
// counts as empty, and Open reports it if it is needed.
func (j Job) ReferencesDigest(ctx context.Context) [sha256.Size]byte {
	hostKeys := map[string]bool{}
	for _, key := range config.Keys(j.Settings()) {
		hostKeys[key.Path] = key.Host
	}
	references := map[string]string{}
	config.MapText(j.Settings(), func(key, text string) string {
		path, isFile := strings.CutPrefix(text, "file://")
		switch {
		case strings.HasPrefix(text, "hive://"):
			references[key] = text
		case isFile || hostKeys[key]:
			// Reading a pipe would take its text from the adapter.
			info, err := os.Stat(path)
			if err == nil && info.Mode().IsRegular() {
				references[key] = "file://" + path
			}
		}
		return text
	})
	values, _ := secret.Resolve(ctx, references, j.organization())
	return sha256.Sum256(fmt.Appendf(nil, "%q", values))
}

// organization says where the adapter's hive secrets come from.
func (j Job) organization() secret.Organization {
	var options usp.Options
	_, _ = config.Decode(j.tree.Get("client_options"), &options) // The plan has reported any fault.
	return secret.Organization{
		OID:           options.Identity.OID,
		ProxyURL:      options.Proxy.URL,
		ProxyUsername: options.Proxy.Username,
		ProxyPassword: string(options.Proxy.Password),
	}
}
