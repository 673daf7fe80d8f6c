package kernels

import "github.com/sfpugen/sfpugen/dsl"

var elementary = []*dsl.Kernel{Expm1, Elu, Selu, Celu, Log1p, Asin, Acos, Atan, Sinh, Cosh, Asinh, Acosh, Atanh}
