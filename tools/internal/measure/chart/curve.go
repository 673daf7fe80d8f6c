package chart

import (
	"fmt"
	"image/color"
	"math"
	"slices"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"

	"github.com/sfpugen/sfpugen/ir/ulp/sweep"
	"github.com/sfpugen/sfpugen/tools/internal/measure"
	"github.com/sfpugen/sfpugen/tools/internal/table"
)

// Colours from Okabe and Ito's palette, which stay apart for colour-blind readers.
var (
	before = color.RGBA{0xd5, 0x5e, 0x00, 0xff}
	after  = color.RGBA{0x00, 0x72, 0xb2, 0xff}
	paper  = color.White
	faint  = color.Gray{0xe4}
)

const (
	// Errors are drawn on a logarithmic scale if any is above linearUpTo, and then from logFloor up.
	linearUpTo = 5
	logFloor   = 0.25
)

// curves plots the largest error against x.
func curves(sides []*measure.Report) *plot.Plot {
	last := sides[len(sides)-1]
	p := newPlot(fmt.Sprintf("%s, %s: %.110s", last.Arch, last.Dst, last.Inputs))
	p.Y.Label.Text = "largest error (ULP)"
	top, floor := scaleErrors(&p.Y, sides)
	grid := plotter.NewGrid()
	grid.Horizontal.Color, grid.Vertical.Color = faint, faint
	p.Add(grid)
	p.Legend.Top, p.Legend.Left, p.Legend.XOffs, p.Legend.Padding = true, true, margin, 3
	for i, r := range sides {
		ink, role := after, ""
		if len(sides) > 1 {
			ink, role = []color.RGBA{before, after}[i], []string{"before: ", "after: "}[i]
		}
		style := draw.LineStyle{Color: ink, Width: 1.2}
		errors, wrong := coarsen(r.Profile, r.Profile.X.Cells, 1)
		p.Add(steps(errors, floor, top, style), crosses(wrong, i, ink))
		p.Legend.Add(role+summary(r), &plotter.Line{LineStyle: style})
	}
	setScale(&p.X, "x", last.Profile.X, 11)
	return p
}

func summary(r *measure.Report) string {
	text := fmt.Sprintf("%s, max %s ULP (%s)", r.Kernel, table.ULP(r.MaxULP), r.Coverage)
	if r.CyclesPerRow > 0 {
		text += fmt.Sprintf(", %s cycles per row", table.Cycles(r.CyclesPerRow))
	}
	if r.WrongClasses > 0 {
		text += fmt.Sprintf(", %s wrong classes (×)", table.Count(r.WrongClasses))
	}
	return text
}

func largestError(sides []*measure.Report) float64 {
	top := 0.5
	for _, r := range sides {
		top = max(top, min(r.MaxULP, math.MaxFloat32))
	}
	return top
}

// scaleErrors sets up the axis of errors.
func scaleErrors(axis *plot.Axis, sides []*measure.Report) (top, floor float64) {
	const headroom = 1.1
	top = largestError(sides)
	if top <= linearUpTo {
		axis.Min, axis.Max = 0, top*headroom
		return top, 0
	}
	axis.Min, axis.Max = logFloor, logFloor*math.Pow(top/logFloor, headroom)
	axis.Scale, axis.Tick.Marker = plot.LogScale{}, errorTicks(axis.Max)
	return top, logFloor
}

// coarsen returns, for each cell of a smaller grid, the largest error and whether there is a fault.
func coarsen(profile *sweep.Profile, columns, rows int) (errors []float64, wrong []bool) {
	errors, wrong = slices.Repeat([]float64{-1}, columns*rows), make([]bool, columns*rows)
	for cell, err := range profile.Errors {
		x, y := cell%profile.X.Cells, cell/profile.X.Cells
		at := y*rows/profile.Y.Cells*columns + x*columns/profile.X.Cells
		errors[at], wrong[at] = max(errors[at], float64(err)), wrong[at] || profile.Wrong[cell]
	}
	return errors, wrong
}

// steps draws a level line across each column, and leaves a gap where nothing was measured.
func steps(errors []float64, floor, top float64, style draw.LineStyle) painter {
	return func(c draw.Canvas, p *plot.Plot) {
		_, toY := p.Transforms(&c)
		var lines [][]vg.Point
		for column, err := range errors {
			if err < 0 {
				continue
			}
			if column == 0 || errors[column-1] < 0 {
				lines = append(lines, nil)
			}
			y, line := toY(min(max(err, floor), top)), &lines[len(lines)-1]
			for _, edge := range []int{column, column + 1} {
				*line = append(*line, vg.Point{X: c.X(float64(edge) / float64(len(errors))), Y: y})
			}
		}
		c.StrokeLines(style, lines...)
	}
}

// crosses marks the columns with a fault along the foot of the plot, a row for each kernel.
func crosses(wrong []bool, row int, ink color.Color) painter {
	return func(c draw.Canvas, _ *plot.Plot) {
		glyph := draw.GlyphStyle{Color: ink, Radius: 2.5, Shape: draw.CrossGlyph{}}
		for column, faulty := range wrong {
			if faulty {
				c.DrawGlyph(glyph, vg.Point{X: c.X((float64(column) + 0.5) / float64(len(wrong))), Y: c.Min.Y + vg.Length(6+7*row)})
			}
		}
	}
}
