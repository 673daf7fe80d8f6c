//go:build unix

package command

import (
	"bufio"
	"io"
	"os"
	"path/filepath"
	"testing"
	"time"
)

const endlessKernel = `package k

import (
	"fmt"
	"time"

	"github.com/sfpugen/sfpugen/dsl"
)

var K = dsl.Define(dsl.Kernel{Name: "k", Body: func(x dsl.Float) dsl.Float {
	fmt.Println("started")
	time.Sleep(2 * time.Minute)
	return x
}})
`

func TestAStoppedCommandLeavesNothingBehind(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	must(t, writeModule(dir))
	must(t, write(filepath.Join(dir, "k/k.go"), endlessKernel))
	for signal, status := range map[os.Signal]int{os.Interrupt: 130, os.Kill: -1} {
		temp := t.TempDir()
		cmd := shellCommand(dir, "exec sfpugen gen ./k", "TMPDIR="+temp)
		stdout, err := cmd.StdoutPipe()
		must(t, err)
		must(t, cmd.Start())
		_, err = bufio.NewReader(stdout).ReadString('\n')
		must(t, err)
		must(t, cmd.Process.Signal(signal))
		// The program that holds the kernel has the same pipe, which ends only when both are gone.
		must(t, stdout.(*os.File).SetReadDeadline(time.Now().Add(time.Minute)))
		if _, err := io.ReadAll(stdout); err != nil {
			t.Errorf("%v: its child lives on: %v", signal, err)
		}
		if err := cmd.Wait(); cmd.ProcessState.ExitCode() != status {
			t.Errorf("%v: got %v, want exit status %d", signal, err, status)
		}
		if left, err := os.ReadDir(temp); err != nil || len(left) > 0 {
			t.Errorf("%v: it left %v (%v)", signal, left, err)
		}
		if _, err := os.Stat(filepath.Join(dir, "generated")); err == nil {
			t.Errorf("%v: it wrote files", signal)
		}
	}
}
