package reader

import (
	"testing"

	"github.com/uspadapters/usp-adapters/internal/expect"
	"github.com/uspadapters/usp-adapters/servicenow/internal/api/tableapi"
)

func TestPagesGrowBackGraduallyAfterWideRows(t *testing.T) {
	s := newSizer(1000, forever)
	var limits []int
	for _, width := range []int{400, 200_000, 400, 400, 200_000, 400} {
		rows, _ := s.limits(true)
		rows = min(rows, tableapi.PageBytes/width+1)
		s.weigh(rows, rows*width)
		limit, _ := s.limits(true)
		limits = append(limits, limit)
	}
	expect.Equal(t, "limits", limits, []int{1000, 20, 40, 80, 20, 40})
}

func TestOnlyARepeatedFailureShrinksAPageToTheRowsThatItHad(t *testing.T) {
	s := newSizer(1000, forever)
	var limits []int
	for range 2 {
		rows, _ := s.limits(true)
		s.shrinkRows(rows, tableapi.Failure{Kind: tableapi.Cancelled, Total: 4})
		rows, _ = s.limits(true)
		limits = append(limits, rows)
	}
	expect.Equal(t, "limits", limits, []int{500, 2})
}
