package systemd

import (
	"os"
	"runtime"
	"strings"
	"testing"

	"github.com/uspadapters/usp-adapters/internal/expect"
)

// The wanted values are those that systemd 252 gives for the same lines.
func TestEnvironmentIsReadAsSystemdReadsIt(t *testing.T) {
	const file = `# COMMENT=no
; OTHER=no
not a variable
export EXPORTED=no
PLAIN=first
PLAIN=p$ss #word"s"
  SPACED  =  a b  ` + `
SINGLE='a\b "c"
INSIDE=no'
DOUBLE="a\"b\$c\d\\e"
JOINED="a" 'b' c'd'
ESCAPED=a\\b\c\
d
EMPTY=
` + "WINDOWS=a\r\nLAST=z"
	expect.Equal(t, "the variables", parseEnvironment(file), map[string]string{
		"PLAIN":   `p$ss #word"s"`,
		"SPACED":  "a b",
		"SINGLE":  "a\\b \"c\"\nINSIDE=no",
		"DOUBLE":  `a"b$c\d\e`,
		"JOINED":  "abc'd'",
		"ESCAPED": `a\bcd`,
		"EMPTY":   "",
		"WINDOWS": "a",
		"LAST":    "z",
	})
}

func TestAnOpenQuoteTakesTheRestOfTheFile(t *testing.T) {
	expect.Equal(t, "the variables", parseEnvironment("A='abc\nB=2\n"), map[string]string{"A": "abc\nB=2\n"})
}

func TestACarriageReturnAloneEndsALine(t *testing.T) {
	expect.Equal(t, "the variables", parseEnvironment("# no\rA=1\rB=2\r"), map[string]string{"A": "1", "B": "2"})
}

func TestThePathsAreThoseOfTheUnit(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("only Linux has the service")
	}
	unit, err := os.ReadFile("../../../containers/systemd/lc_adapter.service")
	expect.NoError(t, err)
	service := System()
	for _, text := range []string{
		" " + service.Config + " ",
		"\nEnvironmentFile=-" + service.Environment + "\n",
		" state_dir=" + strings.Replace(service.StateDir, "/var/lib", "%S", 1) + "\n",
	} {
		if !strings.Contains(string(unit), text) {
			t.Errorf("the unit lacks %q", text)
		}
	}
}
