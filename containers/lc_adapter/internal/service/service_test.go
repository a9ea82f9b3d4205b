package service

import (
	"errors"
	"os"
	"path/filepath"
	"testing"
)

func TestLogIsSetAsideWhenLarge(t *testing.T) {
	path := filepath.Join(t.TempDir(), LogName)
	if err := errors.Join(os.WriteFile(path, nil, 0o600), os.Truncate(path, maxLogBytes+1)); err != nil {
		t.Fatal(err)
	}
	log, err := OpenLog(path)
	if err != nil {
		t.Fatal(err)
	}
	defer log.Close()
	if _, err := os.Stat(path + ".1"); err != nil {
		t.Error(err)
	}
}
