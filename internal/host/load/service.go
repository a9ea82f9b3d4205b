package load

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"

	"github.com/uspadapters/usp-adapters/internal/host/cmdline"
)

// asService returns the words that have a command work as the system's service does, if they are
// about its config. It also takes on the service's variables. Any other words come back as they are.
func (l Loader) asService(words []string) ([]string, error) {
	if l.Service.Config != "" && !l.Collects && givesOnlyARange(words) {
		if err := l.findServiceConfig(); err != nil {
			return nil, err
		}
		words = append([]string{l.Service.Config}, words...)
	}
	file := l.FileIndex(words)
	if file < 0 || !l.Service.Runs(words[file]) {
		return words, nil
	}
	if err := l.Service.LendVariables(); err != nil {
		return nil, err
	}

	// The unit overrides the config's state_dir. An adapter that is run by hand keeps its own state.
	takesState := !l.Collects && l.StateDir == "" && l.Service.HasState()
	if takesState && !slices.ContainsFunc(words, isSettingOf("state_dir")) {
		words = append(slices.Clip(words), "state_dir="+l.Service.StateDir)
	}
	return words, nil
}

// givesOnlyARange reports whether the words leave the config to the service. With any other setting
// they may be meant as a whole config, and could send the service's password to another address.
func givesOnlyARange(words []string) bool {
	return len(slices.DeleteFunc(slices.Clone(words), isSettingOf("earliest", "latest"))) == 0
}

func isSettingOf(keys ...string) func(word string) bool {
	return func(word string) bool {
		setting, isSetting := cmdline.ParseSetting(word)
		return isSetting && slices.Contains(keys, setting.Key)
	}
}

// findServiceConfig says why the service's config cannot stand in for one that was not named.
func (l Loader) findServiceConfig() error {
	file, err := os.Open(l.Service.Config)
	switch {
	case err == nil:
		return file.Close()
	case errors.Is(err, fs.ErrPermission):
		return fmt.Errorf("name a config file, or use sudo to read the service's, %s", l.Service.Config)
	}
	return fmt.Errorf("name a config file, or a type of adapter: %s; the service's config, %s, does not exist",
		l.typesAsText(), l.Service.Config)
}
