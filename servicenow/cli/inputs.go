package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/uspadapters/usp-adapters/internal/detect"
	"github.com/uspadapters/usp-adapters/internal/host"
	"github.com/uspadapters/usp-adapters/internal/spill"
	"github.com/uspadapters/usp-adapters/servicenow/internal/command/hunt/export"
	"github.com/uspadapters/usp-adapters/servicenow/internal/command/hunt/imported"
)

const mostSkipsNamed = 100 // All are counted.

// inputs reads the files of hunt and timeline into a batch, and tells the user what it could not read.
type inputs struct {
	batch *imported.Batch
	say   func(format string, args ...any)

	sources      []fs.FileInfo // the files that had events
	events       int
	skipped      int
	lastSkip     error
	isIncomplete bool // a file or a row could not be read
	isUnclear    bool // some file's times could be misread
}

// readAll goes on after a file that cannot be read. It fails only if no answer should be given at all.
func (in *inputs) readAll(ctx context.Context, names []string) error {
	for _, name := range in.filesIn(names) {
		err := in.readFile(ctx, name)
		if _, isFatal := errors.AsType[spill.FileError](err); isFatal {
			return err
		}
		if err != nil {
			in.fail(err)
		}
		if ctx.Err() != nil {
			in.isIncomplete = true
			break
		}
	}
	if in.isUnclear {
		return host.ErrReported
	}
	if in.events == 0 && !in.isIncomplete {
		in.fail(errors.New("no event was read, because the input is empty"))
	}
	return nil
}

func (in *inputs) fail(err error) {
	in.say("%v", err)
	in.isIncomplete = true
}

// filesIn returns the files that were named, and those in the folders that were. It sorts them, so that
// nothing can depend on their order.
func (in *inputs) filesIn(names []string) (files []string) {
	if len(names) == 0 {
		return []string{"-"}
	}
	for _, name := range names {
		if info, err := os.Stat(name); name == "-" || err != nil || !info.IsDir() {
			files = append(files, name)
			continue
		}
		_ = fs.WalkDir(os.DirFS(name), ".", func(path string, entry fs.DirEntry, err error) error {
			isLeftOut := path != "." && isHiddenOrLock(filepath.Base(path))
			switch {
			case err != nil:
				in.fail(fmt.Errorf("%s: %w", name, err))
			case isLeftOut && entry.IsDir():
				return fs.SkipDir
			case !isLeftOut && !entry.IsDir():
				files = append(files, filepath.Join(name, path))
			}
			return nil
		})
	}
	slices.Sort(files)
	return files
}

// isHiddenOrLock reports whether a file is one that systems and spreadsheets leave in folders.
func isHiddenOrLock(name string) bool {
	return strings.HasPrefix(name, ".") || strings.HasPrefix(name, "~$") ||
		slices.Contains([]string{"__MACOSX", "Thumbs.db", "desktop.ini"}, name)
}

// fileCounts are what became of one file's lines.
type fileCounts struct{ events, skipped, unusable int }

func (in *inputs) readFile(ctx context.Context, name string) error {
	file := os.Stdin
	if name == "-" {
		name = "standard input"
	} else {
		var err error
		if file, err = os.Open(name); err != nil {
			return err
		}
		defer file.Close()
	}
	input := interruptible(ctx, file)
	defer input.Close()

	var counts fileCounts
	rows := in.batch.Open()
	reader := &export.Reader{Skip: func(number int, cause error) { in.skip(name, number, cause, &counts) }}
	reader.Visit = func(e detect.Event) error {
		err := rows.Add(e, reader.Clock())
		if err == nil {
			counts.events++
		}
		return err
	}
	errRead := reader.Read(input)
	in.events += counts.events
	if info, err := file.Stat(); err == nil && counts.events > 0 {
		in.sources = append(in.sources, info)
	}

	notes, err := rows.Close()
	if err != nil {
		_, isUnclear := errors.AsType[imported.UnclearTimes](err)
		in.isUnclear = in.isUnclear || isUnclear
		return fmt.Errorf("%s: %w", name, err)
	}
	for _, note := range notes {
		in.say("%s: %s", name, note)
	}

	_, saysItLacksRows := errors.AsType[export.Incomplete](errRead)
	switch {
	case saysItLacksRows:
		return fmt.Errorf("%s is incomplete: %w", name, errRead)
	case errRead != nil:
		return fmt.Errorf("%s was not read to its end: %w", name, errRead)
	case counts.events == 0 && counts.skipped > 0:
		return fmt.Errorf("%s has no event that could be read: %w", name, in.lastSkip)
	case counts.unusable > 0:
		return fmt.Errorf("%s has %d rows that could not be used", name, counts.unusable)
	}
	return nil
}

// skip counts a line that gave no event. Of a file that has given none so far, it names each cause once.
func (in *inputs) skip(name string, number int, cause error, counts *fileCounts) {
	in.skipped++
	counts.skipped++
	if _, isRow := errors.AsType[export.Unusable](cause); isRow {
		counts.unusable++
	}
	isNewCause := in.lastSkip == nil || cause.Error() != in.lastSkip.Error()
	in.lastSkip = cause

	switch {
	case in.skipped <= mostSkipsNamed && (isNewCause || counts.events > 0):
		in.say("%s:%d: skipped, because %v", name, number, cause)
	case in.skipped == mostSkipsNamed+1 && counts.events > 0:
		in.say("further skipped lines are only counted")
	}
}

// hasRead reports whether a file is one of those that had events.
func (in *inputs) hasRead(name string) bool {
	info, err := os.Stat(name)
	return err == nil && slices.ContainsFunc(in.sources, func(source fs.FileInfo) bool { return os.SameFile(info, source) })
}

var errInterrupted = errors.New("interrupted")

// interruptible returns a reader that fails when ctx ends, even while a pipe has nothing to give.
func interruptible(ctx context.Context, source io.Reader) io.ReadCloser {
	reader, writer := io.Pipe()
	stop := context.AfterFunc(ctx, func() { writer.CloseWithError(errInterrupted) })
	go func() {
		defer stop()
		_, err := io.Copy(writer, source)
		writer.CloseWithError(err)
	}()
	return reader
}
