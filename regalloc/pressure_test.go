package regalloc_test

import (
	"errors"
	"regexp"
	"strings"
	"testing"

	"github.com/sfpugen/sfpugen/arch"
	. "github.com/sfpugen/sfpugen/dsl"
	"github.com/sfpugen/sfpugen/dsl/compile"
	"github.com/sfpugen/sfpugen/regalloc"
)

// palindrome needs a chain of values all at once, since it uses them last to first.
func palindrome(length int) func(Float) Float {
	return func(x Float) Float {
		links := []Float{Abs(Mul(x, x))} // two steps each, so that no link can be computed again
		for len(links) < length {
			link := Abs(Mul(links[len(links)-1], links[len(links)-1]))
			links = append(links, link)
		}
		sum := links[length-1]
		for i := length - 2; i >= 0; i-- {
			sum = Add(sum, links[i])
		}
		return sum
	}
}

func TestBudgetIsExact(t *testing.T) {
	target := Target{Chip: arch.Blackhole, Dst: FP32}
	for _, c := range []struct {
		registers, room, fits int
		function              bool
	}{{registers: 8, fits: 8}, {registers: 5, fits: 5}, {function: true, fits: 7}, {function: true, room: 3, fits: 4}} {
		for _, length := range []int{c.fits, c.fits + 1} {
			k := Define(Kernel{Name: "k", Body: palindrome(length), Contract: Contract{Registers: c.registers}})
			_, err := compile.Entry(k, target, compile.Options{})
			if c.function {
				_, err = compile.Function(k, &Function{Name: "f", Room: c.room}, target, compile.Options{})
			}
			over, refused := errors.AsType[*regalloc.BudgetError](err)
			if refused != (length > c.fits) || refused && (over.Needed != over.Available+1 || len(over.Live) != over.Needed) {
				t.Errorf("%+v with %d values: %v", c, length, err)
			}
		}
	}
}

func TestRefusalNamesEachLiveValue(t *testing.T) {
	k := Define(Kernel{Name: "k", Body: palindrome(9)})
	_, err := compile.Entry(k, Target{Chip: arch.WormholeB0, Dst: BF16}, compile.Options{})
	want := regexp.MustCompile(`^pressure_test.go:20: kernel k on wormhole_b0, bf16: needs 9 vector registers here, but 8 are available
 +live value +defined +next use +operation
 +\w+ +pressure_test.go:18 +pressure_test.go:25 +abs\(\w+\)
( +\w+ +pressure_test.go:20 +pressure_test.go:(20|25) +(abs\(\w+\)|\w+ \* \w+)
){8} +Reordering`)
	if err == nil || !want.MatchString(err.Error()) {
		t.Errorf("got %v", err)
	}
}

func TestRefusalSaysWhyARegisterIsHeldBack(t *testing.T) {
	k, target := Define(Kernel{Name: "k", Body: palindrome(7), Contract: Contract{Registers: 6}}), Target{Chip: arch.Blackhole, Dst: FP32}
	_, entry := compile.Entry(k, target, compile.Options{})
	_, function := compile.Function(k, &Function{Name: "f", Room: 3}, target, compile.Options{})
	for want, err := range map[string]error{
		"6 are available (Contract.Registers is 6)\n":              entry,
		"5 are available (the Room of f leaves 3 to its caller)\n": function,
	} {
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("wanted %q, got %v", want, err)
		}
	}
}
