package assess

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/uspadapters/usp-adapters/servicenow/internal/catalog"
)

// Assessment is what assess --json prints.
type Assessment struct {
	Instances []string  `json:"instances"`
	Time      time.Time `json:"time"`
	Findings  []Finding `json:"findings"`
	Admins    []Admin   `json:"admins"`

	// These two are set by Since.
	Earlier time.Time `json:"since,omitzero"`
	Fixed   []Finding `json:"fixed,omitempty"`
}

// Finding is what one check says about one subject.
type Finding struct {
	Check    string   `json:"check"`
	Kind     Kind     `json:"kind"`
	Status   Status   `json:"status"`
	Severity Severity `json:"severity"`
	Subject  string   `json:"subject"`
	Evidence string   `json:"evidence"`
	Fix      string   `json:"fix,omitempty"`
	// Cause is why the status is unknown. It stays if an exception accepts the finding.
	Cause Cause `json:"cause,omitempty"`
	// Strength is set for a sign of intrusion.
	Strength Strength `json:"strength,omitempty"`
	// Reason is that of the exception which has accepted the finding.
	Reason string `json:"reason,omitempty"`
	IsNew  bool   `json:"new,omitzero"`

	Instance string `json:"instance"`
	Table    string `json:"table,omitempty"`
	ID       string `json:"id,omitempty"`
	Link     string `json:"link,omitempty"`
}

// Kind is the sort of question that a check asks.
type Kind string

// The kinds.
const (
	Intrusion Kind = "intrusion"
	Access    Kind = "access"
	Exposure  Kind = "exposure"
	Setting   Kind = "setting"
	Logging   Kind = "logging"
)

// kinds are in order, from the most urgent.
var kinds = []Kind{Intrusion, Access, Exposure, Setting, Logging}

// isConfiguration reports whether findings of this kind are about how the instance is set, and not about its rows.
func (k Kind) isConfiguration() bool { return k == Setting || k == Logging }

// Status is how a finding has come out.
type Status string

// The statuses.
const (
	Fail     Status = "fail"
	Unknown  Status = "unknown"
	Accepted Status = "accepted"
	Pass     Status = "pass"
)

// statuses are in the order in which they are reported.
var statuses = []Status{Fail, Unknown, Accepted, Pass}

// Cause is why a finding is unknown.
type Cause string

// The causes.
const (
	// Unread means that the check could not be made, because something was refused, away, hidden or unreadable.
	Unread Cause = "unread"
	// NoTable means that the instance says it has no such table, and nothing contradicts that.
	NoTable Cause = "no_table"
	// Undocumented means that all was read, and the vendor does not say what follows from it.
	Undocumented Cause = "undocumented"
)

// Severity is how much a finding matters if it fails.
type Severity string

// The severities.
const (
	Critical Severity = "critical"
	High     Severity = "high"
	Medium   Severity = "medium"
	Low      Severity = "low"
)

// Severities are in order, from the worst.
var Severities = []Severity{Critical, High, Medium, Low}

// IsAtLeast reports whether a severity is as bad as another, or worse.
func (s Severity) IsAtLeast(least Severity) bool { return compareIn(Severities, s, least) <= 0 }

// Strength is how seldom a sign of intrusion has an honest explanation.
type Strength string

// The strengths.
const (
	Strong   Strength = "strong"
	Moderate Strength = "moderate"
	Weak     Strength = "weak"
)

var strengths = []Strength{Strong, Moderate, Weak}

// compareIn compares two values by their places in a list.
func compareIn[T comparable](order []T, a, b T) int {
	return cmp.Compare(slices.Index(order, a), slices.Index(order, b))
}

// Admin is an account that has a path to admin.
type Admin struct {
	User     string `json:"user"`
	Instance string `json:"instance"`
	Link     string `json:"link"`
	Reach    string `json:"reach"` // admin, equivalent, likely or common
	Paths    []Path `json:"paths"` // the best first

	CanSignIn       *bool     `json:"can_sign_in"` // nil if what decides it could not be read
	IsMachine       bool      `json:"machine"`
	IsDormant       bool      `json:"dormant"`
	IsExemptFromMFA bool      `json:"exempt_from_mfa"`
	MayWriteScripts bool      `json:"script_writer"`
	LastLogin       time.Time `json:"last_login,omitzero"`
	IsNew           bool      `json:"new,omitzero"`
}

// MaySignIn reports whether the account can sign in, or might.
func (a Admin) MaySignIn() bool { return a.CanSignIn == nil || *a.CanSignIn }

func (a Admin) hasReach(reach catalog.Reach) bool { return a.Reach == reach.String() }

// Path leads from an account to a role that has some power.
type Path struct {
	Steps         []Step    `json:"steps"`
	How           string    `json:"how"` // what the last role can do
	Until         time.Time `json:"until,omitzero"`
	State         string    `json:"state,omitempty"` // of the grant, if that is anything but active
	IsUnexplained bool      `json:"unexplained,omitzero"`
}

// Step is a group or a role.
type Step struct {
	Kind string `json:"kind"`
	Name string `json:"name"`
}

// Add takes in the assessment of another instance, and sorts the findings so that the most urgent come first.
func (a *Assessment) Add(other Assessment) {
	a.Time = other.Time
	a.Instances = append(a.Instances, other.Instances...)
	a.Findings = append(a.Findings, other.Findings...)
	a.Admins = append(a.Admins, other.Admins...)

	slices.SortStableFunc(a.Findings, func(x, y Finding) int {
		return cmp.Or(
			compareIn(statuses, x.Status, y.Status),
			compareIn(Severities, x.Severity, y.Severity),
			compareIn(kinds, x.Kind, y.Kind),
		)
	})
}

// HasFailure reports whether a finding of at least some severity fails.
func (a *Assessment) HasFailure(least Severity) bool {
	return slices.ContainsFunc(a.Findings, func(f Finding) bool {
		return f.Status == Fail && f.Severity.IsAtLeast(least)
	})
}

// Unchecked returns the findings of at least some severity whose check could not be made.
// It leaves out those that an exception has accepted.
func (a *Assessment) Unchecked(least Severity) []Finding {
	var unchecked []Finding
	for _, f := range a.Findings {
		if f.Status == Unknown && f.Cause == Unread && f.Severity.IsAtLeast(least) {
			unchecked = append(unchecked, f)
		}
	}
	return unchecked
}

// Moved returns the assessment of one instance as if that had another address.
func (a *Assessment) Moved(from, to string) Assessment {
	move := strings.NewReplacer(from, to).Replace
	moved := Assessment{
		Instances: []string{move(a.Instances[0])},
		Time:      a.Time,
	}
	for _, f := range a.Findings {
		f.Instance = move(f.Instance)
		f.Link = move(f.Link)
		moved.Findings = append(moved.Findings, f)
	}
	for _, admin := range a.Admins {
		admin.Instance = move(admin.Instance)
		admin.Link = move(admin.Link)
		moved.Admins = append(moved.Admins, admin)
	}
	return moved
}
