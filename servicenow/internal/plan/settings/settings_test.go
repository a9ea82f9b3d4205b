package settings

import (
	"strings"
	"testing"

	"github.com/uspadapters/usp-adapters/internal/config"
)

func TestEveryKeyHasHelp(t *testing.T) {
	for _, key := range config.Keys(Config{}) {
		if key.Help == "" && !strings.HasPrefix(key.Path, "client_options") {
			t.Errorf("%s has no help", key.Path)
		}
	}
}
