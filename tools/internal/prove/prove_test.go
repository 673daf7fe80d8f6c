package prove

import (
	"context"
	"errors"
	"io"
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/sfpugen/sfpugen/arch"
	. "github.com/sfpugen/sfpugen/dsl"
	"github.com/sfpugen/sfpugen/dsl/compile"
	"github.com/sfpugen/sfpugen/dsl/kernels"
	"github.com/sfpugen/sfpugen/ir/store"
	"github.com/sfpugen/sfpugen/ir/ulp"
)

func entry(t *testing.T, k Kernel, dst arch.Format) []*compile.Routine {
	t.Helper()
	r, err := compile.Entry(Define(k), Target{Chip: arch.Chips[1], Dst: dst}, compile.Options{})
	if err != nil {
		t.Fatal(err)
	}
	return []*compile.Routine{r}
}

func run(t *testing.T, routines []*compile.Routine, o Options) *Report {
	t.Helper()
	o.Log = io.Discard
	report, err := Run(t.Context(), routines, o)
	if err != nil {
		t.Fatal(err)
	}
	return report
}

func exp2(name string, body func(Float) Float, maxULP float64) Kernel {
	return Kernel{Name: name, Body: body, Contract: Contract{Reference: ulp.Exp2, Accuracy: []Bound{{MaxULP: maxULP}}}}
}

func TestAProofIsReusedOnlyForTheSameInstructionsAndBound(t *testing.T) {
	o := Options{Store: store.At(t.TempDir()), Limit: DefaultLimit}
	for _, c := range []struct {
		kernel Kernel
		fresh  bool
		ran    bool
		status Status
	}{
		{exp2("first", kernels.Exp2BF16, 0.6), false, true, Exhausted},
		{exp2("renamed", kernels.Exp2BF16, 0.6), false, false, Exhausted},
		{exp2("first", kernels.Exp2BF16, 0.6), true, true, Exhausted},
		{exp2("first", kernels.Exp2BF16, 0.4), false, true, Failed},
		{exp2("first", func(x Float) Float { return kernels.Exp2BF16(Add(x, 0.25)) }, 0.6), false, true, Failed},
	} {
		o.Fresh = c.fresh
		if report := run(t, entry(t, c.kernel, BF16), o); report.Verdicts[0].Status != c.status || report.Ran > 0 != c.ran || report.OK != (c.status != Failed) {
			t.Errorf("%+v:\n%s", c, report.Text())
		}
	}
}

func TestAProofIsNotReusedForAReferenceThatGivesOtherValues(t *testing.T) {
	var odd float64 // as if read from a file
	k := exp2("k", kernels.Exp2BF16, 0.6)
	k.Contract.Reference = ulp.Func1(func(x float64) float64 {
		if x == odd {
			return 1
		}
		return math.Exp2(x)
	})
	o, routines := Options{Store: store.At(t.TempDir()), Limit: DefaultLimit}, entry(t, k, BF16)
	if first, again := run(t, routines, o), run(t, routines, o); !again.OK || first.Ran != 1 || again.Reused != 1 {
		t.Errorf("first:\n%sand again:\n%s", first.Text(), again.Text())
	}
	if odd = 5.75; run(t, routines, o).OK {
		t.Error("the old verdict was reused")
	}

	// Among millions of inputs, the first samples miss the one that changes.
	k.Body, k.Contract.Accuracy = kernels.Exp2FP32, []Bound{{X: Range{Lo: 1.5, Hi: 1.75}, MaxULP: 1}}
	routines = entry(t, k, FP32)
	before := run(t, routines, o)
	odd = 0x1.91f3e2p0
	if after := run(t, routines, o); !before.OK || after.OK || after.Ran != 1 {
		t.Errorf("before:\n%sand after:\n%s", before.Text(), after.Text())
	}
}

func TestADamagedResultIsComputedAgain(t *testing.T) {
	dir := t.TempDir()
	o, routines := Options{Store: store.At(dir), Limit: DefaultLimit}, entry(t, exp2("k", kernels.Exp2BF16, 0.6), BF16)
	want := run(t, routines, o)
	files, _ := filepath.Glob(filepath.Join(dir, "*"))
	for i, file := range files {
		text, _ := os.ReadFile(file)
		text = []byte(strings.Replace(string(text), `"MaxULP":0.5`, `"MaxULP":0.1`, 1))
		if err := os.WriteFile(file, text[:len(text)-i], 0o600); err != nil {
			t.Fatal(err)
		}
	}
	if got := run(t, routines, o); len(files) != 2 || got.Text() != want.Text() {
		t.Errorf("with %d damaged files:\n%swithout them:\n%s", len(files), got.Text(), want.Text())
	}
}

func TestOneWrongInputAmongMillionsFails(t *testing.T) {
	const odd = 0x1.a3b5c6p0
	reference := ulp.Func1(func(x float64) float64 {
		if x == odd {
			return math.Nextafter(2*x+0x1p-22, 0)
		}
		return 2 * x
	})
	k := Kernel{Name: "twice", Body: func(x Float) Float { return Add(x, x) }, Contract: Contract{Reference: reference, Accuracy: []Bound{{X: Range{Lo: 1.5, Hi: 1.75}, MaxULP: 0.5}}}}
	if failures := run(t, entry(t, k, FP32), Options{Limit: DefaultLimit}).Failures(); len(failures) != 1 || !strings.Contains(failures[0].Error(), "x = 1.6394924") {
		t.Errorf("the failures are %v", failures)
	}
}

// A user's own kernel gets the proof by stages if it is built like ours, and is named if it is not.
func TestPowIsProvedByStages(t *testing.T) {
	contract := Contract{Reference: ulp.Pow, Accuracy: []Bound{{X: Range{Lo: 1.00001, Hi: 1.00002}, Y: Range{Lo: 0, Hi: 1e-4}, MaxULP: 0.9}}}
	for _, c := range []struct {
		body   func(x, y Float) Float
		status Status
	}{{kernels.Pow, Staged}, {func(x, _ Float) Float { return x.Const(1) }, Unproved}} {
		report := run(t, entry(t, Kernel{Name: "own", Body: c.body, Contract: contract}, FP32), Options{Limit: 20})
		if v := report.Verdicts[0]; v.Status != c.status || v.Status == Staged && (v.ProvedULP < 0.5 || len(v.Stages) != 1) {
			t.Errorf("not %s:\n%s", c.status, report.Text())
		}
	}
}

func TestAnInterruptedPartIsNotKept(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	k := exp2("k", kernels.Exp2BF16, 0.6)
	k.Contract.Reference = ulp.Func1(func(x float64) float64 { cancel(); return math.Exp2(x) })
	dir := t.TempDir()
	_, err := Run(ctx, entry(t, k, BF16), Options{Store: store.At(dir), Limit: DefaultLimit, Log: io.Discard})
	if files, _ := os.ReadDir(dir); !errors.Is(err, context.Canceled) || len(files) > 0 {
		t.Errorf("the error is %v, and %d parts were kept", err, len(files))
	}
}
