// Package kernels holds the built-in kernels, written on the public DSL alone.
// The pieces that are useful on their own are exported for other kernels to call.
//
// Above each table of coefficients stands the command that prints it.
package kernels

import (
	"embed"

	"github.com/sfpugen/sfpugen/dsl"
)

//go:generate go run ../../tools/sfpugen gen -o ../../generated

// Builtin lists the kernels. The name All is taken by the DSL, which the files here import with a dot.
var Builtin = []*dsl.Kernel{BinaryPow, UnaryPower, UnaryPowerIterative, RPow, Exp2, Log2}

// Sources lets an installed command annotate headers with this package's variable names and comments.
//
//go:embed *.go
var Sources embed.FS
