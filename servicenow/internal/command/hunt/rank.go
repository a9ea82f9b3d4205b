package hunt

import (
	"bufio"
	"cmp"
	"context"
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/uspadapters/usp-adapters/internal/detect"
	"github.com/uspadapters/usp-adapters/internal/printable"
	"github.com/uspadapters/usp-adapters/internal/spill"
)

// Format turns a finding into a line, with its newline.
type Format func(detect.Finding) ([]byte, error)

// Rank reads the files and folders, and writes their findings: the highest priority first, and then the earliest.
// It does so even if ctx ends or some files cannot be read. It returns how many findings there were.
func (h *Hunt) Rank(ctx context.Context, names []string, w io.Writer, format Format) (found int, err error) {
	for _, rule := range h.options.Rules {
		if !rule.Enabled || len(rule.Reports) == 0 {
			h.say("rule %q is disabled or has no report action, so it finds nothing", rule.Name)
		}
	}

	var ranking spill.Sorter
	defer ranking.Close()
	addToRanking := func(_ detect.Event, findings []detect.Finding) error {
		for _, finding := range findings {
			line, err := format(finding)
			if err != nil {
				return err
			}
			place := spill.Key{-int64(finding.Priority), finding.Time.UnixMilli()}
			if err := ranking.Add(place, line); err != nil {
				return err
			}
			found++
		}
		return nil
	}
	if err := h.Run(ctx, names, addToRanking); err != nil {
		return 0, err
	}
	if err := writeInOrder(w, &ranking); err != nil {
		return 0, err
	}
	h.sayWhatWasMissed()
	return found, nil
}

func writeInOrder(w io.Writer, lines *spill.Sorter) error {
	buffered := bufio.NewWriter(w)
	err := lines.Each(func(line []byte) error {
		_, err := buffered.Write(line)
		return err
	})
	return cmp.Or(err, buffered.Flush())
}

// AsText is the Format for a person: the priority, the time, the title and the rule.
func AsText(f detect.Finding) ([]byte, error) {
	title := f.Name
	if !strings.Contains(title, f.Adapter) {
		title += " (on " + f.Adapter + ")"
	}
	at := f.Time.UTC().Format(time.RFC3339)
	return fmt.Appendf(nil, "%2d  %s  %s  [%s]\n", f.Priority, at, printable.Line(title), printable.Line(f.Rule)), nil
}

// AsJSON is the Format for a program: the whole finding, with its record.
func AsJSON(f detect.Finding) ([]byte, error) {
	text, err := json.Marshal(f,
		jsontext.AllowInvalidUTF8(true),
		jsontext.AllowDuplicateNames(true),
		json.Deterministic(true))
	return append(text, '\n'), err
}
