package dsl

import (
	"math"
	"slices"
	"strings"
	"testing"
)

func cubic() Polynomial {
	return Polynomial{Name: "cubic", Of: math.Exp2, On: Range{Lo: -1, Hi: 1}, Degree: 3, Weight: RelativeError}
}

func TestEveryChangeToADeclarationMakesItStale(t *testing.T) {
	squared := func(x float64, c []float64) float64 { return c[0] * (c[1] + x) * (c[1] + x) }
	asForm := func(p *Polynomial) { p.Degree, p.Form, p.Start = 0, squared, []float64{1, 0} }
	unchanged := func(*Polynomial) {}
	tail := func(exp func(float64) float64) func(*Polynomial) {
		return func(p *Polynomial) { p.Of = func(x float64) float64 { return (exp(x) - 1 - x) / (x * x) } }
	}
	for name, c := range map[string]struct {
		before, after func(*Polynomial)
		fresh         bool
	}{
		"nothing":   {unchanged, unchanged, true},
		"last bits": {unchanged, func(p *Polynomial) { p.Of = func(x float64) float64 { return math.Exp(x * math.Ln2) } }, true},
		"function":  {unchanged, func(p *Polynomial) { p.Of = func(x float64) float64 { return math.Exp2(x) + 1e-10*x } }, false},
		"a stretch": {unchanged, func(p *Polynomial) {
			p.Of = func(x float64) float64 { return math.Exp2(x) + 1e-7*max(0, 0.002-math.Abs(x-0.3))/0.002 }
		}, false},
		"scale":               {unchanged, func(p *Polynomial) { p.Of = func(x float64) float64 { return 2 * math.Exp2(x) } }, false},
		"weight":              {unchanged, func(p *Polynomial) { p.Weight = ULPError }, false},
		"interval":            {unchanged, func(p *Polynomial) { p.On.Hi += 1e-9 }, false},
		"an end's last bit":   {unchanged, func(p *Polynomial) { p.On.Hi = math.Nextafter(1, 2) }, true},
		"magnified last bits": {tail(math.Exp), tail(func(x float64) float64 { return math.Exp(x/2) * math.Exp(x/2) }), true},
		"a noisy function":    {tail(math.Exp), tail(func(x float64) float64 { return math.Exp(x) + 1e-7*x*x }), false},
		"degree":              {unchanged, func(p *Polynomial) { p.Degree++ }, false},
		"format":              {unchanged, func(p *Polynomial) { p.Terms = map[int]Term{2: LoadFP16} }, false},
		"pin":                 {unchanged, func(p *Polynomial) { p.Terms = map[int]Term{0: Pinned(0)} }, false},
		"start":               {asForm, func(p *Polynomial) { asForm(p); p.Start[0] = 2 }, false},
		"form": {asForm, func(p *Polynomial) {
			asForm(p)
			p.Form = func(x float64, c []float64) float64 { return c[0] * (c[1] + x) * (x - c[1]) }
		}, false},
	} {
		declare := func(change func(*Polynomial)) Fitting {
			p := cubic()
			change(&p)
			table := Fit(p)
			table.declaredIn = t.Name()
			return table.Fitting()
		}
		record, err := declare(c.before).Record([]float64{1, 2, 3, 4})
		if err != nil {
			t.Fatal(err)
		}
		fitRecords[tableKey{t.Name(), "cubic"}] = record
		if err := declare(c.after).Stale(); (err == nil) != c.fresh {
			t.Errorf("changing %s: got %v", name, err)
		}
		record.Coefficients = slices.Clone(record.Coefficients)
		record.Coefficients[3]++
		fitRecords[tableKey{t.Name(), "cubic"}] = record
		if declare(c.before).Stale() == nil {
			t.Error("an edited coefficient goes unnoticed")
		}
	}
}

func TestMistakesInADeclaration(t *testing.T) {
	for want, change := range map[string]func(*Polynomial){
		"give it a Name":            func(p *Polynomial) { p.Name = "" },
		"set Of":                    func(p *Polynomial) { p.Of = nil },
		"Lo below Hi":               func(p *Polynomial) { p.On = Range{} },
		"either a Degree or a Form": func(p *Polynomial) { p.Degree = 0 },
		"Form and Start together":   func(p *Polynomial) { p.Start = []float64{1} },
		"17 coefficients":           func(p *Polynomial) { p.Degree = MaxTerms },
		"run from 0 to 3":           func(p *Polynomial) { p.Terms = map[int]Term{4: LoadBF16} },
		"not a finite fp32":         func(p *Polynomial) { p.Terms = map[int]Term{0: Pinned(1e60)} },
		"has no such one":           func(p *Polynomial) { p.Terms = map[int]Term{0: SharedWith(Fit(cubic()), 4)} },
		"Of gives NaN":              func(p *Polynomial) { p.Of = math.Log },
		"zero everywhere":           func(p *Polynomial) { p.Weight = func(_, _ float64) float64 { return 0 } },
		"panicked at x = ":          func(p *Polynomial) { p.Of = func(float64) float64 { panic("no") } },
		"package-level variable":    func(*Polynomial) {},
	} {
		p := cubic()
		change(&p)
		if err := Fit(p).Fitting().Stale(); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want an error with %q", err, want)
		}
	}
}
