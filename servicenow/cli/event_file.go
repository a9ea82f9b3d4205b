package cli

import (
	"bufio"
	"cmp"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"github.com/klauspost/compress/gzip"
)

// eventFile holds the events that were read from LimaCharlie. Only its owner may read it.
// It has a temporary name until it is finished, so that a failure overwrites nothing.
type eventFile struct {
	*os.File
	lines *bufio.Writer
	// packer is nil for a plain file.
	packer *gzip.Writer
	// saveAs is empty for one that is removed when it is closed.
	saveAs string
}

func newEventFile(saveAs string) (*eventFile, error) {
	folder := os.TempDir()
	if saveAs != "" {
		folder = filepath.Dir(saveAs)
	}
	file, err := os.CreateTemp(folder, ".lc_adapter-events-")
	if err != nil {
		return nil, fmt.Errorf("the events need a file, so give --save or TMPDIR a folder with room: %w", err)
	}
	f := &eventFile{File: file, lines: bufio.NewWriter(file), saveAs: saveAs}
	if saveAs == "" || isPacked(saveAs) {
		f.packer, _ = gzip.NewWriterLevel(file, gzip.BestSpeed) // It refuses only an unknown level.
		f.lines.Reset(f.packer)
	}
	if saveAs == "" {
		_ = os.Remove(file.Name()) // Where an open file can lose its name, not even a kill leaves it behind.
	}
	return f, nil
}

// finish makes it ready to be read.
func (f *eventFile) finish() error {
	err := f.lines.Flush()
	if f.packer != nil {
		err = cmp.Or(err, f.packer.Close())
	}
	if err != nil || f.saveAs == "" {
		_, errSeek := f.Seek(0, io.SeekStart)
		return cmp.Or(err, errSeek)
	}
	if err := cmp.Or(f.File.Close(), os.Rename(f.Name(), f.saveAs)); err != nil {
		return err
	}
	f.File, err = os.Open(f.saveAs)
	return err
}

// Close removes it, unless it has been saved.
func (f *eventFile) Close() error {
	if f.File == nil {
		return nil
	}
	_ = f.File.Close() // All that matters has been written.
	if f.Name() != f.saveAs {
		_ = os.Remove(f.Name()) // It may have gone already.
	}
	return nil
}

// holdsOtherThanEvents reports whether something has a name that an eventFile must not take, such as a config.
func holdsOtherThanEvents(name string) bool {
	const startOfEvents = `{"event_type"`
	existing, err := os.Stat(name)
	if err != nil || (existing.Mode().IsRegular() && existing.Size() == 0) {
		return false
	}
	if !existing.Mode().IsRegular() {
		return true
	}
	file, err := os.Open(name)
	if err != nil {
		return true
	}
	defer file.Close()
	var text io.Reader = file
	if isPacked(name) {
		if text, err = gzip.NewReader(file); err != nil {
			return true
		}
	}
	start, err := io.ReadAll(io.LimitReader(text, int64(len(startOfEvents))))
	return err != nil || (len(start) > 0 && string(start) != startOfEvents)
}

func isPacked(name string) bool { return filepath.Ext(name) == ".gz" }
