// Package fused holds one multiply-add under two names, for two hand-written headers.
package fused

import "github.com/sfpugen/sfpugen/dsl"

func body(x dsl.Float) dsl.Float {
	square := dsl.Mul(x, x)
	offset := dsl.Mad(square, x, 0.5)
	return dsl.Mul(offset, offset)
}

// The kernels.
var (
	Operators = dsl.Define(dsl.Kernel{Name: "operators", Body: body})
	Builtin   = dsl.Define(dsl.Kernel{Name: "builtin", Body: body})
)
