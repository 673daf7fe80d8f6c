package install

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/sfpugen/sfpugen/arch"
	"github.com/sfpugen/sfpugen/dsl"
	"github.com/sfpugen/sfpugen/tools/internal/metal"
	"github.com/sfpugen/sfpugen/tools/internal/metal/bench"
)

// A Setting is what tt-metal fixes for a whole compute kernel.
type Setting struct {
	Chip *arch.Chip
	Dst  arch.Format
	Mode Mode
}

// A Mode is a way in which a build differs from that of ttnn's elementwise ops.
type Mode string

// The modes.
const (
	Usual       Mode = ""
	Approximate Mode = "approximate mode"
	PackThread  Mode = "pack thread"
	Fused       Mode = "without " + inputSetting
)

func (s Setting) String() string {
	return strings.TrimSuffix(fmt.Sprintf("%s, %s, %s", s.Chip, s.Dst, s.Mode), ", ")
}

func (s Setting) values() map[string]string {
	wide := s.Dst == arch.FP32
	return map[string]string{
		fp32Setting: strconv.FormatBool(wide), buildIsFP32: strconv.FormatBool(wide), dsl.KnownBF16.Default: strconv.FormatBool(!wide),
		inputSetting: strconv.FormatBool(wide && s.Mode != Fused), approximateSetting: strconv.FormatBool(s.Mode == Approximate),
	}
}

// runs reports whether the setting's thread is the one that a site is for.
func (s Setting) runs(at *site) bool { return (s.Mode == PackThread) == (at.thread == "PACK") }

func (p *Plan) settings() (all []Setting) {
	for _, chip := range p.tree.Chips() {
		for _, dst := range arch.Formats {
			for _, mode := range []Mode{Usual, Approximate, PackThread, Fused} {
				all = append(all, Setting{chip, dst, mode})
			}
		}
	}
	return all
}

func (p *Plan) build(setting Setting, overlay map[string]string) bench.Build {
	return bench.Build{
		Tools: &metal.Toolchain{Compiler: p.request.Compiler, Tree: p.tree.Tree}, Chip: setting.Chip, Dst: setting.Dst, Overlay: overlay, Together: true,
		Approximate: setting.Mode == Approximate, Pack: setting.Mode == PackThread, NoInpFloat32: setting.Mode == Fused,
	}
}

func (p *Plan) compileCalls(ctx context.Context, setting Setting, overlay map[string]string, calls []Call, ops ...bench.Op) (map[bench.Op]*bench.Kernel, error) {
	for _, c := range calls {
		if !slices.Contains(ops, c.open()) {
			ops = append(ops, c.open())
		}
	}
	kernels, err := p.build(setting, overlay).CompileEach(ctx, ops...)
	byOp := map[bench.Op]*bench.Kernel{}
	for i, k := range kernels {
		byOp[ops[i]] = k
	}
	return byOp, err
}
