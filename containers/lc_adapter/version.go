package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/uspadapters/usp-adapters/internal/version"
)

func (p *program) versionCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "version",
		Short: "Print the version",
		Run:   func(*cobra.Command, []string) { fmt.Fprintln(p.Stdout, version.Product()) },
	}
}
