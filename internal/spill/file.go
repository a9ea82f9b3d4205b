package spill

import (
	"bufio"
	"cmp"
	"encoding/binary"
	"io"
	"os"
	"sync"

	"github.com/klauspost/compress/s2"
)

// writeSize is how many bytes go to the file at once.
const writeSize = 256 << 10

// runFile sorts and writes one run at a time, in the background.
type runFile struct {
	file    *os.File
	writing sync.WaitGroup

	// These belong to the background while it is writing.
	last run
	runs []*io.SectionReader
	end  int64
	err  error
}

func newRunFile() (*runFile, error) {
	file, err := os.CreateTemp("", "lc_adapter-")
	if err != nil {
		return nil, FileError{err}
	}
	// Then nothing outlives a kill. Windows refuses, and leaves it to close.
	_ = os.Remove(file.Name())
	return &runFile{file: file}, nil
}

// exchange begins to write a run, and returns an empty one. Its error is that of an earlier run.
func (f *runFile) exchange(full run) (empty run, err error) {
	f.writing.Wait()
	if f.err != nil {
		return run{}, f.err
	}
	empty = run{items: f.last.items[:0], data: f.last.data[:0]}
	f.last = full
	f.writing.Go(func() {
		if err := f.write(full); err != nil {
			f.err = FileError{err}
		}
	})
	return empty, nil
}

// finish waits for the last run, and frees its memory.
func (f *runFile) finish() error {
	f.writing.Wait()
	f.last = run{}
	return f.err
}

func (f *runFile) close() error {
	f.writing.Wait()
	err := f.file.Close()
	_ = os.Remove(f.file.Name()) // Except on Windows, it has already gone.
	return err
}

// write puts the items of a run at the end of the file, in order.
func (f *runFile) write(r run) error {
	r.sort()
	buffered := bufio.NewWriterSize(f.file, writeSize)
	out := s2.NewWriter(buffered, s2.WriterBlockSize(blockSize), s2.WriterConcurrency(1))
	var header []byte
	for _, held := range r.items {
		header = header[:0]
		for _, number := range held.key {
			header = binary.LittleEndian.AppendUint64(header, uint64(number))
		}
		header = binary.LittleEndian.AppendUint64(header, uint64(held.end-held.start))
		_, _ = out.Write(header) // Close returns the error of any write.
		_, _ = out.Write(r.data[held.start:held.end])
	}
	if err := cmp.Or(out.Close(), buffered.Flush()); err != nil {
		return err
	}

	end, err := f.file.Seek(0, io.SeekCurrent)
	if err != nil {
		return err
	}
	f.runs = append(f.runs, io.NewSectionReader(f.file, f.end, end-f.end))
	f.end = end
	return nil
}
