package detect

import (
	"fmt"
	"strings"
	"testing"

	"github.com/uspadapters/usp-adapters/internal/expect"
)

func TestAMemberIsFoundWhateverNamesShareItsBit(t *testing.T) {
	var members []string
	for n := 0; n < 300; n += 2 {
		members = append(members, fmt.Sprintf(`"%d":"%d"`, n, n))
	}
	var parser Parser
	for _, count := range []int{1, 5, len(members)} {
		o, err := parser.Parse([]byte(`{"":"empty","\u0078":"escaped",` + strings.Join(members[:count], ",") + "}"))
		expect.NoError(t, err)
		expect.Equal(t, "the odd names", []string{o.Text(""), o.Text("x")}, []string{"empty", "escaped"})
		for n := range 300 {
			expect.Equal(t, fmt.Sprint(n, " among ", count), o.Has(fmt.Sprint(n)), n%2 == 0 && n/2 < count)
		}
	}
}
