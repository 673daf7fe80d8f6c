package chart

import (
	"image"
	"image/color"
	"math"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/palette"
	"gonum.org/v1/plot/palette/moreland"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"

	"github.com/sfpugen/sfpugen/ir/ulp/sweep"
	"github.com/sfpugen/sfpugen/tools/internal/measure"
)

var faultInk = color.RGBA{0x00, 0xb0, 0x50, 0xff}

// mapColumns is coarser than a curve's, so that sampling fills the cells.
const mapColumns = 128

// drawMaps draws each kernel's errors over x and y, side by side on one scale of colours.
func drawMaps(c draw.Canvas, sides []*measure.Report) {
	top := largestError(sides)
	maps := draw.Crop(c, 0, -keyWidth, 0, 0)
	tiles := draw.Tiles{Rows: 1, Cols: len(sides), PadX: margin}
	var data draw.Canvas
	for i, r := range sides {
		title := r.Kernel
		if r.WrongClasses > 0 {
			title += " (green: wrong class)"
		}
		p := newPlot(title)
		p.Add(plotter.NewImage(mapImage(r.Profile, top), 0, 0, 1, 1))
		setScale(&p.X, "x", r.Profile.X, 11/len(sides))
		setScale(&p.Y, "y", r.Profile.Y, 9)
		tile := tiles.At(maps, i, 0)
		p.Draw(tile)
		data = p.DataCanvas(tile)
	}
	c.Min.X, c.Min.Y, c.Max.Y = maps.Max.X+margin, data.Min.Y, data.Max.Y
	drawKey(c, top)
}

// shade runs from pale yellow at logFloor to black at top.
func shade(err, top float64) color.Color {
	share := max(math.Log(err/logFloor)/math.Log(top/logFloor), 0)
	ink, _ := heat.At(0.93 * (1 - min(share, 1))) // within the map's range
	return ink
}

var heat = func() palette.ColorMap {
	colours := moreland.BlackBody()
	colours.SetMin(0)
	colours.SetMax(1)
	return colours
}()

func mapImage(profile *sweep.Profile, top float64) image.Image {
	columns, rows := min(profile.X.Cells, mapColumns), profile.Y.Cells
	errors, wrong := coarsen(profile, columns, rows)
	// Viewers blur an image as they enlarge it, so each cell is a block of pixels already.
	wide, tall := 768/columns, 288/rows
	picture := image.NewRGBA(image.Rect(0, 0, columns*wide, rows*tall))
	for at, err := range errors {
		var ink color.Color = faint
		if wrong[at] {
			ink = faultInk
		} else if err >= 0 {
			ink = shade(err, top)
		}
		for pixel := range wide * tall {
			picture.Set(at%columns*wide+pixel%wide, (rows-1-at/columns)*tall+pixel/wide, ink)
		}
	}
	return picture
}

func drawKey(c draw.Canvas, top float64) {
	const shades = 128
	strip := image.NewRGBA(image.Rect(0, 0, 1, shades))
	for i := range shades {
		strip.Set(0, shades-1-i, shade(logFloor*math.Pow(top/logFloor, float64(i)/(shades-1)), top))
	}
	p := newPlot("")
	p.Add(painter(func(c draw.Canvas, _ *plot.Plot) {
		c.DrawImage(vg.Rectangle{Min: c.Min, Max: vg.Point{X: c.Min.X + 12, Y: c.Max.Y}}, strip)
	}))
	p.HideX()
	p.X.Min, p.X.Max, p.Y.Min, p.Y.Max = 0, 1, logFloor, top
	p.Y.Label.Text, p.Y.Scale, p.Y.Tick.Marker = "largest error (ULP)", plot.LogScale{}, errorTicks(top)
	p.Draw(c)
}
