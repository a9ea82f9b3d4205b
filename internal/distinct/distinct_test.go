package distinct

import (
	"testing"

	"github.com/uspadapters/usp-adapters/internal/expect"
)

func TestSortedLeavesItsInputAsItWas(t *testing.T) {
	texts := []string{"b", "a", "b"}
	expect.Equal(t, "the result", Sorted(texts), []string{"a", "b"})
	expect.Equal(t, "the input", texts, []string{"b", "a", "b"})
}

func TestAddKeepsTheOrderOfFirstUse(t *testing.T) {
	list := []string{"c"}
	Add(&list, "b", "c", "a", "b")
	expect.Equal(t, "the list", list, []string{"c", "b", "a"})
}
