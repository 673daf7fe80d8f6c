package folder_test

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/sfpugen/sfpugen/arch"
	. "github.com/sfpugen/sfpugen/dsl"
	"github.com/sfpugen/sfpugen/tools/internal/folder"
)

func TestAKernelThatDoesNotCompileHidesNoOther(t *testing.T) {
	unsound := func(x Float) Float {
		If(Negative(x), func() {})
		return x
	}
	dir := t.TempDir()
	result, err := folder.Check{
		Kernels: []*Kernel{
			Define(Kernel{Name: "unsound", Body: unsound, Header: Header{File: "shared.h"}}),
			Define(Kernel{Name: "sibling", Body: Abs, Header: Header{File: "shared.h"}}),
			Define(Kernel{Name: "slow", Body: Abs, Contract: Contract{Cycles: []CycleBudget{{Blackhole: 0.5}}}}),
		},
		Chips: []*arch.Chip{arch.Blackhole}, Formats: []arch.Format{FP32}, Folder: &folder.Folder{Dir: dir},
	}.Run(t.Context())
	if err != nil || !strings.Contains(fmt.Sprint(result.Unbuilt), "nothing is assigned") || len(result.Failures) != 1 {
		t.Fatal(err, result.Unbuilt, result.Failures)
	}
	if d := result.Differences; len(d) != 1 || d[0].Path != "blackhole/ckernel_sfpu_slow.h" || d[0].State != folder.Missing {
		t.Errorf("only the whole header should be compared: %+v", d)
	}
	if want := []string{
		"every kernel: wormhole_b0, which this run leaves out", "every kernel: bf16, which this run leaves out",
		"sibling: accuracy, as it has no Reference", "slow: accuracy, as it has no Reference", "unsound: its contract on [blackhole], as it did not compile",
	}; !slices.Equal(result.Unchecked, want) {
		t.Errorf("not checked: %q", result.Unchecked)
	}
	if written, _ := os.ReadDir(dir); len(written) > 0 {
		t.Errorf("it wrote %v", written)
	}
}
