package cli

import (
	"slices"

	"github.com/spf13/cobra"

	"github.com/uspadapters/usp-adapters/internal/adapter"
	"github.com/uspadapters/usp-adapters/internal/detect"
	"github.com/uspadapters/usp-adapters/servicenow/internal/command/assess"
	"github.com/uspadapters/usp-adapters/servicenow/internal/rules"
	"github.com/uspadapters/usp-adapters/servicenow/internal/rules/exception"
)

// exceptionsFlag is --exceptions, which assess, hunt, rules and timeline have.
type exceptionsFlag struct{ exceptionsPaths []string }

func (f *exceptionsFlag) declare(command *cobra.Command) {
	command.Flags().StringArrayVar(&f.exceptionsPaths, "exceptions", nil,
		"accept what the exceptions in `FILE` cover; may be repeated")
}

// load reads the exceptions. They may name a check, a built-in rule, or one of the user's own rules.
func (f *exceptionsFlag) load(command *cobra.Command, own []*detect.Rule) ([]exception.Exception, error) {
	if !command.Flags().Changed("exceptions") {
		return nil, nil
	}
	builtIn := rules.BuiltIn()
	ids := exception.IDs{Checks: assess.CheckIDs()}
	for _, rule := range slices.Concat(builtIn, own) {
		ids.Rules = append(ids.Rules, rule.Name)
	}
	var all []exception.Exception
	for _, path := range f.exceptionsPaths {
		exceptions, err := exception.Load(path, ids)
		if err != nil {
			return nil, adapter.Mark(adapter.ErrConfig, err)
		}
		all = append(all, exceptions...)
	}
	return all, nil
}

// falsePositives returns the records of the exceptions that name some of the rules.
func (f *exceptionsFlag) falsePositives(command *cobra.Command, inUse []*detect.Rule) ([]*detect.FalsePositive, error) {
	exceptions, err := f.load(command, inUse)
	if err != nil {
		return nil, err
	}
	return rules.FalsePositives(exceptions, inUse)
}
