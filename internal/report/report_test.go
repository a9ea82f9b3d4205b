package report

import (
	"io"
	"strings"
	"testing"

	"github.com/uspadapters/usp-adapters/internal/expect"
)

// hostile would drive a terminal, or become a link, a tag or a row of its own.
const hostile = "\x1b[2J<b>[x](y)\n| # a_b"

func documentOf(text string) Document {
	d := Document{Title: text}
	d.Add(Heading(text), Paragraph{text, text}, List{text}, Lines{{text, text}}, Facts{{text, text}}, Table{[]Column{{Title: text}}, [][]string{{text}}})
	return d
}

func render(t *testing.T, write func(io.Writer, Document) error, d Document) string {
	t.Helper()
	var out strings.Builder
	expect.NoError(t, write(&out, d))
	return out.String()
}

func TestTextStaysTextInEveryBlock(t *testing.T) {
	text := render(t, WriteText, documentOf(hostile))
	expect.Equal(t, "copies in the text", strings.Count(text, `\u001b[2J<b>[x](y) | # a_b`), 11)
	page := render(t, WriteHTML, documentOf(hostile))
	expect.Equal(t, "copies in the page", strings.Count(page, `\u001b[2J&lt;b&gt;[x](y)`), 12)
	markdown := render(t, WriteMarkdown, documentOf(hostile))
	expect.Equal(t, "copies in the Markdown", strings.Count(markdown, `\\u001b\[2J\<b>\[x](y) \| \# a_b`), 11)
}

func TestATableAlignsItsNumbersToTheRight(t *testing.T) {
	var d Document
	d.Add(List{}, Table{[]Column{{Title: "FEED"}, {"ROWS", true}}, [][]string{{"sys_audit", Number(1234567)}, {"é", "0"}}})
	expect.Equal(t, "text", render(t, WriteText, d), "FEED            ROWS\nsys_audit  1,234,567\né                  0\n")
}

func TestNoCellOfASpreadsheetIsAFormula(t *testing.T) {
	var out strings.Builder
	expect.NoError(t, WriteCSV(&out, Table{[]Column{{Title: "a"}}, [][]string{{"=1+1"}, {"\t@x"}, {"a;=b"}, {"2026-03-01"}}}))
	expect.Equal(t, "text", out.String(), "a\n'=1+1\n' @x\na;'=b\n2026-03-01\n")
}
