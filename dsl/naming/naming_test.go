package naming_test

import (
	"os"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/sfpugen/sfpugen/arch"
	"github.com/sfpugen/sfpugen/dsl"
	"github.com/sfpugen/sfpugen/dsl/naming"
	"github.com/sfpugen/sfpugen/ir"
)

type pair struct{ hi, lo dsl.Float }

func square(v dsl.Float) dsl.Float { return dsl.Mul(v, v) }

func backwards(v dsl.Float) (dsl.Float, dsl.Float) {
	second := dsl.Mul(v, 3)
	first := dsl.Mul(v, 5)
	return first, second
}

func halves(v dsl.Float) pair {
	return pair{hi: dsl.Mul(v, 3), lo: dsl.Mul(v, 5)}
}

func straight(base, power dsl.Float) dsl.Float {
	// The polynomial,
	// in two lines.
	p := dsl.Horner(base, 1, 2, 3)
	p = dsl.Mul(p, power) // scaled
	π := square(p)
	return dsl.Add(π, dsl.Abs(p))
}

func tuples(x dsl.Float) dsl.Float {
	head, tail := dsl.Split(x)
	_, err := dsl.TwoSum(head, tail)
	a, b := backwards(err)
	c, d := dsl.Neg(a), dsl.Abs(b)
	both := halves(dsl.Mul(c, d))
	return dsl.Mul(both.hi, both.lo)
}

func conditional(x dsl.Float) dsl.Float {
	u, v := x, x
	dsl.If(dsl.Negative(x), func() { dsl.Assign(&u, 1) }).Else(func() { dsl.Assign(&v, 2) }) // once
	return dsl.Mul(u, v)
}

func looping(x dsl.Float, count dsl.Count) dsl.Float {
	product := x
	dsl.Loop(count.Scalar, func(left dsl.Scalar) dsl.Scalar {
		product = dsl.Mul(product, x)
		return left.Sub(1)
	}, &product)
	return product
}

func severalOnALine(x dsl.Float) dsl.Float {
	count, a, b := len("ab"), dsl.Abs(x), dsl.Neg(x)
	for range count {
		a, b = dsl.Mul(a, dsl.Mul(b, b)), dsl.Mul(a, b)
	}
	c, d := x, x
	dsl.If(dsl.Negative(x), func() { dsl.Assign(&c, dsl.Abs(a)); dsl.Assign(&d, dsl.Abs(b)) })
	return dsl.Mul(c, d)
}

func keep(body any) any { return body }

func throughVariable(step func(dsl.Float) dsl.Float) any {
	return keep(func(z dsl.Float) dsl.Float { return step(z) })
}

func build(t *testing.T, body any) *ir.Program {
	t.Helper()
	program, err := dsl.Define(dsl.Kernel{Name: "k", Body: body}).Build(dsl.Target{Chip: arch.Blackhole, Dst: arch.FP32})
	if err != nil {
		t.Fatal(err)
	}
	return program
}

func names(program *ir.Program, sources naming.Sources) string {
	naming.Apply(program, sources)
	var words []string
	for _, v := range program.Bodies[0].Values {
		if v.Name != "" {
			words = append(words, v.Name)
		}
		if v.Comment != "" {
			words = append(words, "("+v.Comment+")")
		}
	}
	return strings.Join(words, " ")
}

func sources(t *testing.T) naming.Sources {
	t.Helper()
	return naming.FromFS(ir.DSLPackage+"/naming_test", os.DirFS("."))
}

func TestNames(t *testing.T) {
	for name, c := range map[string]struct {
		body any
		want string
	}{
		"straight":    {straight, "base power p_1 p (The polynomial, in two lines.) p_3 (scaled) u03c0 result_1 result"},
		"tuples":      {tuples, "x head tail err_1 err_2 err_3 err_4 err_5 err b a c d both_1 hi lo result"},
		"conditional": {conditional, "x x_negative u (once) x_not v result"},
		"looping":     {looping, "x count left product product_2 trips_1 product_3"},
		"several":     {severalOnALine, "x a b a_2 a_3 b_2 a_4 a_5 b_3 x_negative c_1 c d_1 d result"},
		"variable":    {throughVariable(dsl.Abs), "z result"},
		"one line":    {func(z dsl.Float) dsl.Float { return dsl.Abs(z) }, "z result"},
	} {
		t.Run(name, func(t *testing.T) {
			if diff := cmp.Diff(c.want, names(build(t, c.body), sources(t))); diff != "" {
				t.Error(diff)
			}
		})
	}
}

func TestNamesDoNotDependOnWhereTheSourceWasCompiled(t *testing.T) {
	want := names(build(t, tuples), sources(t))
	for _, file := range []string{"/gone/naming_test.go", "example.com/m@v1.2.3/naming_test.go"} {
		program := build(t, tuples)
		move(program, file)
		if got := names(program, sources(t)); got != want {
			t.Errorf("compiled as %s: got %s, want %s", file, got, want)
		}
	}
}

func TestMissingSourceLeavesGeneratedNames(t *testing.T) {
	program := build(t, straight)
	move(program, "/gone/naming_test.go")
	if got, want := names(program, nil), "x y x_mad x_mad_2 x_mad_3 x_mad_4 x_abs result"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func move(program *ir.Program, file string) {
	for _, v := range program.Bodies[0].Values {
		for i := range v.Stack {
			v.Stack[i].File = file
		}
	}
}
