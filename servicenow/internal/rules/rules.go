// Package rules gives the built-in detection rules, which are the YAML files in this folder.
package rules

import (
	"embed"

	"github.com/uspadapters/usp-adapters/internal/detect"
)

//go:embed *.yaml
var files embed.FS

// BuiltIn returns the rules, ready to run.
func BuiltIn() ([]*detect.Rule, error) { return detect.LoadFS(files, "rules") }
