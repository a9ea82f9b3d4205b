package adapter

import "context"

// AssumptionChecker is a Config that can try, by reading alone, what its adapter takes for granted about the source.
type AssumptionChecker interface {
	CheckAssumptions(ctx context.Context) ([]Assumption, error)
}

// Assumption is one of those, and how it has come out. It is fit for a public bug report:
// its texts are the adapter's own words and some counts, and quote nothing from the source or the config.
type Assumption struct {
	ID       string  `json:"id"`
	Claim    string  `json:"claim"`
	Verdict  Verdict `json:"verdict"`
	Evidence string  `json:"evidence"`
	// IfRefuted says what it means for the user if the claim is false.
	IfRefuted string `json:"if_refuted"`
}

// Verdict is how an Assumption has come out.
type Verdict string

// The verdicts on an assumption.
const (
	Confirmed Verdict = "confirmed"
	Refuted   Verdict = "refuted"
	Undecided Verdict = "unknown"
)
