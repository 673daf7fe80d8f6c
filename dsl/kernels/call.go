package kernels

import (
	"fmt"

	"github.com/sfpugen/sfpugen/dsl"
)

// Call computes the built-in kernel of a name, such as "gelu", inside another kernel. It takes any x.
// For an fp32 Dst that makes it a piece like the others; for a bf16 one its result is rounded.
func Call(name string, x dsl.Float) dsl.Float {
	if !Has(name) {
		panic(fmt.Sprintf("kernels.Call: no built-in kernel named %q takes one float and has an fp32 body", name))
	}
	return unaryBody(name)(x)
}

// Has reports whether Call knows a name.
func Has(name string) bool { return unaryBody(name) != nil }

func unaryBody(name string) func(dsl.Float) dsl.Float {
	for _, k := range Builtin {
		if body, unary := k.Body.(func(dsl.Float) dsl.Float); unary && k.Name == name && k.Dst.Admits(dsl.FP32) {
			return body
		}
	}
	return nil
}
