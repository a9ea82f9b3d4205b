package printable

import (
	"fmt"
	"strings"
	"testing"

	"github.com/uspadapters/usp-adapters/internal/expect"
)

func TestWriterEscapesWhatCouldDriveATerminalHoweverItIsSplit(t *testing.T) {
	const text, want = "zoë\t日本\x1b[2J\r\u009b\u202e\u2066\x7f\x9b👩\u200d💻\n", "zoë\t日本" + `\u001b[2J\u000d\u009b\u202e\u2066\u007f\ufffd` + "👩\u200d💻\n"
	for cut := range len(text) {
		var out strings.Builder
		w := NewWriter(&out)
		_, _ = w.Write([]byte(text[:cut]))
		_, _ = w.Write([]byte(text[cut:]))
		expect.Equal(t, fmt.Sprint("cut at ", cut), out.String(), want)
	}
	expect.Equal(t, "a line", Line("a\r\nb\tc\x1b"), `a b c\u001b`)
}
