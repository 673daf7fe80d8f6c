package kernels

import "github.com/sfpugen/sfpugen/dsl"

var activations = []*dsl.Kernel{
	GeluTanh,
	GeluTanhFast,
	Swiglu,
	SwigluOSS,
	ClampedSiluGLU,
	GeluDerivative,
	TanhDerivative,
	Tanh,
	Mish,
}
