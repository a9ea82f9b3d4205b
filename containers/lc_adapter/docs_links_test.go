package main

import (
	"io/fs"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"
	"testing"

	"go.yaml.in/yaml/v4"

	"github.com/uspadapters/usp-adapters/internal/expect"
)

var (
	docsLink    = regexp.MustCompile(`(?:\]\(|(?:href|src)=")([^)"]+)`)
	docsHeading = regexp.MustCompile(`(?m)^#+ (.+)$`)
	docsCode    = regexp.MustCompile("(?s)```.*?```")
	// notInAnchor is what GitHub leaves out when it makes an anchor of a heading.
	notInAnchor = regexp.MustCompile(`[^\w -]`)
)

// archivedFiles returns the files and folders that a release's archive has beside the binary.
func archivedFiles(t *testing.T) (files []string) {
	var release struct{ Archives []struct{ Files []string } }
	expect.NoError(t, yaml.Unmarshal([]byte(docsText(t, path.Join(docsRoot, ".goreleaser.yaml"))), &release))
	for _, root := range release.Archives[0].Files {
		expect.NoError(t, fs.WalkDir(os.DirFS(docsRoot), root, func(name string, _ fs.DirEntry, err error) error {
			files = append(files, name)
			return err
		}))
	}
	return files
}

func anchorsOf(t *testing.T, page string) (anchors []string) {
	prose := docsCode.ReplaceAllString(docsText(t, path.Join(docsRoot, page)), "")
	for _, heading := range docsHeading.FindAllStringSubmatch(prose, -1) {
		words := notInAnchor.ReplaceAllString(strings.ToLower(heading[1]), "")
		anchors = append(anchors, strings.ReplaceAll(words, " ", "-"))
	}
	return anchors
}

func TestEachLinkOfTheManualLeadsSomewhereInTheArchive(t *testing.T) {
	files := archivedFiles(t)
	links := 0
	for _, page := range files {
		if path.Ext(page) != ".md" {
			continue
		}
		for _, link := range docsLink.FindAllStringSubmatch(docsText(t, path.Join(docsRoot, page)), -1) {
			if strings.HasPrefix(link[1], "https://") {
				continue
			}
			links++
			name, anchor, hasAnchor := strings.Cut(link[1], "#")
			target := page
			if name != "" {
				target = path.Join(path.Dir(page), name)
			}
			switch {
			case !slices.Contains(files, target):
				t.Errorf("%s links to %s, which the archive lacks", page, link[1])
			case hasAnchor && !slices.Contains(anchorsOf(t, target), anchor):
				t.Errorf("%s links to %s, which has no such heading", page, link[1])
			}
		}
	}
	if links == 0 {
		t.Error("the archive has no manual")
	}
}
