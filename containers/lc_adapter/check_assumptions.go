package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/uspadapters/usp-adapters/internal/adapter"
	"github.com/uspadapters/usp-adapters/internal/host"
	"github.com/uspadapters/usp-adapters/internal/report"
	"github.com/uspadapters/usp-adapters/internal/version"
)

// assumptionsTitle begins a report, and so tells an earlier one from any other file.
const assumptionsTitle = "lc_adapter's assumptions"

// assumptionsReport is what check --assumptions --json prints. The adapters are in the config's order, and have no names.
type assumptionsReport struct {
	Version  string                 `json:"version"`
	Adapters []assumptionsOfAdapter `json:"adapters"`
}

type assumptionsOfAdapter struct {
	Assumptions []adapter.Assumption `json:"assumptions"`
}

func (p *program) checkAssumptions(ctx context.Context, words []string, flags checkFlags) error {
	loader := p.Loader()
	loader.SkipValidation = true // LimaCharlie's keys are not needed.
	plan, err := host.CurrentPlan(ctx, loader, words)
	if err != nil {
		return err
	}
	all := assumptionsReport{Version: version.String()}
	for _, job := range plan.Jobs {
		checker, canCheck := job.Config.(adapter.AssumptionChecker)
		if !canCheck {
			return host.Usagef("an adapter of type %s lists no assumptions", job.Type)
		}
		results, err := checker.CheckAssumptions(ctx)
		if err != nil {
			return err
		}
		all.Adapters = append(all.Adapters, assumptionsOfAdapter{Assumptions: results})
	}

	var errPrint error
	if flags.asJSON {
		errPrint = p.PrintJSON(all)
	} else {
		errPrint = p.Print(report.WriteText, all.screens(flags.isVerbose)...)
	}
	if flags.reportFile == "" {
		return errPrint
	}
	var page bytes.Buffer
	errPage := report.WriteMarkdown(&page, all.page().WithVersion())
	return errors.Join(errPrint, errPage, os.WriteFile(flags.reportFile, page.Bytes(), 0o600))
}

// checkReportFile refuses, before any request, a name that would overwrite some other file, or has no folder.
func checkReportFile(name string) error {
	text, err := os.ReadFile(name)
	isAbsent := errors.Is(err, fs.ErrNotExist)
	folder, errFolder := os.Stat(filepath.Dir(name))
	switch {
	case name == "" || name == "-":
		return host.Usagef("--report needs the name of a file: write --report assumptions.md")
	case errFolder != nil || !folder.IsDir():
		return host.Usagef("--report: there is no folder %q", filepath.Dir(name))
	case err != nil && !isAbsent:
		return host.Usagef("--report: %v", err)
	case len(text) > 0 && !bytes.HasPrefix(text, []byte("# "+assumptionsTitle)):
		return host.Usagef("--report: %q is no earlier report, so it will not be overwritten: give another name", name)
	}
	return nil
}

var verdictsInOrder = []adapter.Verdict{adapter.Refuted, adapter.Undecided, adapter.Confirmed}

func (a assumptionsOfAdapter) with(verdict adapter.Verdict) []adapter.Assumption {
	return slices.DeleteFunc(slices.Clone(a.Assumptions), func(one adapter.Assumption) bool { return one.Verdict != verdict })
}

func (a assumptionsOfAdapter) tally() string {
	return fmt.Sprintf("%d confirmed, %d refuted, %d unknown",
		len(a.with(adapter.Confirmed)), len(a.with(adapter.Refuted)), len(a.with(adapter.Undecided)))
}

// screens gives each refutation in full. Unless it is verbose, it only names the others.
func (r assumptionsReport) screens(isVerbose bool) (screens []report.Document) {
	for i, a := range r.Adapters {
		var d report.Document
		if len(r.Adapters) > 1 {
			d.Title = fmt.Sprintf("Adapter %d of the config", i+1)
		}
		for _, verdict := range verdictsInOrder {
			if isVerbose || verdict == adapter.Refuted {
				d.Add(cardsOfAssumptions(a.with(verdict)))
			} else {
				d.Add(namesOfAssumptions(a.with(verdict)))
			}
		}
		closing := a.tally()
		if !isVerbose {
			closing += "; --verbose gives each in full, and --report FILE a page that is safe to share"
		}
		d.Add(report.Paragraph{Text: closing})
		screens = append(screens, d)
	}
	return screens
}

func cardsOfAssumptions(assumptions []adapter.Assumption) (cards report.Cards) {
	for _, one := range assumptions {
		card := report.Card{Label: string(one.Verdict), Title: one.Claim, Aside: one.ID, Text: one.Evidence}
		switch one.Verdict {
		case adapter.Refuted:
			card.Next = report.Line{Label: "For you", Text: one.IfRefuted}
		case adapter.Undecided:
			card.Next = report.Line{Label: "If it is false", Text: one.IfRefuted}
		}
		cards.Cards = append(cards.Cards, card)
	}
	return cards
}

// namesOfAssumptions takes some of one verdict. It groups those that are unknown by the first sentence of their reason.
func namesOfAssumptions(assumptions []adapter.Assumption) (lines report.Lines) {
	var idsByReason report.Grouping
	for _, one := range assumptions {
		reason := ""
		if one.Verdict == adapter.Undecided {
			reason, _, _ = strings.Cut(one.Evidence, ". ")
			reason = strings.TrimSuffix(reason, ".") + ": "
		}
		idsByReason.Add(reason, one.ID)
	}
	for _, reason := range idsByReason.Keys {
		ids := strings.Join(idsByReason.Members[reason], ", ")
		lines = append(lines, report.Line{Label: string(assumptions[0].Verdict), Text: reason + ids})
	}
	return lines
}

func (r assumptionsReport) page() report.Document {
	d := report.Document{Title: assumptionsTitle + ", tried on an instance"}
	d.Add(report.Textf("This page holds no name, id, address or value from the instance or the config."))
	for i, a := range r.Adapters {
		d.Add(report.Heading(fmt.Sprintf("Adapter %d: %s", i+1, a.tally())))
		for _, verdict := range verdictsInOrder {
			var items report.List
			for _, one := range a.with(verdict) {
				item := one.ID + ": " + one.Claim + " " + one.Evidence
				if verdict == adapter.Refuted {
					item += " For the user: " + one.IfRefuted
				}
				items = append(items, item)
			}
			if len(items) > 0 {
				d.Add(report.Paragraph{Lead: string(verdict)}, items)
			}
		}
	}
	return d
}
