package dsl

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/sfpugen/sfpugen/arch"
	"github.com/sfpugen/sfpugen/ir"
)

// exactForm returns what Steps computes if nothing is rounded.
//
// The DSL records a coefficient as a constant like any other. So Steps runs with
// all of them 1, and then with each in turn -2, to see which constants follow it.
func (p Polynomial) exactForm() (func(x float64, c []float64) float64, error) {
	if p.Form != nil || len(p.Start) == 0 || len(p.Start) > MaxTerms {
		return nil, fmt.Errorf("give Steps a Start of 1 to %d coefficients, and no Form", MaxTerms)
	}
	ones := slices.Repeat([]float64{1}, len(p.Start))
	steps, err := p.trace(ones)
	if err != nil {
		return nil, err
	}
	number := func(v *ir.Value) float64 { return float64(math.Float32frombits(v.Aux)) }
	follows := slices.Repeat([]int{-1}, len(steps)) // by value: the coefficient that it is a multiple of
	for i := range ones {
		moved, err := p.trace(slices.Concat(ones[:i], []float64{-2}, ones[i+1:]))
		if err != nil {
			return nil, err
		} else if len(moved) != len(steps) {
			return nil, errors.New("its Steps must be the same whatever the coefficients are")
		}
		for id, v := range steps {
			if v.SameAs(moved[id]) || v.Op == ir.Const && number(v) == number(moved[id]) {
				continue
			} else if v.Op != ir.Const || follows[id] >= 0 || number(moved[id]) != -2*number(v) {
				return nil, fmt.Errorf("its Steps do Go arithmetic on coefficient %d: use it as it is, or times a constant", i)
			}
			follows[id] = i
		}
	}
	return func(x float64, c []float64) float64 {
		exact := make([]float64, 0, 64)
		for id, v := range steps {
			value := x
			switch {
			case v.Op == ir.Mad: // the conversion stops Go from fusing it on some processors
				value = float64(exact[v.Args[0].ID]*exact[v.Args[1].ID]) + exact[v.Args[2].ID]
			case follows[id] >= 0:
				value = number(v) * c[follows[id]]
			case v.Op == ir.Const:
				value = number(v)
			case v.Op == ir.Neg:
				value = -exact[v.Args[0].ID]
			case v.Op == ir.ApproxRecip:
				value = 1 / exact[v.Args[0].ID]
			}
			exact = append(exact, value)
		}
		return exact[len(exact)-1]
	}, nil
}

// trace returns the values that Steps records, up to its result. It builds for the chip on which ApproxRecip is one of them.
func (p Polynomial) trace(c []float64) ([]*ir.Value, error) {
	var result Float
	k := Kernel{Name: p.Name, Body: func(x Float) Float { result = p.Steps(x, c); return result }}
	program, err := k.Build(Target{Chip: arch.Blackhole, Dst: FP32})
	if err != nil {
		return nil, fmt.Errorf("its Steps fail: %w", err)
	}
	steps := program.Bodies[0].Values[:result.value.ID+1]
	for _, v := range steps {
		if !slices.Contains([]ir.Op{ir.Input, ir.Const, ir.Mad, ir.Neg, ir.ApproxRecip}, v.Op) {
			return nil, fmt.Errorf("its Steps use %s at %s: keep to Mad, Mul, Add, Sub, Neg and ApproxRecip", v.Op, v.Pos())
		}
	}
	return steps, nil
}
