package chart

import (
	"fmt"
	"image/color"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/vg/draw"
)

// A Trade is some kernels for one chip: the largest error of each in ULPs, which rises, and its cycles.
type Trade struct {
	Chip           string
	Errors, Cycles []float64
}

// RenderTrade draws the cycles that each error allows, in the format that path ends in.
func RenderTrade(path, title string, trades []Trade) ([]byte, error) {
	p := newPlot(fmt.Sprintf("%.110s", title))
	p.X.Label.Text, p.Y.Label.Text = "largest error (ULP)", "modelled vector cycles per row"
	grid := plotter.NewGrid()
	grid.Horizontal.Color, grid.Vertical.Color = faint, faint
	p.Add(grid)
	var ticks plot.ConstantTicks
	for i, trade := range trades {
		var points plotter.XYs
		for j, cycles := range trade.Cycles {
			if points = append(points, plotter.XY{X: max(trade.Errors[j], logFloor), Y: cycles}); i == 0 {
				ticks = append(ticks, plot.Tick{Value: points[j].X, Label: fmt.Sprintf("%.2f", trade.Errors[j])})
			}
		}
		line, dots, err := plotter.NewLinePoints(points)
		if err != nil {
			return nil, err
		}
		ink := []color.RGBA{before, after}[i%2]
		line.Color, line.Width, line.StepStyle = ink, 1.2, plotter.PostStep
		dots.GlyphStyle = draw.GlyphStyle{Color: ink, Radius: 3, Shape: draw.CircleGlyph{}}
		p.Add(line, dots)
		p.Legend.Add(trade.Chip, line, dots)
	}
	p.X.Scale, p.X.Tick.Marker, p.X.Min, p.X.Max = plot.LogScale{}, ticks, p.X.Min/1.1, p.X.Max*1.1
	p.Y.Min, p.Y.Max, p.Legend.Padding = 0, p.Y.Max*1.1, 3
	return render(path, band{curveHeight, p.Draw})
}
