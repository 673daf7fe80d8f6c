//go:build unix

package command

import (
	"bufio"
	"os"
	"path/filepath"
	"testing"
)

const endlessKernel = `package k

import (
	"fmt"
	"time"

	"github.com/sfpugen/sfpugen/dsl"
)

var K = dsl.Define(dsl.Kernel{Name: "k", Body: func(x dsl.Float) dsl.Float {
	fmt.Println("started")
	time.Sleep(time.Hour)
	return x
}})
`

func TestInterruptLeavesNothingBehind(t *testing.T) {
	t.Parallel()
	dir, temp := t.TempDir(), t.TempDir()
	must(t, writeModule(dir))
	must(t, write(filepath.Join(dir, "k/k.go"), endlessKernel))
	cmd := shellCommand(dir, "exec sfpugen gen ./k", "TMPDIR="+temp)
	stdout, err := cmd.StdoutPipe()
	must(t, err)
	must(t, cmd.Start())
	_, err = bufio.NewReader(stdout).ReadString('\n')
	must(t, err)
	must(t, cmd.Process.Signal(os.Interrupt))
	if err := cmd.Wait(); cmd.ProcessState.ExitCode() != 130 {
		t.Errorf("got %v, want exit status 130", err)
	}
	if left, err := os.ReadDir(temp); err != nil || len(left) > 0 {
		t.Errorf("it left %v (%v)", left, err)
	}
	if _, err := os.Stat(filepath.Join(dir, "generated")); err == nil {
		t.Error("it wrote files")
	}
}
