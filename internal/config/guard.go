package config

import (
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"

	"github.com/uspadapters/usp-adapters/internal/problem"
)

// GuardedKeyLike returns the path of the guarded key that an unknown one is
// probably meant to be, misspelt or misplaced. It is empty if there is none.
func GuardedKeyLike(unknown string, settings any) (path string) {
	least := farApart
	for _, guarded := range guardedKeys(reflect.TypeOf(settings), "") {
		if d := distance(unknown, lastName(guarded)); d < least {
			path, least = guarded, d
		}
	}
	return path
}

func guardedKeys(t reflect.Type, parent string) (paths []string) {
	for _, f := range fieldsOf(withoutPointer(t)) {
		path := problem.Join(parent, f.key)
		if f.Tag.Get("guard") == "true" {
			paths = append(paths, path)
		}
		if inner, innerPath := nested(f.Type, path); inner != nil {
			paths = append(paths, guardedKeys(inner, innerPath)...)
		}
	}
	return paths
}

func lastName(path string) string { return path[strings.LastIndex(path, ".")+1:] }

// isNearerToSibling reports whether an unknown key is more like some other key of its own struct.
func isNearerToSibling(unknown, guarded string, within reflect.Type) bool {
	return slices.ContainsFunc(fieldsOf(within), func(f field) bool {
		return f.key != "" && distance(unknown, f.key) < distance(unknown, lastName(guarded))
	})
}

const farApart = 4

var punctuation = strings.NewReplacer("_", "", "-", "", " ", "")

// distance says how unlike a key an unknown one is: 0 for another case or
// punctuation, 1 or 2 for slips of the hand, and 3 for a longer form such as
// redactions, sysparm_query or feeds[0].query.
func distance(unknown, key string) int {
	unknown = strings.ToLower(fmt.Sprintf("%.100s", unknown))
	plain, plainKey := punctuation.Replace(unknown), punctuation.Replace(key)
	slips := levenshtein.ComputeDistance(plain, plainKey)
	isShort := len(plainKey) <= 4
	switch {
	case slips <= 1, slips == 2 && !isShort:
		return slips
	case !isShort && (strings.HasPrefix(plain, plainKey) || strings.HasSuffix(plain, plainKey)):
		return farApart - 1
	}
	return farApart
}
