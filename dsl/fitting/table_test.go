package fitting

import (
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/sfpugen/sfpugen/ir/ulp"
)

func cubic() Recipe {
	return Recipe{Name: "cubic", Of: math.Exp2, On: ulp.Range{Lo: -1, Hi: 1}, Degree: 3, Weight: func(_, y float64) float64 { return 1 / y }}
}

func TestEveryChangeToADeclarationMakesItStale(t *testing.T) {
	squared := func(x float64, c []float64) float64 { return c[0] * (c[1] + x) * (c[1] + x) }
	asForm := func(p *Recipe) { p.Degree, p.Form, p.Start = 0, squared, []float64{1, 0} }
	unchanged := func(*Recipe) {}
	tail := func(exp func(float64) float64) func(*Recipe) {
		return func(p *Recipe) { p.Of = func(x float64) float64 { return (exp(x) - 1 - x) / (x * x) } }
	}
	for name, c := range map[string]struct {
		before, after func(*Recipe)
		fresh         bool
	}{
		"nothing":   {unchanged, unchanged, true},
		"last bits": {unchanged, func(p *Recipe) { p.Of = func(x float64) float64 { return math.Exp(x * math.Ln2) } }, true},
		"function":  {unchanged, func(p *Recipe) { p.Of = func(x float64) float64 { return math.Exp2(x) + 1e-10*x } }, false},
		"a stretch": {unchanged, func(p *Recipe) {
			p.Of = func(x float64) float64 { return math.Exp2(x) + 1e-7*max(0, 0.002-math.Abs(x-0.3))/0.002 }
		}, false},
		"scale":               {unchanged, func(p *Recipe) { p.Of = func(x float64) float64 { return 2 * math.Exp2(x) } }, false},
		"weight":              {unchanged, func(p *Recipe) { p.Weight = nil }, false},
		"interval":            {unchanged, func(p *Recipe) { p.On.Hi += 1e-9 }, false},
		"an end's last bit":   {unchanged, func(p *Recipe) { p.On.Hi = math.Nextafter(1, 2) }, true},
		"magnified last bits": {tail(math.Exp), tail(func(x float64) float64 { return math.Exp(x/2) * math.Exp(x/2) }), true},
		"a noisy function":    {tail(math.Exp), tail(func(x float64) float64 { return math.Exp(x) + 1e-7*x*x }), false},
		"degree":              {unchanged, func(p *Recipe) { p.Degree++ }, false},
		"format":              {unchanged, func(p *Recipe) { p.Terms = map[int]Term{2: {Precision: 11}} }, false},
		"pin":                 {unchanged, func(p *Recipe) { p.Terms = map[int]Term{0: {Pinned: true}} }, false},
		"start":               {asForm, func(p *Recipe) { asForm(p); p.Start[0] = 2 }, false},
		"form": {asForm, func(p *Recipe) {
			asForm(p)
			p.Form = func(x float64, c []float64) float64 { return c[0] * (c[1] + x) * (x - c[1]) }
		}, false},
	} {
		declare := func(change func(*Recipe)) *Table {
			p := cubic()
			change(&p)
			p.Package = t.Name()
			return New(p)
		}
		record, err := declare(c.before).Record([]float64{1, 2, 3, 4}, nil)
		if err != nil {
			t.Fatal(err)
		}
		Store(t.Name(), record)
		if err := declare(c.after).Stale(nil); (err == nil) != c.fresh {
			t.Errorf("changing %s: got %v", name, err)
		}
		record.Coefficients = slices.Clone(record.Coefficients)
		record.Coefficients[3]++
		Store(t.Name(), record)
		if declare(c.before).Stale(nil) == nil {
			t.Error("an edited coefficient goes unnoticed")
		}
	}
}

func TestMistakesInADeclaration(t *testing.T) {
	for want, change := range map[string]func(*Recipe){
		"give it a Name":                func(p *Recipe) { p.Name = "" },
		"set Of":                        func(p *Recipe) { p.Of = nil },
		"Lo below Hi":                   func(p *Recipe) { p.On = ulp.Range{} },
		"one of Degree, Steps and Form": func(p *Recipe) { p.Degree = 0 },
		"give Start with":               func(p *Recipe) { p.Start = []float64{1} },
		"17 coefficients":               func(p *Recipe) { p.Degree = MaxTerms },
		"run from 0 to 3":               func(p *Recipe) { p.Terms = map[int]Term{4: {Precision: 8}} },
		"not a finite fp32":             func(p *Recipe) { p.Terms = map[int]Term{0: {Pinned: true, Value: math.Inf(1)}} },
		"has no such one":               func(p *Recipe) { p.Terms = map[int]Term{0: {Source: New(cubic()), Index: 4}} },
		"Of gives NaN":                  func(p *Recipe) { p.Of = math.Log },
		"zero everywhere":               func(p *Recipe) { p.Weight = func(_, _ float64) float64 { return 0 } },
		"panicked at x = ":              func(p *Recipe) { p.Of = func(float64) float64 { panic("no") } },
		"package-level variable":        func(*Recipe) {},
	} {
		p := cubic()
		change(&p)
		if err := New(p).Stale(nil); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want an error with %q", err, want)
		}
	}
}

func TestOnlyPackageLevelTablesAreListedAndNeedTheirOwnNames(t *testing.T) {
	defer func(before []*Table) { declared = before }(declared)
	p := cubic()
	p.Package = t.Name()
	first, later, twin := Declare(p), New(p), Declare(p)
	if all := Declared(); !slices.Contains(all, first) || slices.Contains(all, later) {
		t.Errorf("got %v", all)
	}
	if err := twin.Stale(nil); err == nil || !strings.Contains(err.Error(), "has the same name") {
		t.Errorf("got %v", err)
	}
}
