package fit

import (
	"go/build"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/sfpugen/sfpugen/dsl/fitting"
	_ "github.com/sfpugen/sfpugen/dsl/kernels"
	"github.com/sfpugen/sfpugen/ir"
)

func TestCommittedFilesAreWhatWouldBeWritten(t *testing.T) {
	const pkg, dir = ir.DSLPackage + "/kernels", "../../../dsl/kernels"
	found, err := build.ImportDir(dir, 0)
	if err != nil {
		t.Fatal(err)
	}
	q := Request{Files: map[string][]string{}}
	for _, name := range found.GoFiles {
		q.Files[pkg] = append(q.Files[pkg], filepath.Join(dir, name))
	}
	var records []fitting.Record
	for _, table := range declaredIn(pkg) {
		records = append(records, table.Stored())
	}
	for _, fitted := range [][]fitting.Record{nil, records} {
		old, wanted, err := q.filesOf(pkg, fitted)
		if err != nil || len(old) == 0 {
			t.Fatal(len(old), err)
		}
		for file, text := range old {
			if wanted[file] != text {
				t.Fatalf("%s would become\n%s", file, wanted[file])
			}
		}
	}
}

// Neither record is in this program, just as when another process fits one while this one fits the other.
func TestWritingOneTableKeepsWhatIsOnDisk(t *testing.T) {
	source, pkg := filepath.Join(t.TempDir(), "two.go"), t.Name()
	if err := os.WriteFile(source, []byte("package two\n"), 0o644); err != nil {
		t.Fatal(err)
	}
	q := Request{Files: map[string][]string{pkg: {source}}, Changed: func(_, _ string) {}}
	for _, name := range []string{"a", `b "2"`} {
		fitting.Declare(fitting.Recipe{Name: name, Package: pkg, Pos: ir.Pos{File: "two.go"}})
	}
	for i, name := range []string{`b "2"`, "a"} {
		if err := q.write(pkg, fitting.Record{Name: name, Coefficients: []float64{float64(i + 5)}}); err != nil {
			t.Fatal(err)
		}
	}
	text, err := readToReplace(generatedFile(source))
	if a, b := strings.Index(text, "c0 = 6"), strings.Index(text, "c0 = 5"); err != nil || a < 0 || b < a {
		t.Errorf("got %v and\n%s", err, text)
	}
}
