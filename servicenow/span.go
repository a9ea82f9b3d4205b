package servicenow

// span is a number of rows in a half-open range of seconds.
type span struct {
	from, to int64
	rows     int
}

func (s span) union(other span) span {
	if s.rows == 0 {
		return other
	} else if other.rows == 0 {
		return s
	}
	return span{min(s.from, other.from), max(s.to, other.to), s.rows + other.rows}
}
