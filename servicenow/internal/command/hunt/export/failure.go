package export

import (
	"cmp"
	"regexp"
	"strings"

	"github.com/uspadapters/usp-adapters/internal/detect"
)

// What a file can say of itself. These quote nothing of it, because an error's text can hold a secret.
var (
	errCancelled = Incomplete{reason: "it says that the instance cancelled the answer: export fewer rows at a time"}
	errFailed    = Incomplete{reason: "it holds an error that the instance gave in place of rows: export them again"}
	errStopped   = Incomplete{reason: "it says that the export stopped at Excel's limit of cells: export the list as CSV"}
	errSheet     = Incomplete{
		reason: "it has a sheet whose rows were not read: give that a header in English, or delete it",
	}
	errSearch = Incomplete{reason: "it says that Splunk's search failed or was stopped early: run the search again"}
	errCloud  = Incomplete{reason: "some of its events could not be read from LimaCharlie: run the command with --cloud again"}
)

// GapsKey is that of the line with which a file from LimaCharlie says what it lacks.
const GapsKey = "could_not_be_read"

var (
	saysCancelled = regexp.MustCompile(`(?i)transaction cancell?ed|maximum execution time`)
	saysStopped   = regexp.MustCompile(`(?i)export stopped due to excessive size`)
	saysFinalized = regexp.MustCompile(`(?i)cancell?ed|finalized|incomplete|truncated`)
)

// completeness is what a file has said of rows that it lacks.
type completeness struct{ incomplete error }

// noteFailure reports whether an answer tells of a failure, and if so marks the file as incomplete.
// The answer's rows may have been taken out.
func (r *completeness) noteFailure(answer detect.Object) bool {
	if answer.Has(GapsKey) {
		r.incomplete = errCloud
		return true
	}
	hasError := !answer.Object("error").IsZero() || answer.Text("error") != ""
	if hasError || answer.Text("status") == "failure" {
		r.noteError(answer.Text("error") + answer.Text("error", "message") + answer.Text("error", "detail"))
		return true
	}
	messages, _ := answer.Objects("messages") // Splunk's
	for _, message := range messages {
		level := strings.ToUpper(message.Text("type"))
		if level == "FATAL" || level == "ERROR" || saysFinalized.MatchString(message.Text("text")) {
			r.incomplete = errSearch
			return true
		}
	}
	return false
}

func (r *completeness) noteError(text string) {
	if !r.noteLastWords(text) {
		r.incomplete = cmp.Or[error](r.incomplete, errFailed)
	}
}

// noteLastWords reports whether a text in place of a row says that rows are missing.
// If so, it marks the file as incomplete.
func (r *completeness) noteLastWords(text string) bool {
	switch {
	case saysCancelled.MatchString(text):
		r.incomplete = errCancelled
	case saysStopped.MatchString(text):
		r.incomplete = errStopped
	default:
		return false
	}
	return true
}
