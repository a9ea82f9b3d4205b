package report

import (
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"

	"github.com/uspadapters/usp-adapters/internal/printable"
)

// WriteMarkdown writes a document as Markdown that reads well as plain text. It numbers the headings.
func WriteMarkdown(w io.Writer, d Document) error {
	text, headings := "# "+escapeMarkdown(d.Title)+"\n", 0
	for _, block := range d.Blocks {
		text += "\n"
		switch b := block.(type) {
		case Heading:
			headings++
			text += fmt.Sprintf("## %d. %s\n", headings, escapeMarkdown(string(b)))
		case Paragraph:
			lead := ""
			if b.Lead != "" {
				lead = "**" + escapeMarkdown(b.Lead) + "**"
			}
			text += wrap("", "", lead+escapeMarkdown(b.Text))
		case Steps:
			for i, step := range b {
				text += wrap(fmt.Sprintf("%d. ", i+1), "   ", escapeMarkdown(step))
			}
		case Table:
			text += markdownTable(b)
		default:
			for _, line := range textLines(b) {
				text += wrap("- ", "  ", escapeMarkdown(line))
			}
		}
	}
	_, err := io.WriteString(w, text)
	return err
}

// markup matches what Markdown gives a meaning to: some signs anywhere, an
// underscore that is not inside a word, and a word that could begin a block.
// It first tries the start of a flag, such as --json, which begins none.
var markup = regexp.MustCompile(" --[a-z]|[\\\\`*<\\[|~&]|\\b_|(^| )[#>+-]")

func escapeMarkdown(text string) string {
	return markup.ReplaceAllStringFunc(printable.Line(text), func(sign string) string {
		if isFlag := strings.HasPrefix(sign, " --"); isFlag {
			return sign
		}
		return sign[:len(sign)-1] + `\` + sign[len(sign)-1:]
	})
}

// wrap returns text in lines that fit a terminal.
func wrap(lead, indent, text string) (lines string) {
	const width = 100
	line, gap := lead, ""
	for word := range strings.FieldsSeq(text) {
		if gap != "" && len(line)+len(word) >= width {
			lines += line + "\n"
			line, gap = indent, ""
		}
		line += gap + word
		gap = " "
	}
	return lines + line + "\n"
}

func markdownTable(t Table) (text string) {
	rows := t.padded(escapeMarkdown)
	var rule []string
	for i, title := range rows[0] {
		dashes := strings.Repeat("-", max(2, len(title))-1)
		if t.Columns[i].IsNumber {
			rule = append(rule, dashes+":")
		} else {
			rule = append(rule, dashes+"-")
		}
	}
	for _, cells := range slices.Insert(rows, 1, rule) {
		text += "| " + strings.Join(cells, " | ") + " |\n"
	}
	return text
}
