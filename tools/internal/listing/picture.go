package listing

import (
	"bytes"
	_ "embed"
	"fmt"
	"html/template"
	"slices"

	"github.com/sfpugen/sfpugen/arch"
	"github.com/sfpugen/sfpugen/ir/asm"
)

// The picture's measures, in pixels.
const (
	charWidth   = 7
	lineHeight  = 16
	columnWidth = 84
	leftMargin  = 44
	topMargin   = 84
	legendWidth = 640
)

//go:embed picture.svg.tmpl
var pictureSource string

type picture struct {
	*Listing
	Width, Height int
	Columns       []box
	Rows, Ranges  []box
}

// A box is a rectangle with a text in it.
type box struct {
	X, Y, Width, Height int
	Class, Text, Hint   string
	Number              int
}

// SVG draws the live ranges: a column for each register, and a bar from where a value is made to its last use.
func (l *Listing) SVG() ([]byte, error) {
	count := max(arch.Registers, l.Peak)
	textLeft := leftMargin + count*columnWidth + 8
	p := picture{Listing: l, Width: max(textLeft, legendWidth, len(l.Title)*(charWidth+2)), Height: topMargin + (len(l.Lines)+1)*lineHeight}
	for i := range count {
		column := box{X: leftMargin + i*columnWidth, Y: topMargin - lineHeight - 2, Text: fmt.Sprint("L", i)}
		if l.OverBudget && i >= l.Budget {
			column.Text = "too many"
		}
		p.Columns = append(p.Columns, column)
	}
	ranges := map[*asm.Temp]int{}
	for i, line := range l.Lines {
		row := box{X: textLeft + line.Depth*2*charWidth, Y: topMargin + i*lineHeight, Height: lineHeight, Number: line.Number, Text: line.Text, Class: "block"}
		if line.Number > 0 {
			row.Class, row.Hint = "plain", line.Text+"  "+line.Source
			if line.Note != "" {
				row.Text = line.Note
			}
			if len(line.Live) == l.Peak {
				row.Class = "peak"
			}
		}
		p.Rows, p.Width = append(p.Rows, row), max(p.Width, row.X+(len(row.Text)+2)*charWidth)
		for _, live := range line.Live {
			if _, begun := ranges[live.temp]; !begun {
				ranges[live.temp] = len(p.Ranges)
				p.Ranges = append(p.Ranges, box{
					X: p.Columns[live.Register].X, Y: row.Y, Width: columnWidth - 4,
					Class: live.Role, Text: shorten(live.Name, columnWidth/charWidth-1), Hint: live.Name,
				})
			}
			bar := &p.Ranges[ranges[live.temp]]
			bar.Height = row.Y + lineHeight - 1 - bar.Y
		}
	}
	page, err := template.New("picture").Parse(pictureSource)
	if err != nil {
		return nil, err
	}
	var svg bytes.Buffer
	err = page.Execute(&svg, p)
	return svg.Bytes(), err
}

// shorten keeps a name's end, which holds its number.
func shorten(name string, length int) string {
	runes := []rune(name)
	if len(runes) <= length {
		return name
	}
	return string(slices.Concat(runes[:length-4], []rune("…"), runes[len(runes)-3:]))
}
