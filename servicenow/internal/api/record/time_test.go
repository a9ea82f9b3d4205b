package record

import (
	"testing"
	"time"

	"github.com/uspadapters/usp-adapters/internal/expect"
)

func TestATimeIsReadAsItsLayoutWouldReadIt(t *testing.T) {
	for _, text := range []string{
		"2026-03-01 09:30:00", "2024-02-29 23:59:59", "2026-03-01 9:30:00", "2026-03-01  9:30:00", "2026-03-01 09:30:00.5",
		"2026-02-29 00:00:00", "2026-03-01 24:00:00", "2026-03-01 09:30:60", "2026-03-01T09:30:00", "01-03-2026 09:30:00", "",
	} {
		want, _ := time.Parse(time.DateTime, text)
		expect.Equal(t, text, Time(text).String(), want.String())
	}
}
