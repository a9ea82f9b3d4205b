package assess

import (
	"strings"
	"time"

	"github.com/uspadapters/usp-adapters/internal/report"
)

// cardsOf gives a card to each of some findings.
func cardsOf(a Assessment, findings []Finding) report.Cards {
	var cards report.Cards
	for _, f := range findings {
		cards.Cards = append(cards.Cards, onItsInstance(a, f, cardOf(f)))
	}
	return cards
}

// fixedCardsOf tells each failure that has gone as a thing of the past.
func fixedCardsOf(a Assessment) report.Cards {
	var cards report.Cards
	for _, f := range a.Fixed {
		cards.Cards = append(cards.Cards, onItsInstance(a, f, report.Card{
			Tone:   report.Good,
			Label:  "fixed",
			Title:  f.Subject,
			Link:   f.Link,
			Aside:  string(f.Kind) + ", " + f.Check,
			Text:   "It has been fixed since " + day(a.Earlier) + ", when its severity was " + string(f.Severity) + ".",
			Series: "fixed findings of " + f.Check,
		}))
	}
	return cards
}

func onItsInstance(a Assessment, f Finding, card report.Card) report.Card {
	if name := a.nameIfSeveral(f.Instance); name != "" {
		card.Title += " (on " + name + ")"
	}
	return card
}

func cardOf(f Finding) report.Card {
	card := report.Card{
		Tone:  toneOf(f),
		Label: string(f.Status),
		Title: f.Subject,
		Link:  f.Link,
		Tags:  []string{string(f.Status), string(f.Severity), string(f.Kind)},
		Aside: string(f.Kind) + ", " + f.Check,
		Text:  f.Evidence,
	}
	if f.Kind != Setting { // Each setting is a matter of its own.
		card.Series = "findings of " + f.Check
	}
	if f.Status == Fail {
		card.Label = string(f.Severity)
	}
	if f.Strength != "" {
		card.Aside += ", a " + string(f.Strength) + " sign"
	}
	if f.IsNew {
		card.Aside += ", new"
	}
	switch {
	case f.Reason != "":
		card.Next = report.Line{Label: "Accepted", Text: f.Reason}
	case f.Fix != "":
		card.Next = report.Line{Label: "Fix", Text: f.Fix}
	}
	return card
}

func toneOf(f Finding) report.Tone {
	switch {
	case f.Status == Fail && f.Severity.IsAtLeast(High):
		return report.Bad
	case f.Status == Fail:
		return report.Caution
	case f.Status == Unknown:
		return report.Neutral
	}
	return report.Good
}

// chainsOf draws each path of some accounts.
func chainsOf(a Assessment, admins []Admin) report.Chains {
	var chains report.Chains
	for _, admin := range admins {
		for _, path := range admin.Paths {
			chain := chainOf(admin, path)
			if name := a.nameIfSeveral(admin.Instance); name != "" {
				chain.Steps[0].Label = "account on " + name
			}
			chains = append(chains, chain)
		}
	}
	return chains
}

func chainOf(admin Admin, path Path) report.Chain {
	chain := report.Chain{
		Link:  admin.Link,
		Steps: []report.Line{{Label: "account", Text: admin.User}},
		Tone:  report.Caution,
		Note:  strings.Join(notesOn(admin, path), "; "),
	}
	for _, step := range path.Steps {
		chain.Steps = append(chain.Steps, report.Line{Label: step.Kind, Text: step.Name})
	}
	if path.endsAtAdmin() {
		chain.Tone = report.Bad
	}
	return chain
}

func (p Path) endsAtAdmin() bool { return isAdminRole(p.Steps[len(p.Steps)-1].Name) }

// notesOn returns what is worth saying beside one path of an account.
func notesOn(admin Admin, path Path) []string {
	var notes []string
	noteIf := func(holds bool, text string) {
		if holds {
			notes = append(notes, text)
		}
	}
	noteIf(!path.endsAtAdmin(), "which "+path.How)

	noteIf(admin.IsNew, "new")
	noteIf(!admin.MaySignIn(), "cannot sign in")
	noteIf(admin.CanSignIn == nil, "whether it can sign in is unknown")
	noteIf(admin.IsMachine, "a machine")
	noteIf(admin.IsDormant, "dormant")
	noteIf(admin.IsExemptFromMFA, "exempt from MFA")
	noteIf(admin.MayWriteScripts, "may write scripts")

	noteIf(!path.Until.IsZero(), "until "+path.Until.Format(time.DateOnly))
	noteIf(path.State != "", "by a grant in the state "+path.State)
	noteIf(path.IsUnexplained, "inherited from nothing that could be read")
	return notes
}
