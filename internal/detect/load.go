package detect

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"go.yaml.in/yaml/v4"

	"github.com/uspadapters/usp-adapters/internal/config"
	"github.com/uspadapters/usp-adapters/internal/distinct"
)

// MaxRuleFile is the size in bytes above which a rule file is refused.
const MaxRuleFile = 8 << 20

// maxRuleMarks bounds the memory of a parsed file, in which each value takes hundreds of bytes.
const maxRuleMarks = 1_000_000

// marksIn counts the characters that can begin a value in YAML.
func marksIn(text []byte) (marks int) {
	for _, mark := range []string{",", ":", "- ", "-\n", "?", "[", "{"} {
		marks += bytes.Count(text, []byte(mark))
	}
	return marks
}

// Load reads the rules in a file, or in the YAML files in and below a folder.
func Load(path string) ([]*Rule, error) {
	info, err := os.Stat(path)
	if err != nil {
		return nil, err
	}
	if info.IsDir() {
		return LoadFS(os.DirFS(path), path)
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return Parse(path, file)
}

// LoadAll reads the rules in several files or folders. No two rules may have one name.
func LoadAll(paths []string) ([]*Rule, error) {
	var all []*Rule
	distinctPaths := distinct.Sorted(paths)
	for _, path := range distinctPaths {
		rules, err := Load(path)
		if err != nil {
			return nil, err
		}
		all = append(all, rules...)
	}
	return all, checkNames(all)
}

// LoadFS reads the rules in all of the YAML files of a folder, which errors call by the given name.
func LoadFS(folder fs.FS, name string) ([]*Rule, error) {
	var rules []*Rule
	err := fs.WalkDir(folder, ".", func(path string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		hidden := path != "." && strings.HasPrefix(entry.Name(), ".")
		extension := strings.ToLower(filepath.Ext(path))
		isYAML := extension == ".yaml" || extension == ".yml"
		switch {
		case hidden && entry.IsDir():
			return fs.SkipDir
		case hidden || entry.IsDir() || !isYAML:
			return nil
		}
		file, err := folder.Open(path)
		if err != nil {
			return err
		}
		defer file.Close()
		more, err := Parse(filepath.Join(name, path), file)
		rules = append(rules, more...)
		return err
	})
	switch {
	case err != nil:
		return nil, err
	case len(rules) == 0:
		return nil, fmt.Errorf("%s has no .yaml or .yml file of rules", name)
	}
	return rules, checkNames(rules)
}

// Parse reads a file for "limacharlie sync push", or one that is a single rule
// with detect and respond at its top, which takes the file's name.
func Parse(fileName string, file io.Reader) ([]*Rule, error) {
	text, err := io.ReadAll(io.LimitReader(config.TextReader(file), MaxRuleFile+1))
	switch {
	case err != nil:
		return nil, err
	case len(text) > MaxRuleFile:
		return nil, fmt.Errorf("%s is over %d MiB, too large for a file of rules", fileName, MaxRuleFile>>20)
	case marksIn(text) > maxRuleMarks:
		return nil, fmt.Errorf("%s has about a million values or more, too many for a file of rules: split it", fileName)
	}
	var rules []*Rule
	decoder := yaml.NewDecoder(bytes.NewReader(text))
	for {
		records, err := nextRecords(decoder, fileName)
		if errors.Is(err, io.EOF) {
			break
		}
		if err != nil {
			return nil, fmt.Errorf("%s: %w", fileName, config.ExplainYAML(err, text))
		}
		for _, name := range slices.Sorted(maps.Keys(records)) {
			rule, err := compileRule(name, new(records[name]))
			if err != nil {
				return nil, fmt.Errorf("%s: rule %q: %w", fileName, name, err)
			}
			rule.File = fileName
			rules = append(rules, rule)
		}
	}
	if len(rules) == 0 {
		return nil, fmt.Errorf("%s has no rules: put them under hives and dr-general, "+
			"or write one rule with detect and respond", fileName)
	}
	return rules, checkNames(rules)
}

// nextRecords returns the rules of a file's next YAML document, by name.
func nextRecords(decoder *yaml.Decoder, fileName string) (map[string]yaml.Node, error) {
	var document yaml.Node
	if err := decoder.Decode(&document); err != nil {
		return nil, err
	}
	if len(document.Content) == 0 || document.Content[0].Kind != yaml.MappingNode {
		return nil, nil
	}
	top := document.Content[0]
	var file struct {
		Hives   map[string]map[string]yaml.Node `yaml:"hives"`
		Include yaml.Node                       `yaml:"include"`
		Data    yaml.Node                       `yaml:"data"`
		Detect  yaml.Node                       `yaml:"detect"`
	}
	if err := top.Decode(&file); err != nil {
		return nil, err
	}
	ownName := strings.TrimSuffix(filepath.Base(fileName), filepath.Ext(fileName))
	switch {
	case !file.Include.IsZero():
		return nil, errors.New("include is not followed here: give a folder that holds only the files that it names")
	case !file.Data.IsZero():
		return map[string]yaml.Node{ownName: *top}, nil
	case !file.Detect.IsZero():
		return map[string]yaml.Node{ownName: *mapping("data", top)}, nil
	}
	records := map[string]yaml.Node{}
	for _, hive := range []string{"dr-service", "dr-managed", "dr-general"} {
		maps.Copy(records, file.Hives[hive])
	}
	return records, nil
}

// checkNames returns an error if two rules have the same name.
func checkNames(rules []*Rule) error {
	files := map[string]string{}
	for _, rule := range rules {
		if first, taken := files[rule.Name]; taken {
			return fmt.Errorf("%s: rule %q is also in %s, and would overwrite it: rename one",
				rule.File, rule.Name, first)
		}
		files[rule.Name] = rule.File
	}
	return nil
}
