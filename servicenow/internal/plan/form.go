package plan

import "fmt"

// formEdition goes up when the adapter itself masks or remembers more, so that stored rows are stored anew.
const formEdition = 2

// formOf returns a digest of a watch's columns and their masking.
func formOf(f *Feed, p *Plan) string {
	s := f.Settings
	return digestOf(fmt.Sprintf("%d %q %q %t %#v", formEdition, f.Fields, s.DisplayValue, *p.RedactSecrets, s.Redact))
}
