package settings

import (
	"bytes"
	"flag"
	"fmt"
	"go/ast"
	"go/format"
	"go/parser"
	"go/token"
	"os"
	"strings"
	"testing"

	"github.com/uspadapters/usp-adapters/internal/expect"
)

const (
	sourceFile    = "../../../config.go"
	generatedFile = "generated.go"
	header        = "// Code generated from servicenow/config.go by go generate. DO NOT EDIT.\n\npackage settings\n"
)

var update = flag.Bool("update", false, "rewrite "+generatedFile)

func TestTheGeneratedTypesAreThoseOfPackageServicenow(t *testing.T) {
	want := generate(t)
	if *update {
		expect.NoError(t, os.WriteFile(generatedFile, want, 0o600))
	}
	got, err := os.ReadFile(generatedFile)
	expect.NoError(t, err)
	got = bytes.ReplaceAll(got, []byte("\r\n"), []byte("\n"))
	if !bytes.Equal(got, want) {
		t.Errorf("%s is stale: run go generate ./servicenow", generatedFile)
	}
}

// generate returns the declarations of the source file, with the fields' comments turned into help tags.
func generate(t *testing.T) []byte {
	t.Helper()
	positions := token.NewFileSet()
	source, err := parser.ParseFile(positions, sourceFile, nil, parser.ParseComments)
	expect.NoError(t, err)

	ast.Inspect(source, func(node ast.Node) bool {
		if field, isField := node.(*ast.Field); isField && field.Tag != nil {
			moveCommentToTag(field)
		}
		return true
	})

	text := bytes.NewBufferString(header)
	for _, declaration := range source.Decls {
		text.WriteString("\n")
		expect.NoError(t, format.Node(text, positions, declaration))
		text.WriteString("\n")
	}
	formatted, err := format.Source(text.Bytes())
	expect.NoError(t, err)
	return formatted
}

// moveCommentToTag replaces a comment of the form "Field: text." with the tag help:"text". It leaves any other.
func moveCommentToTag(field *ast.Field) {
	comment := strings.Join(strings.Fields(field.Doc.Text()), " ")
	help, isHelp := strings.CutPrefix(comment, field.Names[0].Name+": ")
	if !isHelp {
		return
	}
	tags := strings.Trim(field.Tag.Value, "`")
	field.Tag.Value = fmt.Sprintf("`%s help:%q`", tags, strings.TrimSuffix(help, "."))
	field.Doc = nil
}
