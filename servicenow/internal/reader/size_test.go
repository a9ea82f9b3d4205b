package reader

import (
	"testing"

	"github.com/uspadapters/usp-adapters/internal/expect"
	"github.com/uspadapters/usp-adapters/servicenow/internal/tableapi"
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
