// Package chart draws sweeps as SVG or PNG: the largest error against x, with
// two kernels overlaid as before and after, and a map of it over x and y. It also draws what cycles buy.
package chart

import (
	"bytes"
	"errors"
	"fmt"
	"path/filepath"
	"strings"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/font"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
	"gonum.org/v1/plot/vg/vgimg"
	"gonum.org/v1/plot/vg/vgsvg"

	"github.com/sfpugen/sfpugen/tools/internal/measure"
)

const (
	pageWidth   = 9 * vg.Inch
	curveHeight = 3.4 * vg.Inch
	mapHeight   = 3 * vg.Inch
	keyWidth    = 0.9 * vg.Inch
	margin      = 8 // points
	pngDPI      = 110
)

// CheckName refuses a file name whose ending names no format that Render writes.
func CheckName(path string) error {
	_, err := canvasFor(path, 1)
	return err
}

func canvasFor(path string, height vg.Length) (vg.CanvasWriterTo, error) {
	switch strings.ToLower(filepath.Ext(path)) {
	case ".svg":
		return vgsvg.New(pageWidth, height), nil
	case ".png":
		return vgimg.PngCanvas{Canvas: vgimg.NewWith(vgimg.UseWH(pageWidth, height), vgimg.UseDPI(pngDPI))}, nil
	}
	return nil, fmt.Errorf("the plot %s must end in .svg or .png", path)
}

// A band is a strip of the page.
type band struct {
	height vg.Length
	draw   func(draw.Canvas)
}

// Render draws the reports one below another, in the format that path ends in.
func Render(path string, reports []*measure.Report) ([]byte, error) {
	var bands []band
	for _, r := range reports {
		sides := r.Sides()
		for _, side := range sides {
			if side.Profile == nil {
				return nil, errors.New("there is nothing to plot: give -plot to every shard as well")
			}
		}
		bands = append(bands, band{curveHeight, curves(sides).Draw})
		if r.Profile.Y.Cells > 1 {
			bands = append(bands, band{mapHeight, func(c draw.Canvas) { drawMaps(c, sides) }})
		}
	}
	return render(path, bands...)
}

func render(path string, bands ...band) ([]byte, error) {
	var height vg.Length
	for _, b := range bands {
		height += b.height
	}
	canvas, err := canvasFor(path, height)
	if err != nil {
		return nil, err
	}
	page := draw.New(canvas)
	page.SetColor(paper)
	page.Fill(page.Path())
	for _, b := range bands {
		b.draw(draw.Crop(page, margin, -margin, page.Size().Y-b.height+margin, -margin))
		page = draw.Crop(page, 0, 0, 0, -b.height)
	}
	var out bytes.Buffer
	_, err = canvas.WriteTo(&out)
	return out.Bytes(), err
}

func newPlot(title string) *plot.Plot {
	p := plot.New()
	p.Title.Text, p.Title.Padding = title, 6
	sans := func(size vg.Length) font.Font { return font.Font{Typeface: "Liberation", Variant: "Sans", Size: size} }
	p.Title.TextStyle.Font, p.Legend.TextStyle.Font = sans(11), sans(10)
	for _, axis := range []*plot.Axis{&p.X, &p.Y} {
		axis.Label.TextStyle.Font, axis.Tick.Label.Font, axis.Padding = sans(10), sans(9), 0
	}
	return p
}

// A painter draws straight onto a plot's data area.
type painter func(c draw.Canvas, p *plot.Plot)

func (paint painter) Plot(c draw.Canvas, p *plot.Plot) { paint(c, p) }
