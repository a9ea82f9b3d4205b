package load

import (
	"regexp"
	"slices"
	"strings"

	"github.com/uspadapters/usp-adapters/internal/config"
	"github.com/uspadapters/usp-adapters/internal/host/cmdline"
)

var listIndex = regexp.MustCompile(`\[\d+\]`)

// environment returns the variables whose names are keys of a type, to the letter:
// USERNAME, which Windows always sets, is not username.
func (l Loader) environment(typeName string) (found settings) {
	keys := []config.Key{{Path: "healthcheck"}}
	if typeName == Cloud {
		keys = append(keys, config.Key{Path: "conf_guid"}, config.Key{Path: "oid"}, config.Key{Path: "show_config"})
	} else {
		keys = append(keys, config.Keys(l.emptySettings(typeName))...)
	}
	for _, variable := range l.Environ {
		name, value, _ := strings.Cut(variable, "=")
		path := listIndex.ReplaceAllString(name, "[N]")
		isSetting := slices.ContainsFunc(keys, func(key config.Key) bool { return belongsTo(path, key) })
		if isSetting && value != "" {
			found = append(found, cmdline.Setting{Key: name, Value: value})
		}
	}
	return found
}

// belongsTo reports whether a path is a key, or lies within it. Any path in an item of the same list
// counts too, so that a misspelt feeds[0].tabel is noticed.
func belongsTo(path string, key config.Key) bool {
	isInMap := key.Kind == "map" && strings.HasPrefix(path, key.Path+".")
	isInList := key.Kind == "list" && strings.HasPrefix(path, key.Path+"[")
	list, _, isInItem := strings.Cut(path, "[N].")
	isInSameList := isInItem && strings.HasPrefix(key.Path, list+"[N]")
	return path == key.Path || isInMap || isInList || isInSameList
}
