package main

import (
	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"

	"github.com/sfpugen/sfpugen/ir/ulp/internal/lanes"
)

func broadcast(from operand.Mem) reg.VecVirtual { return apply(build.VBROADCASTSD, from) }

// curve mirrors the portable loop of lanes.Curve.Values.
func curve() {
	f := begin("curveAVX2", "func(shift, centre, coefficients, v, out *float64, n int)")
	shift, centre := broadcast(operand.Mem{Base: param("shift")}), broadcast(operand.Mem{Base: param("centre")})
	coefficients, v, out := operand.Mem{Base: param("coefficients")}, f.array("v", 8), f.array("out", 8)
	one := apply(build.VMOVUPD, number(1))
	f.loop(lanes.Stride, func() {
		var u, p vectors
		for i := range u {
			u[i] = apply(build.VSUBPD, centre, apply(build.VDIVPD, apply(build.VADDPD, v.Offset(8*width*i), shift), one))
			p[i] = broadcast(coefficients)
		}
		for term := 1; term < lanes.CurveTerms; term++ {
			shared := broadcast(coefficients.Offset(8 * term))
			for i := range p {
				build.VFMADD213PD(shared, u[i], p[i])
			}
		}
		for i := range p {
			build.VMOVUPD(p[i], out.Offset(8*width*i))
		}
	})
	f.end()
}
