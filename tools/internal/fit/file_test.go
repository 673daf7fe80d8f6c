package fit

import (
	"go/build"
	"path/filepath"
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
