package ir_test

import (
	"regexp"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/sfpugen/sfpugen/arch"
	"github.com/sfpugen/sfpugen/dsl"
	"github.com/sfpugen/sfpugen/dsl/naming"
	"github.com/sfpugen/sfpugen/ir"
	"github.com/sfpugen/sfpugen/ir/eval"
)

func doubling(x dsl.Float, n dsl.Count) dsl.Float {
	if dsl.Branch("none", n.Eq(0)) {
		return x
	}
	dsl.Loop(n.Scalar, func(left dsl.Scalar) dsl.Scalar {
		x = dsl.Mul(x, 2) // exact
		return left.Sub(2)
	}, &x)
	positive := dsl.Select(dsl.Negative(x), 0, x)
	return positive
}

func build(t *testing.T) *ir.Program {
	t.Helper()
	p, err := dsl.Define(dsl.Kernel{Name: "doubling", Body: doubling}).Build(dsl.Target{Chip: arch.WormholeB0, Dst: arch.FP32})
	if err != nil {
		t.Fatal(err)
	}
	naming.Apply(p, nil)
	return p
}

func first(body *ir.Body, op ir.Op) *ir.Value {
	for _, v := range body.Values {
		if v.Op == op {
			return v
		}
	}
	return nil
}

func TestTextForm(t *testing.T) {
	got := regexp.MustCompile(` +; ir_test.go:\d+`).ReplaceAllString(build(t).String(), " ;")
	want := `kernel doubling wormhole_b0 fp32
body "none" if n_eq
  x float = input(0) ;
  n scalar = param(0) ;
  n_eq scalar = n == 0 ;
  return x
body "general"
  x float = input(0) ;
  n scalar = param(0) ;
  n_eq scalar = n == 0 ;
  left scalar = loop(n) ;
    x_2 float = phi(left, x) ;
    x_3 float = x_2 * 2 ; exact
    trips_1 scalar = left - 2 ;
    carry(x_2, x_3) ;
  endLoop(left, trips_1) ;
  x_4 float = exit(x_2) ;
  positive float = select(negative(x_4), 0, x_4) ;
  return positive
`
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func TestVerifierFindsBrokenPrograms(t *testing.T) {
	for want, damage := range map[string]func(*ir.Body){
		"where it is not defined":     func(b *ir.Body) { first(b, ir.Negative).Args[0] = first(b, ir.Mad) },
		"uses argument 1":             func(b *ir.Body) { first(b, ir.Mad).Args[1] = b.Result },
		"has a scalar as argument 0":  func(b *ir.Body) { first(b, ir.Mad).Args[0] = first(b, ir.Param) },
		"has 2 arguments, not 3":      func(b *ir.Body) { first(b, ir.Mad).Args = first(b, ir.Mad).Args[:2] },
		"not an operation of Worm":    func(b *ir.Body) { first(b, ir.Negative).Op = ir.ApproxRecip },
		"does not take":               func(b *ir.Body) { first(b, ir.Input).Aux = 1 },
		"does not belong to its loop": func(b *ir.Body) { first(b, ir.Carry).Args[0] = first(b, ir.Input) },
		"a result or guard":           func(b *ir.Body) { b.Result = first(b, ir.Mad) },
		"must have no guard":          func(b *ir.Body) { b.Guards = append(b.Guards, first(b, ir.Param)) },
	} {
		original := build(t)
		p := original.Clone()
		damage(p.Bodies[1])
		if err := p.Verify(); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("wanted %q, got %v", want, err)
		}
		if err := original.Verify(); err != nil {
			t.Errorf("damaging a clone reached the original: %v", err)
		}
	}
}

func TestEndlessLoopIsAnError(t *testing.T) {
	_, err := eval.New(build(t)).Trace(0, 1)
	if err == nil || !regexp.MustCompile(`^ir_test.go:\d+: the loop has not ended`).MatchString(err.Error()) {
		t.Errorf("got %v", err)
	}
}

func TestFrameNames(t *testing.T) {
	for function, want := range map[string][2]string{
		"example.com/a.b/k.Pow":              {"example.com/a.b/k", "Pow"},
		"example.com/k%2ev2.Pow.func1.2":     {"example.com/k.v2", "Pow"},
		"example.com/k.outer.inner.func3":    {"example.com/k", "inner"},
		"example.com/k.(*table).lookUp[...]": {"example.com/k", "lookUp"},
	} {
		if frame := (ir.Frame{Function: function}); frame.Package() != want[0] || frame.Name() != want[1] {
			t.Errorf("%s is %s in %s", function, frame.Name(), frame.Package())
		}
	}
}
