package dsl

import (
	"embed"

	"github.com/sfpugen/sfpugen/ir/store"
	"github.com/sfpugen/sfpugen/regalloc"
)

// source leaves out the kernels and the examples: an edit to one of them must not discard the results of the others.
//
//go:embed [a-z]*.go compile contract fitting internal naming
var source embed.FS

func init() { store.Cover(source, regalloc.Source) }
