package kernels

import "github.com/sfpugen/sfpugen/dsl"

var activations = []*dsl.Kernel{}
