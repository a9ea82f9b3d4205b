package load

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"

	"github.com/uspadapters/usp-adapters/internal/host/cmdline"
)

// asService lets a command work on the systemd service. If the words name the service's config, or leave it out,
// the process gets the service's variables. The words that come back then name its config and its state.
func (l Loader) asService(words []string) ([]string, error) {
	if l.Service.Config != "" && !l.Collects && givesOnlyARange(words) {
		if err := l.findServiceConfig(); err != nil {
			return nil, err
		}
		words = append([]string{l.Service.Config}, words...)
	}
	file := l.FileIndex(words)
	// A second adapter would ship everything twice, so it gets no help. A run over a past range does.
	isSecondAdapter := l.Collects && !slices.ContainsFunc(words, isSettingOf("latest"))
	if file < 0 || isSecondAdapter || !l.Service.IsItsConfig(words[file]) {
		return words, nil
	}
	if err := l.Service.LendVariables(); err != nil {
		return nil, err
	}
	return l.withServiceState(words), nil
}

// withServiceState overrides the config's state_dir, as the unit does, unless the user has chosen a folder.
func (l Loader) withServiceState(words []string) []string {
	hasFolder := l.StateDir != "" || slices.ContainsFunc(words, isSettingOf("state_dir"))
	if l.Collects || hasFolder {
		return words
	}
	if dir := l.Service.OfferState(l.Stderr); dir != "" {
		return append(slices.Clip(words), "state_dir="+dir)
	}
	return words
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
