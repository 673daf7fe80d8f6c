package compile_test

import (
	"testing"

	"github.com/sfpugen/sfpugen/arch"
	. "github.com/sfpugen/sfpugen/dsl"
	"github.com/sfpugen/sfpugen/dsl/compile"
	"github.com/sfpugen/sfpugen/dsl/kernels"
	"github.com/sfpugen/sfpugen/emit"
	"github.com/sfpugen/sfpugen/ir/store"
)

// tripled has a doc comment, which the header quotes.
func tripled(x Float) Float { return Mul(kernels.Exp2FP32(x), 3) }

func TestAnEditSearchesOnlyForThatKernel(t *testing.T) {
	t.Setenv(store.Variable, t.TempDir())
	scaled := func(name string, factor float32, c Contract) *Kernel {
		return Define(Kernel{Name: name, Contract: c, Body: func(x Float) Float { return Mul(kernels.Exp2FP32(x), factor) }})
	}
	searched := 0
	expect := func(when string, searches int, o compile.Options, all ...*Kernel) (text string) {
		t.Helper()
		compiled, err := compile.All(all, arch.Chips, o)
		if err != nil {
			t.Fatal(err)
		}
		headers, err := emit.Headers(compiled)
		_, misses := store.Shared("schedules").Counts()
		if err != nil || misses-searched != searches {
			t.Errorf("%s: %d searches, want %d (%v)", when, misses-searched, searches, err)
		}
		searched = misses
		for _, header := range headers {
			text += string(header.Text)
		}
		return text
	}
	const each = 4 // two chips and two formats
	a, b := scaled("a", 3, Contract{}), scaled("b", 5, Contract{})
	expect("throwaway", 0, compile.Options{Throwaway: true}, a, b)
	cold := expect("cold", 2*each, compile.Options{}, a, b)
	if warm := expect("warm", 0, compile.Options{}, a, b); cold == "" || warm != cold {
		t.Error("the store changed the headers")
	}
	expect("renamed", 0, compile.Options{}, a, scaled("c", 5, Contract{}))
	expect("commented", 0, compile.Options{}, Define(Kernel{Name: "a", Body: tripled}))
	expect("edited", each, compile.Options{}, a, scaled("b", 7, Contract{}))
	expect("with fewer registers", each, compile.Options{}, a, scaled("b", 5, Contract{Registers: 7}))
	expect("with a cycle budget", 0, compile.Options{}, a, scaled("b", 5, Contract{Cycles: []CycleBudget{{Blackhole: 999}}}))
	expect("in another dialect", each, compile.Options{Dialect: compile.SFPI}, a)
}
