package chart

import (
	"math"
	"slices"
	"strconv"

	"gonum.org/v1/plot"

	"github.com/sfpugen/sfpugen/ir/ulp"
	"github.com/sfpugen/sfpugen/ir/ulp/sweep"
)

// setScale makes an axis run from 0 to 1 over a profile's scale, with at most the given number of labels.
func setScale(axis *plot.Axis, name string, scale sweep.Scale, labels int) {
	var ticks plot.ConstantTicks
	for _, value := range labelled(scale) {
		position := scale.Position(value)
		crowded := slices.ContainsFunc(ticks, func(t plot.Tick) bool { return math.Abs(t.Value-position) < 0.9/float64(labels) })
		if position >= 0 && position <= 1 && !crowded {
			ticks = append(ticks, plot.Tick{Value: position, Label: value.String()})
		}
	}
	axis.Min, axis.Max, axis.Label.Text, axis.Tick.Marker = 0, 1, name, ticks
}

// labelled returns the values that are worth a label, the best first.
func labelled(scale sweep.Scale) (values []ulp.Bits) {
	if scale.Values != nil {
		return scale.Values
	}
	if scale.Linear {
		var minor []ulp.Bits
		for _, tick := range (plot.DefaultTicks{}).Ticks(scale.Lo.Float(), scale.Hi.Float()) {
			if tick.IsMinor() {
				minor = append(minor, ulp.BitsOf(tick.Value))
			} else {
				values = append(values, ulp.BitsOf(tick.Value))
			}
		}
		return append(values, minor...)
	}
	values = append(values, 0, ulp.BitsOf(1), ulp.BitsOf(-1))
	for _, stride := range []int{20, 10, 5, 1} {
		for decade := -38 / stride * stride; decade <= 38; decade += stride {
			values = append(values, ulp.BitsOf(math.Pow10(decade)), ulp.BitsOf(-math.Pow10(decade)))
		}
	}
	return values
}

// errorTicks labels powers of two, or of ten if there would be too many.
func errorTicks(top float64) (ticks plot.ConstantTicks) {
	const labels = 8
	first, factor := logFloor, math.Exp2(math.Ceil(math.Log2(top/logFloor)/labels))
	if factor > 4 {
		first, factor = 1, math.Pow10(int(math.Ceil(math.Log10(top)/labels)))
	}
	for value := first; value <= top; value *= factor {
		ticks = append(ticks, plot.Tick{Value: value, Label: strconv.FormatFloat(value, 'g', 5, 64)})
	}
	return ticks
}
