package config

import "strings"

// IsLocal reports whether text refers to the host's environment or files.
func IsLocal(text string) bool {
	return strings.HasPrefix(text, "env://") || strings.HasPrefix(text, "file://")
}

// IsReference reports whether text refers to a value rather than being one.
func IsReference(text string) bool { return IsLocal(text) || strings.HasPrefix(text, "hive://") }
