package report

import "slices"

// A browser takes seconds to lay out some thousand cards, and a reader would not get past them.
// So a page shows the first of a long run, and folds the others away in parts, which cost nothing until they are opened.
const (
	maxCardsInRun  = 50
	maxChainsShown = 300
	foldSize       = 1000
)

// run is some items that are shown, and the folds that follow them.
type run[Item any] struct {
	Shown []Item
	Folds []fold[Item]
}

// fold has the items from First to Last, counted from 1, of Total.
type fold[Item any] struct {
	First, Last, Total string
	Items              []Item
}

func runOf[Item any](items []Item, maxShown int) run[Item] {
	before := min(len(items), maxShown)
	r := run[Item]{Shown: items[:before]}
	for part := range slices.Chunk(items[before:], foldSize) {
		r.Folds = append(r.Folds, fold[Item]{
			First: Number(int64(before + 1)),
			Last:  Number(int64(before + len(part))),
			Total: Number(int64(len(items))),
			Items: part,
		})
		before += len(part)
	}
	return r
}

// taggedCard is a card with the classes by which the filters hide it.
type taggedCard struct {
	Card
	Classes string
}

// runs splits the cards where their series or their tags change, so that a filter hides a fold with its cards.
func (c Cards) runs() (runs []run[taggedCard]) {
	var alike []taggedCard
	for i, card := range c.Cards {
		alike = append(alike, taggedCard{Card: card, Classes: tagClasses(c.Filters, card.Tags)})
		if isLast := i == len(c.Cards)-1; isLast || !card.isLike(c.Cards[i+1]) {
			runs = append(runs, runOf(alike, maxCardsInRun))
			alike = nil
		}
	}
	return runs
}

func (c Card) isLike(other Card) bool {
	return c.Series != "" && c.Series == other.Series && slices.Equal(c.Tags, other.Tags)
}

func (c Chains) run() run[Chain] { return runOf(c, maxChainsShown) }
