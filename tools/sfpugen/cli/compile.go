package cli

import (
	"github.com/sfpugen/sfpugen/arch"
	"github.com/sfpugen/sfpugen/dsl"
	"github.com/sfpugen/sfpugen/dsl/compile"
	"github.com/sfpugen/sfpugen/emit"
	"github.com/sfpugen/sfpugen/tools/internal/folder"
)

func (u *suite) options() compile.Options { return compile.Options{Sources: u.sources} }

func (u *suite) entry(k *dsl.Kernel, target dsl.Target) (*compile.Routine, error) {
	return compile.Entry(k, target, u.options())
}

// compile returns the kernels that do compile, beside the errors of those that do not.
func (u *suite) compile(chips []*arch.Chip, dialect compile.Dialect) ([]*compile.Kernel, error) {
	return compile.All(u.kernels, chips, compile.Options{Sources: u.sources, Dialect: dialect})
}

func headersOf(kernels []*compile.Kernel) ([]folder.File, error) {
	headers, err := emit.Headers(kernels)
	files := make([]folder.File, len(headers))
	for i, header := range headers {
		files[i] = folder.File{Path: header.Path, Text: header.Text}
	}
	return files, err
}
