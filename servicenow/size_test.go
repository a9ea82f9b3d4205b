package servicenow

import "testing"

func TestPagesGrowBackGraduallyAfterWideRows(t *testing.T) {
	s := newSizer(Feed{PageSize: 1000})
	var limits []int
	for _, width := range []int{400, 200_000, 400, 400, 200_000, 400} {
		rows, _ := s.limits(true)
		rows = min(rows, pageBytes/width+1)
		s.weigh(&page{rows: make([]row, rows), data: make([]byte, rows*width)})
		limit, _ := s.limits(true)
		limits = append(limits, limit)
	}
	equal(t, "limits", limits, []int{1000, 20, 40, 80, 20, 40})
}
