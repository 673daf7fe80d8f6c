package kernels

import "github.com/sfpugen/sfpugen/dsl"

var rootsAndErrorFunctions = []*dsl.Kernel{Rsqrt, Cbrt, Divide, Erf, Erfc, Erfinv, LogSigmoid}
