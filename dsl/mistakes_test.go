package dsl_test

import (
	"regexp"
	"testing"

	"github.com/sfpugen/sfpugen/arch"
	. "github.com/sfpugen/sfpugen/dsl"
)

func TestMistakesNameTheAuthorsLine(t *testing.T) {
	var stale Float
	keepsAValue := Define(Kernel{Name: "k", Body: func(x Float) Float { stale = x; return x }})
	if _, err := keepsAValue.Build(Target{Chip: arch.WormholeB0, Dst: FP32}); err != nil {
		t.Fatal(err)
	}
	var nest func(x *Float, depth int)
	nest = func(x *Float, depth int) { If(Negative(*x), func() { nest(x, depth+1) }) }

	for want, body := range map[string]any{
		"inside a conditional that has ended": func(x Float) Float {
			y := x
			If(Negative(x), func() { x = Neg(x); Assign(&y, 1) })
			return Add(x, y)
		},
		"nothing is assigned in this If": func(x Float) Float {
			y, zero := x, x.Const(0)
			If(Negative(x), func() { y = zero })
			return y
		},
		"nothing is assigned in this If or Else": func(x Float) Float {
			If(Negative(x), func() { Assign(&x, 0) }).Else(func() { inner := Neg(x); Assign(&inner, 1) })
			return x
		},
		"inside a Loop that has ended": func(x Float, n Count) Float {
			Loop(n.Scalar, func(n Scalar) Scalar { x = Neg(x); return n.Sub(1) })
			return x
		},
		"assigns to a variable from outside the Loop": func(x Float, n Count) Float {
			Loop(n.Scalar, func(n Scalar) Scalar { Assign(&x, 1); return n.Sub(1) })
			return x
		},
		"for another kernel":                   func(x Float) Float { return Add(x, stale) },
		"keep none in package variables":       func(Float) Float { return Add(stale, 1) },
		"never set":                            func(x Float) Float { return Add(x, Float{}) },
		"the shift 32 is out of range":         func(x Float) Float { return ShiftLeft(x.Bits(), 32).AsFloat() },
		"the constant 4294967296 is out":       func(x Float) Float { return And(x.Bits(), 1<<32).AsFloat() },
		"out of range for fp32":                func(x Float) Float { return Add(x, 1e39) },
		"the exponent field 256":               func(x Float) Float { return WithExponent(x, 256) },
		"every operand is a Go number":         func(Float) Float { return Add(1, 2) },
		"mixes a Float with an Int":            func(x Float) Float { return Select(Negative(x), x.Bits(), x) },
		"Wormhole B0 has no mul23Low":          func(x Float) Float { return Mul23Low(x.Bits(), 3).AsFloat() },
		"deeper than the flag stack":           func(x Float) Float { nest(&x, 0); return x },
		"mixes a scalar condition":             func(x Float, y Scalar) Float { return Select(All(Negative(x), y.Eq(1)), 1, x) },
		"Branch needs a condition on the run-": func(x Float) Float { Branch("b", Negative(x)); return x },
		"cannot read a vector":                 func(x Float, y Scalar) Float { return y.Add(x.Bits()).Float() },
		"panicked: .*index out of range":       func(x Float) Float { return []Float{x}[len(arch.Chips)] },
		"returns one Float":                    func(x Float) Cond { return Negative(x) },
		"parameter 2 cannot stand there":       func(x Float, y float32) Float { return x },
		"parameter 3 cannot stand there":       func(x Float, y Scalar, z Float) Float { return x },
		"take 1 to 3 operands":                 func(a, b, c, d Float) Float { return a },
		"use one width":                        func(x Int) Uint16 { return x.AsUint16() },
		"no body for a Dst of fp32":            func(x Uint16) Uint16 { return x },
		"no boolean template parameter FAST":   func(x Float) Float { x.Template(Flag("FAST")); return x },
		"past the limit of 10000 operations": func(x Float) Float {
			for {
				x = Neg(x)
			}
		},
		"more than 64 bodies": func(x Float, y Scalar) Float {
			for bit := range 7 {
				Branch("bit", y.And(1<<bit).Eq(0))
			}
			return x
		},
	} {
		_, err := Define(Kernel{Name: "k", Body: body}).Build(Target{Chip: arch.WormholeB0, Dst: FP32})
		if err == nil || !regexp.MustCompile(`^mistakes_test\.go:\d+: kernel k: .*`+want).MatchString(err.Error()) {
			t.Errorf("wanted %q at a line of this file, got: %v", want, err)
		}
	}
}
