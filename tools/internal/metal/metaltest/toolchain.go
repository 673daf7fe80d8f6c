package metaltest

import (
	"os"
	"sync"
	"testing"

	"github.com/sfpugen/sfpugen/tools/internal/metal"
)

// The variables that tests read.
const (
	ToolchainVar = "SFPUGEN_TOOLCHAIN"     // a folder that -toolchain takes
	TTNNVar      = "SFPUGEN_TTNN"          // an unpacked ttnn wheel
	RequireVar   = "SFPUGEN_REQUIRE_TOOLS" // 1 turns a skip into a failure
)

// Dir returns the folder that a variable names.
func Dir(tb testing.TB, variable string) string {
	tb.Helper()
	dir := os.Getenv(variable)
	if dir == "" && os.Getenv(RequireVar) == "1" {
		tb.Fatalf("%s is not set, and %s=1 forbids skipping", variable, RequireVar)
	}
	if dir == "" {
		tb.Skipf("skipped: %s is not set; docs/verifying.md says how to get the tools", variable)
	}
	return dir
}

// Toolchain returns the toolchain in $SFPUGEN_TOOLCHAIN.
func Toolchain(tb testing.TB) *metal.Toolchain {
	tb.Helper()
	return find(tb, Dir(tb, ToolchainVar))
}

// TTNN returns that toolchain's compiler with the headers in $SFPUGEN_TTNN.
func TTNN(tb testing.TB) *metal.Toolchain {
	tb.Helper()
	return find(tb, Dir(tb, TTNNVar), Dir(tb, ToolchainVar))
}

var found sync.Map // by first folder

func find(tb testing.TB, dirs ...string) *metal.Toolchain {
	tb.Helper()
	if cached, ok := found.Load(dirs[0]); ok {
		return cached.(*metal.Toolchain)
	}
	toolchains, err := metal.Find(dirs...)
	if err != nil {
		tb.Fatal(err)
	}
	found.Store(dirs[0], toolchains[0])
	return toolchains[0]
}
