package hunt

import (
	"cmp"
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
	"github.com/uspadapters/usp-adapters/internal/spill"
	"github.com/uspadapters/usp-adapters/servicenow/internal/cases/judge"
	"github.com/uspadapters/usp-adapters/servicenow/internal/command/hunt/export"
	"github.com/uspadapters/usp-adapters/servicenow/internal/command/hunt/imported"
	"github.com/uspadapters/usp-adapters/servicenow/internal/transform"
)

// standardInput is the name that stands for Options.Stdin.
const standardInput = "-"

// readAll reads the files into the batch, and goes on after one that cannot be read.
// It fails only if no answer should be given at all.
func (h *Hunt) readAll(ctx context.Context, names []string) error {
	files := h.filesIn(names)
	h.onlyCountsIdle = h.onlyCountsIdle && len(files) == 1
	for _, name := range files {
		err := h.openAndRead(ctx, name)
		if _, isFatal := errors.AsType[spill.FileError](err); isFatal {
			return err
		}
		if err != nil {
			h.reportIncomplete(err)
		}
		if ctx.Err() != nil {
			h.isIncomplete = true
			break
		}
	}
	if h.hasUnclearTimes {
		return ErrUnclearTimes
	}
	if h.read == 0 && !h.isIncomplete {
		h.reportIncomplete(errors.New("no event was read, because the input is empty"))
	}
	return nil
}

// filesIn returns the files that were named, and those in the folders that were. It sorts them, so that
// nothing can depend on their order.
func (h *Hunt) filesIn(names []string) (files []string) {
	if len(names) == 0 {
		return []string{standardInput}
	}
	for _, name := range names {
		info, err := os.Stat(name)
		isFolder := name != standardInput && err == nil && info.IsDir()
		if isFolder {
			files = append(files, h.filesInFolder(name)...)
		} else {
			files = append(files, name)
		}
	}
	slices.Sort(files)
	return files
}

func (h *Hunt) filesInFolder(folder string) (files []string) {
	visit := func(path string, entry fs.DirEntry, err error) error {
		isLeftOut := path != "." && isHiddenOrLock(filepath.Base(path))
		switch {
		case err != nil:
			h.reportIncomplete(fmt.Errorf("%s: %w", folder, err))
		case isLeftOut && entry.IsDir():
			return fs.SkipDir
		case !isLeftOut && !entry.IsDir():
			files = append(files, filepath.Join(folder, path))
		}
		return nil
	}
	_ = fs.WalkDir(os.DirFS(folder), ".", visit) // visit has reported each error.
	return files
}

// isHiddenOrLock reports whether a file is one that systems and spreadsheets leave in folders.
func isHiddenOrLock(name string) bool {
	return strings.HasPrefix(name, ".") ||
		strings.HasPrefix(name, "~$") ||
		slices.Contains([]string{"__MACOSX", "Thumbs.db", "desktop.ini"}, name)
}

func (h *Hunt) openAndRead(ctx context.Context, name string) error {
	if name == standardInput {
		return h.readFile(ctx, cmp.Or(h.options.StdinName, "standard input"), h.options.Stdin)
	}
	file, err := os.Open(name)
	if err != nil {
		return err
	}
	defer file.Close()
	return h.readFile(ctx, name, file)
}

// fileCounts are what became of one file's lines.
type fileCounts struct {
	events   int
	skipped  int
	unusable int // those of the skipped that were rows
}

// readFile adds a file's events to the batch. Its error says what is missing from them.
func (h *Hunt) readFile(ctx context.Context, name string, source io.Reader) error {
	input := readAhead(ctx, source)
	defer input.Close()

	var counts fileCounts
	rows := h.batch.Open()
	reader := &export.Reader{}
	if h.onlyCountsIdle {
		reader.NewScreen = h.newIdleScreen
	}
	reader.Skip = func(line int, cause error) { h.skip(name, line, cause, &counts) }
	reader.Visit = func(e detect.Event) error {
		add := rows.Add
		if reader.IsIdle() {
			add = rows.AddIdle
		}
		err := add(e, reader.Clock())
		if err == nil {
			counts.events++
		}
		return err
	}
	errRead := reader.Read(input)
	h.read += counts.events
	if counts.events > 0 {
		h.noteSource(source)
	}

	notes, err := rows.Close()
	if _, isUnclear := errors.AsType[imported.UnclearTimes](err); isUnclear {
		h.hasUnclearTimes = true
	}
	if err != nil {
		return fmt.Errorf("%s: %w", name, err)
	}
	for _, note := range notes {
		h.say("%s: %s", name, note)
	}

	_, saysItLacksRows := errors.AsType[export.Incomplete](errRead)
	switch {
	case saysItLacksRows:
		return fmt.Errorf("%s is incomplete: %w", name, errRead)
	case errRead != nil:
		return fmt.Errorf("%s was not read to its end: %w", name, errRead)
	case counts.events == 0 && counts.skipped > 0:
		return fmt.Errorf("%s has no event that could be read: %w", name, h.lastSkip)
	case counts.unusable > 0:
		return fmt.Errorf("%s has %d rows that could not be used", name, counts.unusable)
	}
	return nil
}

// newIdleScreen returns the test for the events that can matter to no case, which most are.
func (h *Hunt) newIdleScreen() func(detect.Event) bool {
	screen := judge.NewScreen()
	return func(e detect.Event) (isIdle bool) {
		// After a fault the event is kept, so the judge meets that again, and tells of it.
		_ = transform.Guard(func() { isIdle = h.batch.IsFinal(e) && screen.IsIdle(e) })
		return isIdle
	}
}

// skip counts a line that gave no event, and names it. Until a file has given an event, it may be no export at all,
// so a cause that repeats is named only once.
func (h *Hunt) skip(name string, line int, cause error, counts *fileCounts) {
	h.skipped++
	counts.skipped++
	if _, isRow := errors.AsType[export.Unusable](cause); isRow {
		counts.unusable++
	}
	isNewCause := h.lastSkip == nil || cause.Error() != h.lastSkip.Error()
	h.lastSkip = cause

	hasEvents := counts.events > 0
	switch {
	case h.skipped <= maxErrorsShown && (isNewCause || hasEvents):
		h.say("%s:%d: skipped, because %v", name, line, cause)
	case h.skipped == maxErrorsShown+1 && hasEvents:
		h.say("further skipped lines are only counted")
	}
}

func (h *Hunt) noteSource(source io.Reader) {
	file, isFile := source.(*os.File)
	if !isFile {
		return
	}
	if info, err := file.Stat(); err == nil {
		h.sources = append(h.sources, info)
	}
}

// HasRead reports whether a file is one of those that had events, under whatever name.
func (h *Hunt) HasRead(name string) bool {
	info, err := os.Stat(name)
	if err != nil {
		return false
	}
	return slices.ContainsFunc(h.sources, func(source fs.FileInfo) bool { return os.SameFile(info, source) })
}
