// Package chip installs kernels into a copy of ttnn, and runs ttnn's calls and tt-llk's tests on Tenstorrent's simulator of the whole chip.
package chip

import (
	"slices"
	"testing"

	"github.com/sfpugen/sfpugen/arch"
	"github.com/sfpugen/sfpugen/dsl"
	"github.com/sfpugen/sfpugen/dsl/examples"
	"github.com/sfpugen/sfpugen/dsl/kernels"
	"github.com/sfpugen/sfpugen/tools/internal/metal/metaltest"
)

func TestEveryBuiltinKernelHasACall(t *testing.T) {
	for _, k := range kernels.Builtin {
		callsOf(t, k, slices.Concat(builtinCalls, modelCalls))
	}
}

// TestBuiltinKernels has a subtest for each kernel, which installs only that one, and three that install them all.
func TestBuiltinKernels(t *testing.T) {
	for _, chip := range arch.Chips {
		t.Run(chip.Name, func(t *testing.T) {
			upstream, installed := newSimulator(t, chip), &installation{simulator: newSimulator(t, chip)}
			// Users have run ttnn before they install, so its cache of compiled kernels is not empty.
			installed.before = func(t *testing.T) {
				_, err := installed.run(t, plain(kernels.Exp, span{0, 1}, nil, 0).job(arch.BF16))
				must(t, err)
			}
			checkKernels(t, installed, kernels.Builtin, slices.Concat(builtinCalls, modelCalls))
			t.Run("composites", func(t *testing.T) {
				installed.need(t, kernels.Builtin...)
				for _, c := range composites {
					inFormats(t, c.name, arch.Formats, func(t *testing.T, dst arch.Format) { c.check(t, installed.simulator, upstream, nil, dst) })
				}
			})
			t.Run("neighbours", func(t *testing.T) {
				installed.need(t, kernels.Builtin...)
				for _, n := range neighbours {
					inFormats(t, n.name, n.formats, func(t *testing.T, dst arch.Format) { n.check(t, installed.simulator, upstream, dst) })
				}
			})
			t.Run("pairs", func(t *testing.T) {
				installed.need(t, kernels.Builtin...)
				for _, p := range pairs {
					inFormats(t, p.name, arch.Formats, func(t *testing.T, dst arch.Format) { p.check(t, installed.simulator, upstream, dst) })
				}
			})
		})
	}
}

func TestExamples(t *testing.T) {
	for _, chip := range arch.Chips {
		t.Run(chip.Name, func(t *testing.T) {
			installed := &installation{simulator: newSimulator(t, chip), packages: []string{"../../../dsl/examples", "-allow-different"}}
			checkKernels(t, installed, []*dsl.Kernel{examples.Lerp, examples.Hardtanh, examples.MaxInt32, examples.SigmoidLUT}, exampleCalls)
		})
	}
}

func checkKernels(t *testing.T, installed *installation, declared []*dsl.Kernel, listed []call) {
	for _, k := range declared {
		if !k.RunsOn(installed.chip) {
			continue
		}
		t.Run(k.Name, func(t *testing.T) {
			installed.need(t, k)
			for _, c := range callsOf(t, k, listed) {
				inFormats(t, c.name, metaltest.TakenFormats(k, installed.chip, true), func(t *testing.T, dst arch.Format) { c.check(t, installed.simulator, nil, k, dst) })
			}
		})
	}
}

func inFormats(t *testing.T, name string, formats []arch.Format, check func(*testing.T, arch.Format)) {
	for _, dst := range formats {
		t.Run(name+"/"+dst.String(), func(t *testing.T) { check(t, dst) })
	}
}
