package install

import (
	"cmp"
	"flag"
	"fmt"
	"math"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/sfpugen/sfpugen/arch"
	"github.com/sfpugen/sfpugen/dsl"
	"github.com/sfpugen/sfpugen/dsl/kernels"
	"github.com/sfpugen/sfpugen/tools/internal/metal/bench"
	"github.com/sfpugen/sfpugen/tools/internal/metal/metaltest"
)

var allPairs = flag.Bool("all-pairs", false, "try every kernel in both formats on both chips, and compile many more in one function")

// TestPairsOfOps runs the inits and calls of every two ops of ttnn in each order that a fused kernel might.
// A call that was right before the built-in kernels were installed must be right afterwards.
func TestPairsOfOps(t *testing.T) {
	tools, builtin := metaltest.TTNN(t), []*dsl.Kernel{kernels.Exp, kernels.Log2, kernels.Silu, kernels.Sqrt, kernels.Swiglu}
	if *allPairs || os.Getenv(metaltest.ThoroughVar) == "1" {
		builtin = kernels.Builtin
	}
	for c, chip := range arch.Chips {
		t.Run(chip.Name, func(t *testing.T) {
			t.Parallel()
			plan, err := NewPlan(t.Context(), Request{Tree: tools.Tree, Compiler: tools.Compiler, Kernels: builtin, Chips: []*arch.Chip{chip}})
			if err != nil {
				t.Fatal(err)
			}
			for d, dst := range arch.Formats {
				t.Run(dst.String(), func(t *testing.T) {
					if c != d && !*allPairs {
						t.Skip("skipped: each chip gets one format without -all-pairs")
					}
					t.Parallel()
					comparePairs(t, plan, Setting{Chip: chip, Dst: dst})
				})
			}
		})
	}
}

func comparePairs(t *testing.T, plan *Plan, setting Setting) {
	ops := everyOp(plan, setting)
	before, after := newBench(t, plan.build(setting, nil), ops), newBench(t, plan.build(setting, plan.Overlay()), ops)
	var replaced, changed, others []int
	var unmodelled []string
	roles := map[string]bool{}
	for i, op := range ops {
		was, is := before.alone[i], after.alone[i]
		ours := slices.ContainsFunc(plan.Calls(setting), func(c Call) bool {
			return op.Call == c.plain().Call || c.of.takesAnyArguments() && templatePart(op.Call) == templatePart(c.plain().Call)
		})
		switch {
		case was.err != nil:
			unmodelled = append(unmodelled, templatePart(op.Call))
			continue
		case is.err != nil:
			t.Fatalf("%s can no longer be run: %v", op.Call, is.err)
		case !slices.Equal(was.results, is.results) && !ours:
			t.Errorf("%s is not replaced, and gives other bits", op.Call)
		}
		if ours {
			replaced = append(replaced, i)
		}
		if !slices.Equal(was.Init.Words, is.Init.Words) || !slices.Equal(was.Call.Words, is.Call.Words) {
			changed = append(changed, i)
		} else if role := was.role(i); !roles[role] {
			roles[role], others = true, append(others, i)
		}
	}
	right := 0
	var together [][]step
	for n, a := range changed {
		for _, b := range slices.Concat(changed[:n], others) {
			for _, steps := range slices.Concat(orders(a, b), orders(b, a)) {
				was := before.rightSteps(steps)
				if was == 0 {
					continue
				}
				right++
				if is := after.rightSteps(steps[:was]); is < was {
					t.Errorf("this was right, and no longer is: %s", spellSteps(ops, steps[:was]))
				}
				if was == len(steps) && (before.keepsState(a) || before.keepsState(b) || after.keepsState(a)) {
					together = append(together, steps)
				}
			}
		}
	}
	compareInOneFunction(t, before, after, ops, together)
	t.Logf("%d ops ran, %d of them replaced and %d with other instructions; %d sequences were right", len(ops)-len(unmodelled), len(replaced), len(changed), right)
	t.Logf("these cannot be run: %s", strings.Join(unmodelled, " "))
	if len(replaced) < len(plan.Kernels) || len(others) < 30 || right < 1000 {
		t.Errorf("too little was tried: %d replaced ops, %d kinds of neighbour, %d sequences", len(replaced), len(others), right)
	}
}

func (o *op) takesAnyArguments() bool {
	_, onArguments := o.tests(o.theirs)
	return onArguments == nil
}

// templatePart cuts a call off before its arguments.
func templatePart(call string) string { return call[:strings.Index(call, "(")] }

// plain is the call with constant scalars that reach the kernel.
func (c Call) plain() bench.Op {
	var literals []string
	for _, word := range c.scalarSets()[0] {
		literals = append(literals, fmt.Sprintf("%#xu", word))
	}
	return c.Op(literals...)
}

var (
	acrossLanes   = regexp.MustCompile(`topk|max_reduce|reshuffle|add_top_row`)
	countsOrTiles = regexp.MustCompile(`shift|round|dst|idx`)
)

// everyOp calls each wrapper of the compute API in each of its modes.
func everyOp(plan *Plan, setting Setting) (ops []bench.Op) {
	for _, u := range plan.everyUse(setting) {
		if acrossLanes.MatchString(u.file+u.wrapper.Name) || u.wrapper.Name == "nextafter_binary_tile" && setting.Dst != arch.FP32 {
			continue
		}
		args := map[string]string{}
		for _, p := range u.wrapper.Params {
			if p.Default == "" && strings.Contains(u.wrapper.Name, "iterative") {
				args[p.Name] = "0x5u" // a power that stays tt-metal's
			} else if p.Default == "" && countsOrTiles.MatchString(u.wrapper.Name+p.Name) {
				args[p.Name] = "0x2u"
			} else if p.Default == "" {
				args[p.Name] = fmt.Sprintf("%#x", math.Float32bits(1.5))
			}
		}
		for _, tile := range u.tiles {
			delete(args, tile)
		}
		ops = append(ops, u.op(args, nil))
	}
	for _, c := range plan.Calls(setting) { // these have the arguments that some kernels ask for
		if ops = append(ops, c.plain()); plan.before[setting][c.open()].Refusal != nil { // there is nothing to compare with
			ops = slices.DeleteFunc(ops, func(op bench.Op) bool { return templatePart(op.Call) == templatePart(c.plain().Call) })
		}
	}
	slices.SortStableFunc(ops, func(a, b bench.Op) int { return cmp.Compare(a.Call, b.Call) })
	return slices.Compact(ops)
}

// A step is the init or the call of one op.
type step struct {
	op   int
	call bool
}

// orders lists the ways to get to b's call that lean on a's init, or that a stands in the way of.
func orders(a, b int) [][]step {
	initA, initB, callA, callB := step{a, false}, step{b, false}, step{a, true}, step{b, true}
	return [][]step{{initA, callB, callA}, {initB, initA, callB, callA}, {initB, initA, callA, callB}, {initB, callA, callB}}
}

func spellSteps(ops []bench.Op, steps []step) (text string) {
	for _, s := range steps {
		if s.call {
			text += ops[s.op].Call + "; "
		} else {
			text += ops[s.op].Init + "; "
		}
	}
	return text
}
