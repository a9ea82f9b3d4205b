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
)

var (
	saysCancelled = regexp.MustCompile(`(?i)transaction cancell?ed|maximum execution time`)
	saysStopped   = regexp.MustCompile(`(?i)export stopped due to excessive size`)
	saysFinalized = regexp.MustCompile(`(?i)cancell?ed|finalized|incomplete|truncated`)
)

// noteFailure takes an answer, or what is left of one without its rows, and reports whether it tells of a failure.
func (r *Reader) noteFailure(answer detect.Object) bool {
	if !answer.Object("error").IsZero() || answer.Text("error") != "" || answer.Text("status") == "failure" {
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

func (r *Reader) noteError(text string) {
	if !r.noteLastWords(text) {
		r.incomplete = cmp.Or[error](r.incomplete, errFailed)
	}
}

// noteLastWords takes a text that stands in place of a row, and reports whether it says that rows are missing.
func (r *Reader) noteLastWords(text string) bool {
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
