package report

import (
	"strings"
	"testing"
	"time"

	"github.com/uspadapters/usp-adapters/internal/expect"
)

func TestTextStaysTextInADrawingAndOnAnAxis(t *testing.T) {
	const text = `"><script>x</script>`
	nodes := []Node{{Title: text, Note: text}}
	var d Document
	d.Add(
		Drawing{LeftTitle: text, RightTitle: text, Left: nodes, Right: nodes, Arrows: []Arrow{{Text: text, Anchor: text}}},
		Axis{Lanes: []string{text}, Marks: []Mark{{Text: text, Anchor: text}}, Legend: []Cell{{Detail: text}}},
		Cards{Cards: []Card{{Title: text, Anchor: text, Notes: []string{text}, Link: "javascript:x"}}},
	)
	page := render(t, WriteHTML, d)
	expect.Text(t, "the page", page, "&lt;script&gt;x")
	for _, live := range []string{"<script>x", `href="javascript`} {
		expect.Equal(t, live, strings.Contains(page, live), false)
	}
}

func TestAnArrowEndsAtTheMiddleOfItsNode(t *testing.T) {
	d := Drawing{Left: make([]Node, 1), Right: make([]Node, 2), Arrows: []Arrow{{To: 1}, {From: 1, IsOnRight: true}}}
	curves := d.layout().Curves
	expect.Text(t, "across", curves[0].Path, `^M 34.0 50.0 C .* 52.0 75.0$`)
	expect.Text(t, "back", curves[1].Path, `^M 82.0 75.0 C .* 82.0 25.0$`)
}

func TestAnAxisCutsOutItsLongestPausesAndLosesNoMark(t *testing.T) {
	axis := Axis{Lanes: []string{"a"}}
	for _, minute := range []int{0, 0, 10, 30, 1000, 3000, 3001, 6000} {
		axis.Marks = append(axis.Marks, Mark{Time: time.Unix(int64(60*minute), 0).UTC()})
	}
	l := axis.layout()
	expect.Equal(t, "stretches", l.Stretches, []stretch{
		{"1 Jan 00:00:00", "00:30:00", 1}, {"1 Jan 16:40:00", "", 1}, {"3 Jan 02:00:00", "02:01:00", 1}, {"5 Jan 04:00:00", "", 1},
	})
	marks := 0
	for _, dots := range l.Lanes[0].Dots {
		for _, d := range dots {
			marks += 1 + d.More
		}
	}
	expect.Equal(t, "marks", marks, len(axis.Marks))
}
