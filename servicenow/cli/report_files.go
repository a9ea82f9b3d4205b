package cli

import (
	"bufio"
	"errors"
	"io"
	"os"
	"path/filepath"
	"slices"

	"github.com/spf13/cobra"

	"github.com/uspadapters/usp-adapters/internal/host"
	"github.com/uspadapters/usp-adapters/internal/report"
)

// reportFiles are the flags by which a command writes a page and a spreadsheet.
type reportFiles struct {
	html string
	csv  string
}

// inputExtensions are those of the files that commands read, which a report must not overwrite.
var inputExtensions = []string{".yaml", ".yml", ".json", ".jsonl", ".gz"}

func (f *reportFiles) declare(command *cobra.Command) {
	command.Flags().StringVar(&f.html, "html", "", "also write one self-contained page to `FILE`")
	command.Flags().StringVar(&f.csv, "csv", "", "also write the lines to `FILE`, for a spreadsheet")
}

// check refuses, before any work is done, a file that could not be written.
func (f *reportFiles) check(command *cobra.Command) error {
	if f.html != "" && f.html == f.csv {
		return host.Usagef("--html and --csv name the same file")
	}
	for flag, name := range map[string]string{"html": f.html, "csv": f.csv} {
		if !command.Flags().Changed(flag) {
			continue
		}
		if name == "" || slices.Contains(inputExtensions, filepath.Ext(name)) {
			return host.Usagef("--%s %q looks like no name for a report, and would overwrite an input: "+
				"write --%[1]s report.%[1]s", flag, name)
		}
		if err := checkFolderOf(flag, name); err != nil {
			return err
		}
	}
	return nil
}

func checkFolderOf(flag, name string) error {
	if folder, err := os.Stat(filepath.Dir(name)); err != nil || !folder.IsDir() {
		return host.Usagef("--%s: there is no folder %q", flag, filepath.Dir(name))
	}
	return nil
}

// write makes the files that were asked for.
func (f *reportFiles) write(page func() report.Document, lines func() report.Table) error {
	errHTML := writeReport(f.html, func(w io.Writer) error { return report.WriteHTML(w, page().WithVersion()) })
	errCSV := writeReport(f.csv, func(w io.Writer) error { return report.WriteCSV(w, lines().WithVersion()) })
	return errors.Join(errHTML, errCSV)
}

// writeReport makes a file that only its owner may read. It does nothing if the name is empty.
func writeReport(name string, write func(io.Writer) error) error {
	if name == "" {
		return nil
	}
	file, err := os.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o600)
	if err != nil {
		return err
	}
	buffered := bufio.NewWriter(file)
	errWrite := write(buffered)
	errFlush := buffered.Flush()
	return errors.Join(errWrite, errFlush, file.Close())
}
