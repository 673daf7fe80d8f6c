package cli

import (
	"github.com/sfpugen/sfpugen/arch"
	"github.com/sfpugen/sfpugen/dsl"
	"github.com/sfpugen/sfpugen/dsl/compile"
)

func (u *suite) options() compile.Options { return compile.Options{Sources: u.sources} }

func (u *suite) entry(k *dsl.Kernel, target dsl.Target) (*compile.Routine, error) {
	return compile.Entry(k, target, u.options())
}

// compile returns the kernels that do compile, beside the errors of those that do not.
func (u *suite) compile(chips []*arch.Chip, dialect compile.Dialect) ([]*compile.Kernel, error) {
	return compile.All(u.kernels, chips, compile.Options{Sources: u.sources, Dialect: dialect})
}
