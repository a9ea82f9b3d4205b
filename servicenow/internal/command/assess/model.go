package assess

import (
	"cmp"
	"slices"
	"strings"
	"time"
)

// Assessment is what assess --json prints.
type Assessment struct {
	Instances []string   `json:"instances"`
	Time      time.Time  `json:"time"`
	Findings  []Weakness `json:"findings"`
	Admins    []Admin    `json:"admins"`
	// These are set by Since.
	Earlier time.Time  `json:"since,omitzero"`
	Fixed   []Weakness `json:"fixed,omitempty"`
}

// Kinds are those of the findings, the most urgent first.
var Kinds = []string{"intrusion", "access", "exposure", "setting", "logging"}

// Answer is the status of a finding.
type Answer string

// The answers.
const (
	Fails      Answer = "fail"
	IsUnknown  Answer = "unknown"
	IsAccepted Answer = "accepted"
	Passes     Answer = "pass"
)

// Answers are in the order in which they are reported.
var Answers = []Answer{Fails, IsUnknown, IsAccepted, Passes}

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
func (s Severity) IsAtLeast(least Severity) bool {
	return slices.Index(Severities, s) <= slices.Index(Severities, least)
}

// Weakness is one finding of an assessment.
type Weakness struct {
	Check    string   `json:"check"`
	Kind     string   `json:"kind"`
	Status   Answer   `json:"status"`
	Severity Severity `json:"severity"`
	Subject  string   `json:"subject"`
	Evidence string   `json:"evidence"`
	Fix      string   `json:"fix,omitempty"`
	Cause    Cause    `json:"cause,omitempty"`    // of an unknown status; it stays if an exception accepts that
	Strength string   `json:"strength,omitempty"` // of a sign of intrusion
	Reason   string   `json:"reason,omitempty"`   // for which it is accepted
	IsNew    bool     `json:"new,omitzero"`

	Instance string `json:"instance"`
	Table    string `json:"table,omitempty"`
	ID       string `json:"id,omitempty"`
	Link     string `json:"link,omitempty"`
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

// Add takes in the assessment of another instance, and puts what to do first at the top.
func (a *Assessment) Add(other Assessment) {
	a.Instances, a.Time = append(a.Instances, other.Instances...), other.Time
	a.Findings, a.Admins = append(a.Findings, other.Findings...), append(a.Admins, other.Admins...)
	slices.SortStableFunc(a.Findings, func(x, y Weakness) int {
		return cmp.Or(
			cmp.Compare(slices.Index(Answers, x.Status), slices.Index(Answers, y.Status)),
			cmp.Compare(slices.Index(Severities, x.Severity), slices.Index(Severities, y.Severity)),
			cmp.Compare(slices.Index(Kinds, x.Kind), slices.Index(Kinds, y.Kind)))
	})
}

// HasFailure reports whether a finding of at least some severity fails.
func (a *Assessment) HasFailure(least Severity) bool {
	return slices.ContainsFunc(a.Findings, func(f Weakness) bool {
		return f.Status == Fails && f.Severity.IsAtLeast(least)
	})
}

// Unchecked returns the findings of at least some severity whose check could not be made, and that no exception accepts.
func (a *Assessment) Unchecked(least Severity) []Weakness {
	var unchecked []Weakness
	for _, f := range a.Findings {
		if f.Status == IsUnknown && f.Cause == Unread && f.Severity.IsAtLeast(least) {
			unchecked = append(unchecked, f)
		}
	}
	return unchecked
}

// key tells a finding from one assessment to the next. A row keeps it when it is renamed, and a setting when it gets a row.
func (f Weakness) key() [3]string {
	if f.ID == "" || f.Kind == "setting" || f.Kind == "logging" {
		return [3]string{f.Instance, f.Check, f.Subject}
	}
	return [3]string{f.Instance, f.Check, f.ID}
}

// Since marks what is new, and lists what was fixed. What can no longer be seen has not been fixed.
func (a *Assessment) Since(earlier Assessment) {
	was, now, isInDoubt := map[[3]string]Answer{}, map[[3]string]Answer{}, map[[2]string]bool{}
	for _, f := range earlier.Findings {
		was[f.key()] = f.Status
	}
	for i, f := range a.Findings {
		now[f.key()] = f.Status
		a.Findings[i].IsNew = f.Status == Fails && was[f.key()] != Fails
		// A table that was lacking both times hides nothing, and nor does a doubt about one other row.
		wasLackingBefore := f.Cause == NoTable && was[f.key()] != ""
		if f.Cause != "" && !wasLackingBefore && f.ID == "" {
			isInDoubt[[2]string{f.Instance, f.Check}] = true
		}
	}
	for _, f := range earlier.Findings {
		isGone := now[f.key()] == "" && !isInDoubt[[2]string{f.Instance, f.Check}] && slices.Contains(a.Instances, f.Instance)
		if f.Status == Fails && (isGone || now[f.key()] == Passes) {
			a.Fixed = append(a.Fixed, f)
		}
	}
	reach := map[string]string{}
	for _, admin := range earlier.Admins {
		reach[admin.Link] = admin.Reach
	}
	for i, admin := range a.Admins {
		a.Admins[i].IsNew = reach[admin.Link] == "" || admin.Reach == "admin" && reach[admin.Link] != "admin"
	}
	a.Earlier = earlier.Time
}

// Moved returns the assessment as if its instance had another address.
func (a *Assessment) Moved(from, to string) Assessment {
	move := strings.NewReplacer(from, to).Replace
	moved := Assessment{Instances: []string{move(a.Instances[0])}, Time: a.Time}
	for _, f := range a.Findings {
		f.Instance, f.Link = move(f.Instance), move(f.Link)
		moved.Findings = append(moved.Findings, f)
	}
	for _, admin := range a.Admins {
		admin.Instance, admin.Link = move(admin.Instance), move(admin.Link)
		moved.Admins = append(moved.Admins, admin)
	}
	return moved
}
