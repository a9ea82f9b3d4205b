package cmdline

import (
	"fmt"
	"strings"
	"testing"

	"github.com/spf13/cobra"
)

func TestOnlyDeclaredFlagsReachCobra(t *testing.T) {
	root := &cobra.Command{Use: "tool"}
	verify := &cobra.Command{Use: "verify"}
	verify.Flags().Bool("json", false, "")
	verify.Flags().StringP("rules", "r", "", "")
	verify.Flags().StringArray("user", nil, "")
	root.AddCommand(verify)

	for args, want := range map[string]string{
		"verify a --json b=c":              "[verify --json -- a b=c] <nil>",
		"--json verify --size=5 -2h -":     "[verify --json -- --size=5 -2h -] <nil>",
		"verify --user a=b c -r d":         "[verify --user a=b -r d -- c] <nil>",
		"verify --user a --user=b":         "[verify --user a --user=b --] <nil>",
		"verify --rules=a c -r d":          "[] --rules is given twice",
		"--json verify --json=false":       "[] --json is given twice",
		"verify --rules=a verify":          "[verify --rules=a -- verify] <nil>",
		"verify a -- --json":               "[verify -- a --json] <nil>",
		"verify --jsno -help":              "[verify --help] <nil>",
		"verify --rules":                   "[] --rules needs a value after it",
		"verify --jsno":                    `[] "--jsno" is not a flag of tool verify; the nearest is --json`,
		"verify password=my -secret":       "[] an argument starts with a dash",
		"verify password=my --secret-word": "[] an argument starts with a dash",
		"verify size=5 --jsno":             `[] "--jsno" is not a flag of tool verify; the nearest is --json`,
	} {
		arranged, err := Arrange(root, strings.Fields(args))
		if got := fmt.Sprintf("%v %v", arranged, err); !strings.HasPrefix(got, want) {
			t.Errorf("%s: got %s, want %s", args, got, want)
		}
	}
}
