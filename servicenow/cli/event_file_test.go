package cli

import (
	"path/filepath"
	"testing"

	"github.com/uspadapters/usp-adapters/internal/expect"
)

func TestOnlyAFileOfEventsMayBeSavedOver(t *testing.T) {
	for text, isOther := range map[string]bool{
		`{"event_type":"sys_audit"}`: false,
		"":                           false,
		"sys_created_on,name\n":      true,
		"a":                          true,
	} {
		for _, name := range []string{"plain", "packed.gz"} {
			path := filepath.Join(t.TempDir(), name)
			file, err := newEventFile(path)
			expect.NoError(t, err)
			_, err = file.lines.WriteString(text)
			expect.NoError(t, err)
			expect.NoError(t, file.finish())
			expect.NoError(t, file.Close())
			expect.Equal(t, name+" with "+text, holdsOtherThanEvents(path), isOther)
		}
	}
}
