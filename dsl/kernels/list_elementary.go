package kernels

import "github.com/sfpugen/sfpugen/dsl"

var elementary = []*dsl.Kernel{}
