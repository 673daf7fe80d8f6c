package dsl_test

import (
	"fmt"
	"math"

	"github.com/sfpugen/sfpugen/arch"
	. "github.com/sfpugen/sfpugen/dsl"
	"github.com/sfpugen/sfpugen/dsl/compile"
	"github.com/sfpugen/sfpugen/ir/ulp"
)

// show compiles a body for Wormhole, and prints its result for each x. y is the second operand's bits.
func show(body any, y uint32, xs ...float32) {
	r, err := compile.Entry(Define(Kernel{Name: "example", Body: body}), Target{Chip: arch.WormholeB0, Dst: FP32}, compile.Options{})
	if err != nil {
		fmt.Println(err)
		return
	}
	run := r.Subject().NewEvaluator()
	for _, x := range xs {
		var out [1]uint32
		if err := run(ulp.Point{math.Float32bits(x), y}.Batch(len(r.Program.Inputs())), out[:]); err != nil {
			fmt.Println(err)
		}
		fmt.Println(math.Float32frombits(out[0]))
	}
}

// A kernel is a Go function and a contract. Export it from a package, and sfpugen finds it.
func ExampleDefine() {
	square := Define(Kernel{
		Name: "square",
		Body: func(x Float) Float { return Mul(x, x) },
		Contract: Contract{
			Reference: ulp.Func1(func(x float64) float64 { return x * x }),
			Accuracy:  []Bound{{X: Range{Lo: -1000, Hi: 1000}, MaxULP: 0.5}},
			Cycles:    []CycleBudget{{Dst: FP32, WormholeB0: 3.5, Blackhole: 3.5}},
		},
	})
	r, _ := compile.Entry(square, Target{Chip: arch.Blackhole, Dst: FP32}, compile.Options{})
	fmt.Println(square.Entry.Name, "takes", r.Cost(r.Bodies[0]).Cycles, "cycles per row")
	// Output: calculate_square takes 3.25 cycles per row
}

// The multiply-add rounds once, but keeps too little of the product to give a product's exact error.
func ExampleMad() {
	show(func(x Float) Float { return Mad(x, x, Neg(Mul(x, x))) }, 0, 1+0x1p-15)
	show(func(x Float) Float { _, err := TwoProduct(x, x); return err }, 0, 1+0x1p-15)
	// Output:
	// 1.4901161e-08
	// 9.313226e-10
}

func ExampleHorner() {
	show(func(x Float) Float { return Horner(x, 1, 2, 3) }, 0, 10)
	// Output: 321
}

// Inside If, a variable from outside is set with Assign.
func ExampleIf() {
	show(func(x Float) Float {
		If(Negative(x), func() {
			Assign(&x, Mul(x, 0.125))
		}).Else(func() {
			If(Greater(x, 6), func() { Assign(&x, 6) })
		})
		return x
	}, 0, -8, 3, 100)
	// Output:
	// -1
	// 3
	// 6
}

func ExampleSelect() {
	show(func(x Float) Float { return Select(IsNaN(x), 0, x) }, 0, 2, float32(math.NaN()))
	// Output:
	// 2
	// 0
}

// The fields of a float split it into a power of two and a number in [1, 2).
func ExampleExponent() {
	show(func(x Float) Float { return ToFloat(FlipSignMagnitude(Exponent(x))) }, 0, 0.375)
	show(func(x Float) Float { return WithExponent(x, 127) }, 0, 0.375)
	// Output:
	// -2
	// 1.5
}

// Bits and AsFloat cost nothing, so integer operations work on floats.
func ExampleFloat_Bits() {
	show(func(x Float) Float { return IAdd(x.Bits(), 1).AsFloat() }, 0, 1)
	// Output: 1.0000001
}

// The conversions to integers round ties away from zero, saturate, and give sign-magnitude.
func ExampleRoundInt8() {
	show(func(x Float) Float { return ToFloat(RoundInt8(x)) }, 0, -2.5, 1000)
	// Output:
	// -3
	// 127
}

// Each Newton step doubles the bits of the first guess.
func ExampleApproxRecip() {
	show(func(x Float) Float {
		r := ApproxRecip(x)
		for range 2 {
			r = Mad(r, Mad(Neg(x), r, 1), r)
		}
		return r
	}, 0, 4)
	// Output: 0.25
}

func ExampleTwoSum() {
	show(func(x, y Float) Float { _, lost := TwoSum(x, y); return lost }, math.Float32bits(0.25), 1e8)
	// Output: 0.25
}

// A branch on the run-time scalar is taken once per call, and gets a row loop of its own.
func ExampleBranch() {
	scale := func(x Float, y Scalar) Float {
		if Branch("by one", y.Eq(math.Float32bits(1))) {
			return x
		}
		return Mul(x, y.Float())
	}
	show(scale, math.Float32bits(1), 5)
	show(scale, math.Float32bits(3), 5)
	// Output:
	// 5
	// 15
}

// Go's own loops are unrolled as the kernel is built. Loop repeats at run time.
func ExampleLoop() {
	show(func(x Float, n Count) Float {
		Loop(n.Scalar, func(left Scalar) Scalar {
			x = Mul(x, 2)
			return left.Sub(1)
		}, &x)
		return x
	}, 10, 3)
	// Output: 3072
}
