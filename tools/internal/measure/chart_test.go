package measure_test

import (
	"bytes"
	"encoding/xml"
	"errors"
	"image/color"
	"image/png"
	"io"
	"strings"
	"testing"

	"github.com/sfpugen/sfpugen/ir/ulp"
	"github.com/sfpugen/sfpugen/ir/ulp/sweep"
	"github.com/sfpugen/sfpugen/tools/internal/measure"
	"github.com/sfpugen/sfpugen/tools/internal/measure/chart"
)

func plotted(t *testing.T, name string, domain ulp.Domain, flaw func(x, right ulp.Bits) ulp.Bits) *measure.Report {
	t.Helper()
	s := flawedPow(flaw)
	s.Name = name
	result, err := sweep.Run(t.Context(), s, sweep.Sampled(domain, 100_000, 1), sweep.Options{Profile: true})
	if err != nil {
		t.Fatal(err)
	}
	return measure.NewReport(measure.TargetOf(s), result)
}

func render(t *testing.T, path string, r *measure.Report) []byte {
	t.Helper()
	data, err := chart.Render(path, []*measure.Report{r})
	if err != nil {
		t.Fatal(err)
	}
	return data
}

func TestBeforeIsDrawnAboveAfterWhereItIsWorse(t *testing.T) {
	domain := ulp.Domain{X: ulp.Values{Range: ulp.Range{Lo: 1, Hi: 3}}, Y: ulp.Only(2.5)}
	r := plotted(t, "new", domain, func(_, right ulp.Bits) ulp.Bits { return right })
	r.Against = plotted(t, "old", domain, func(x, right ulp.Bits) ulp.Bits {
		if x.Float() > 2 {
			return right + 20
		}
		return right
	})
	picture, err := png.Decode(bytes.NewReader(render(t, "plot.PNG", r)))
	if err != nil {
		t.Fatal(err)
	}
	size := picture.Bounds().Size()
	highest := func(is func(c color.RGBA) bool) int {
		for y := range size.Y {
			if is(color.RGBAModel.Convert(picture.At(size.X*9/10, y)).(color.RGBA)) {
				return y
			}
		}
		return -1
	}
	orange := highest(func(c color.RGBA) bool { return int(c.R) > int(c.B)+80 })
	blue := highest(func(c color.RGBA) bool { return int(c.B) > int(c.R)+80 })
	if orange < 0 || blue < orange+size.Y/3 {
		t.Errorf("before is at row %d and after at row %d of %d", orange, blue, size.Y)
	}
}

func TestSVGKeepsNamesAsTextAndRepeats(t *testing.T) {
	const name = `f<true>("a" & b)`
	loseZero := func(_, right ulp.Bits) ulp.Bits { return max(right, 0x00800000) }
	for _, domain := range []ulp.Domain{{}, {X: ulp.Only(0), Y: ulp.Only(2, 3)}} {
		r := plotted(t, name, domain, loseZero)
		svg := render(t, "plot.svg", r)
		var text strings.Builder
		for decoder := xml.NewDecoder(bytes.NewReader(svg)); ; {
			token, err := decoder.Token()
			if errors.Is(err, io.EOF) {
				break
			} else if err != nil {
				t.Fatal(err)
			}
			if data, ok := token.(xml.CharData); ok {
				text.Write(data)
			}
		}
		if !strings.Contains(text.String(), name) || !strings.Contains(text.String(), "wrong class") || !bytes.Contains(svg, []byte("<image")) {
			t.Errorf("the name, the faults or the map is missing from %q", strings.Fields(text.String()))
		}
		if !bytes.Equal(svg, render(t, "plot.svg", r)) {
			t.Error("two renderings differ")
		}
	}
}

func TestOtherFormatsAreRefused(t *testing.T) {
	if err := chart.CheckName("plot.jpg"); err == nil || !strings.Contains(err.Error(), ".svg or .png") {
		t.Errorf("got %v", err)
	}
}
