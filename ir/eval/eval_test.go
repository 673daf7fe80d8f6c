package eval_test

import (
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/sfpugen/sfpugen/arch"
	. "github.com/sfpugen/sfpugen/dsl"
	"github.com/sfpugen/sfpugen/ir"
	"github.com/sfpugen/sfpugen/ir/eval"
)

var bits = math.Float32bits

func build(t *testing.T, dst arch.Format, body any) *ir.Program {
	t.Helper()
	program, err := Define(Kernel{Name: "k", Body: body}).Build(Target{Chip: arch.Blackhole, Dst: dst})
	if err != nil {
		t.Fatal(err)
	}
	return program
}

func power(x Float, n Count) Float {
	if Branch("n = 0", n.Eq(0)) {
		return x.Const(-1)
	}
	y := x.Const(1)
	Loop(n.Scalar, func(n Scalar) Scalar {
		y = Mul(y, x)
		return n.Sub(1)
	}, &y)
	return y
}

func TestResults(t *testing.T) {
	for name, c := range map[string]struct {
		dst  arch.Format
		body any
		in   []uint32
		want uint32
	}{
		"three operands":     {FP32, func(a, b, c Float) Float { return Mad(a, b, c) }, []uint32{bits(2), bits(3), bits(4)}, bits(10)},
		"two scalars":        {FP32, func(x Float, a, b Scalar) Float { return Mad(x, a.Float(), b.Float()) }, []uint32{bits(2), bits(3), bits(4)}, bits(10)},
		"an init's argument": {FP32, func(x Float, by InitFloat) Float { return Mul(x, by.Float) }, []uint32{bits(2), bits(3)}, bits(6)},
		"a true test":        {FP32, func(x, y Float) Float { return Select(Greater(x, y), 7, x) }, []uint32{bits(-1), bits(-2)}, bits(7)},
		"a false test":       {FP32, func(x, y Float) Float { return Select(All(Negative(x), Zero(y)), 7, x) }, []uint32{bits(-1), 1}, bits(-1)},
		"a branch":           {FP32, power, []uint32{bits(3), 0}, bits(-1)},
		"a loop":             {FP32, power, []uint32{bits(3), 4}, bits(81)},
		"an int32 wraps":     {FP32, func(a, b Int) Int { return IAdd(a, b) }, []uint32{math.MaxInt32, 1}, 1 << 31},
		"a uint16 is cut":    {BF16, func(a, b Uint16) Uint16 { return IAdd(a.Int, b.Int).AsUint16() }, []uint32{65535, 3}, 2},
		"a store truncates":  {BF16, func(x Float) Float { return TruncateToDst(Mul(x, 1.0078)) }, []uint32{bits(1)}, bits(1)},
	} {
		if trace, err := eval.New(build(t, c.dst, c.body)).Trace(c.in...); err != nil || trace.Result != c.want {
			t.Errorf("%s: got %#x (%v), want %#x", name, trace.Result, err, c.want)
		}
	}
}

func TestRawLeavesOutTheStore(t *testing.T) {
	e := eval.New(build(t, BF16, Abs))
	for raw, want := range map[bool]float32{true: 1.0078, false: 1} {
		e.Raw = raw
		if trace, err := e.Trace(bits(-1.0078)); err != nil || trace.Result != bits(want) {
			t.Errorf("raw %v: got %#x (%v)", raw, trace.Result, err)
		}
	}
}

func TestEachLaneOfSeveralBlocksIsItsOwn(t *testing.T) {
	x, want := make([]uint32, 2*eval.MostLanes+5), make([]uint32, 2*eval.MostLanes+5)
	for i := range x {
		x[i], want[i] = bits(float32(i)), bits(float32(i*i))
	}
	got := make([]uint32, len(x))
	if err := eval.New(build(t, FP32, power)).Run([][]uint32{x, {2}}, got); err != nil || !slices.Equal(got, want) {
		t.Errorf("the squares differ (%v)", err)
	}
}

func TestGivesUpOnALongLoop(t *testing.T) {
	if _, err := eval.New(build(t, FP32, power)).Trace(bits(1), ir.MaxTrips+1); err == nil || !strings.Contains(err.Error(), "loop") {
		t.Errorf("got %v", err)
	}
}

func TestSpreadGivesEachLaneItsOwnScalars(t *testing.T) {
	program := build(t, FP32, func(x Float, n Count) Float { return Mul(x, ToFloat(n.Mul(3).Int())) })
	values := slices.DeleteFunc(slices.Clone(program.Bodies[0].Values), func(v *ir.Value) bool { return v.Op == ir.Input })
	values = values[:slices.IndexFunc(values, func(v *ir.Value) bool { return v.Op == ir.ToFloat })+1]
	e := eval.New(program)
	err := e.Spread(values, [][]uint32{{1, 5}})
	if got := e.Values()[values[len(values)-1].ID][:2]; err != nil || !slices.Equal(got, []uint32{bits(3), bits(15)}) {
		t.Errorf("got %x (%v)", got, err)
	}
}
