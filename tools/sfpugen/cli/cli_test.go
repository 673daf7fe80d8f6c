package cli_test

import (
	"errors"
	"os"
	"strings"
	"testing"

	"github.com/sfpugen/sfpugen/tools/sfpugen/cli"
)

type fullDisk struct{}

func (fullDisk) Write([]byte) (int, error) { return 0, errors.New("no space left") }

func TestAFailedWriteToStandardOutputIsAFailure(t *testing.T) {
	for _, line := range []string{"help", "gen -help", "explain exp2 -ir", "explain exp2 -ir -json", "ulp exp2 -x 1 -arch blackhole -dst bf16"} {
		var stderr strings.Builder
		status := cli.Run(t.Context(), strings.Fields(line), fullDisk{}, &stderr)
		if status != 1 || stderr.String() != "sfpugen: cannot write to standard output: no space left\n" {
			t.Errorf("%s: status %d, %q", line, status, &stderr)
		}
	}
}

func TestSaysInAnotherModuleThatTheKernelsAreBuiltIn(t *testing.T) {
	t.Chdir(t.TempDir())
	for _, inModule := range []bool{false, true} {
		var stdout, stderr strings.Builder
		status := cli.Run(t.Context(), strings.Fields("explain exp2 -ir"), &stdout, &stderr)
		if status != 0 || strings.Contains(stderr.String(), "using the built-in kernels") != inModule {
			t.Errorf("in a module: %v; status %d, %q", inModule, status, &stderr)
		}
		if err := os.WriteFile("go.mod", []byte("module example.com/mine\n"), 0o600); err != nil {
			t.Fatal(err)
		}
	}
}
