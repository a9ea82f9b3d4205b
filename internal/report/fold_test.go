package report

import (
	"strings"
	"testing"

	"github.com/uspadapters/usp-adapters/internal/expect"
)

func TestAPageFoldsALongRunAndLosesNothing(t *testing.T) {
	cards := Cards{Filters: []Filter{{Tag: "low"}, {Tag: "high"}}}
	add := func(n int, series, tag string) {
		for range n {
			cards.Cards = append(cards.Cards, Card{Title: "x", Series: series, Tags: []string{tag}})
		}
	}
	add(1200, "pages", "high")
	add(50, "pages", "low")
	add(60, "", "low")
	chains := make(Chains, 301)
	for i := range chains {
		chains[i].Steps = []Line{{Text: "ann"}}
	}

	var page strings.Builder
	expect.NoError(t, WriteHTML(&page, Document{Blocks: []Block{cards, chains}}))
	expect.Equal(t, "cards", strings.Count(page.String(), "<article"), 1310)
	expect.Equal(t, "chains", strings.Count(page.String(), `<div class="chain">`), 301)
	expect.Equal(t, "folds", strings.Count(page.String(), "<details"), 3)
	expect.Text(t, "their labels", page.String(),
		`(?s)"fold tag1"><summary>51 to 1,050 of 1,200 pages<.*>1,051 to 1,200 of 1,200 pages<.*>301 to 301 of 301 paths<`)
}

func TestSomeCountsWhatItDoesNotName(t *testing.T) {
	expect.Equal(t, "one too many", Some(strings.Fields("a b c"), 2), "a, b, c")
	expect.Equal(t, "more", Some(strings.Fields("a b c d"), 2), "a, b and 2 more")
}
