package command

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/sfpugen/sfpugen/arch"
	"github.com/sfpugen/sfpugen/dsl"
	"github.com/sfpugen/sfpugen/dsl/compile"
	"github.com/sfpugen/sfpugen/dsl/kernels"
)

// Each package holds one kernel with the same contract, so that only the size differs.
const chainedPow = `package kernels

import (
	"math"

	"github.com/sfpugen/sfpugen/dsl"
	"github.com/sfpugen/sfpugen/dsl/kernels"
	"github.com/sfpugen/sfpugen/ir/ulp"
)

const times = TIMES

var Chain = dsl.Define(dsl.Kernel{
	Name: "chain",
	Body: func(x, y dsl.Float) dsl.Float {
		for range times {
			x = kernels.Pow(x, y)
		}
		return dsl.RoundingPoint("result", x, dsl.RoundBF16)
	},
	Contract: dsl.Contract{
		Reference: ulp.Func2(func(x, y float64) float64 { return math.Pow(x, math.Pow(y, times)) }),
		Accuracy:  []dsl.Bound{{X: dsl.Range{Lo: 1, Hi: 2}, Y: dsl.Range{Lo: 0.5, Hi: 1}, MaxULP: 1 << 16}},
	},
})
`

// BenchmarkCommands times each command from start to exit, with Go's build cache
// warm: on the built-in kernels, and in a user's module on pow and on ten pows in a row.
func BenchmarkCommands(b *testing.B) {
	needGit(b)
	for _, c := range []struct{ name, times, kernel, pkg string }{
		{"builtin", "", "binary_pow", ""},
		{"pow", "1", "chain", "./kernels"},
		{"pow_times_10", "10", "chain", "./kernels"},
	} {
		b.Run(c.name, func(b *testing.B) {
			dir, history := b.TempDir(), checkout
			parity := "parity"
			if c.pkg != "" {
				must(b, writeModule(dir))
				must(b, write(filepath.Join(dir, "kernels/chain.go"), strings.Replace(chainedPow, "TIMES", c.times, 1)))
				run(b, dir, "git init -q && git add . && git commit -qm kernel")
				history, parity = dir, "parity chain -y 0.75"
			}
			run(b, dir, "sfpugen gen "+c.pkg)
			for _, args := range []string{
				"gen", "check", "ulp " + c.kernel + " -x 1:2 -y 0.5:1", "explain " + c.kernel,
				`verify -toolchain "$SFPUGEN_TOOLCHAIN"`, parity, "diff HEAD", `install -dry-run "$SFPUGEN_TOOLCHAIN"`,
			} {
				name, where := strings.Fields(args)[0], dir
				if name == "diff" {
					where = history
				}
				b.Run(name, func(b *testing.B) { benchmarkCommand(b, where, "sfpugen "+args+" "+c.pkg) })
			}
		})
	}
}

func benchmarkCommand(b *testing.B, dir, line string) {
	b.Helper()
	if strings.Contains(line, "SFPUGEN_TOOLCHAIN") && os.Getenv("SFPUGEN_TOOLCHAIN") == "" {
		b.Skip("SFPUGEN_TOOLCHAIN is not set")
	}
	if strings.Contains(line, " diff ") {
		run(b, dir, line) // builds the revision
	}
	var cpu time.Duration
	for b.Loop() {
		cmd := shellCommand(dir, line)
		if output, err := cmd.CombinedOutput(); err != nil {
			b.Fatalf("%s: %v\n%s", line, err, output)
		}
		cpu += cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime()
	}
	b.ReportMetric(cpu.Seconds()/float64(b.N), "cpu-s/op")
}

// BenchmarkCompile times the compiler alone on the same two sizes, for both chips and formats.
func BenchmarkCompile(b *testing.B) {
	for _, times := range []int{1, 10} {
		chain := dsl.Define(dsl.Kernel{Name: "chain", Body: func(x, y dsl.Float) dsl.Float {
			for range times {
				x = kernels.Pow(x, y)
			}
			return x
		}})
		b.Run(fmt.Sprint("pow_times_", times), func(b *testing.B) {
			for b.Loop() {
				_, err := compile.All([]*dsl.Kernel{chain}, arch.Chips, compile.Options{})
				must(b, err)
			}
		})
	}
}
