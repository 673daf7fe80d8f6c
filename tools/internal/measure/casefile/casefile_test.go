package casefile_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/sfpugen/sfpugen/arch"
	"github.com/sfpugen/sfpugen/ir"
	"github.com/sfpugen/sfpugen/ir/ulp"
	"github.com/sfpugen/sfpugen/ir/ulp/sweep"
	"github.com/sfpugen/sfpugen/tools/internal/measure/casefile"
)

var (
	pow  = sweep.Subject{Name: "binary_pow", Dst: arch.FP32, Signature: ir.Signature{Operands: make([]ir.Number, 2)}, Reference: ulp.Pow}
	exp2 = sweep.Subject{Name: "exp2", Dst: arch.BF16, Reference: ulp.Exp2}
)

func read(t *testing.T, text string, s sweep.Subject) (casefile.Selection, error) {
	t.Helper()
	path := filepath.Join(t.TempDir(), "cases.csv")
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	file, err := casefile.Read(path)
	if err != nil {
		return casefile.Selection{}, err
	}
	return file.Select(s)
}

func utf16(text string) string {
	return "\xff\xfe" + strings.Join(strings.Split(text, ""), "\x00") + "\x00"
}

func TestEveryWayOfSavingGivesTheSameCases(t *testing.T) {
	want := []sweep.Case{{X: 2.25, Y: 0.5, Expected: new(1.5)}, {X: -2, Y: 3, Expected: new(-8.0)}}
	for name, text := range map[string]string{
		"plain":             "x,y,expected\n2.25,0.5,1.5\n-2,3,-8\n",
		"Windows":           "\ufeffx,y,expected\r\n2.25,0.5,1.5\r\n-2,3,-8",
		"classic Mac":       "x,y,expected\r2.25,0.5,1.5\r-2,3,-8\r",
		"Unicode text":      utf16("x\ty\texpected\r\n2.25\t0.5\t1.5\r\n-2\t3\t-8\r\n"),
		"decimal commas":    "sep=;\nX;Y;Expected\n2,25;0,5;1,5\n−2;3;−8\n",
		"title and gaps":    "Cases, by x and y,,\n# x is the base\n\nx, y, expected,\n\n2.25, 0.5, 1.5,\n  \n# negative\n-2, 3, -8,\n,,,\n",
		"other columns":     "#,note,Golden,exponent,base\n1,\"a, \"\"root\"\"\nof it\",1.5,0.5,2.25\n2,,-8,3,-2\n",
		"a bare quote":      "x\ty\texpected\tnote\n2.25\t0.5\t1.5\tthe \"root\"\n-2\t3\t-8\n",
		"hex":               "x,y,expected\n0x1.2p1,0x3f000000,0x3fc0\n-0x1p1,0x4040,0xC1000000\n",
		"no header":         "2.25,0.5,1.5\n-2,3,-8\n",
		"numpy":             "# x y expected\n 2.25e+00  5e-01  1.5e+00\n-2.00e+00  3e+00 -8.0e+00\n",
		"pasted":            "```csv\nx,y,expected\n２.２５,0.5,1.5\n-2,3,-8\n```\n",
		"rows for others":   "op,dtype,x,y,expected\nPow,torch.float32,2.25,0.5,1.5\nexp2,fp32,1,,2\npow,bf16,1,1,1\nbinary_pow,,-2,3,-8\n",
		"a title, no names": "From the device\n2.25\t0.5\t1.5\n-2\t3\t-8\n",
	} {
		got, err := read(t, text, pow)
		if diff := cmp.Diff(want, got.Cases, cmpopts.IgnoreFields(sweep.Case{}, "Line"), cmpopts.EquateEmpty()); err != nil || diff != "" {
			t.Errorf("%s: %v %s", name, err, diff)
		}
	}
}

func TestSelectionNamesWhatItLeavesOut(t *testing.T) {
	got, err := read(t, "op,dtype,x\n\nexp2,bf16,1\nepx2,bf16,2\nexp2,fp16,3\n", exp2)
	want := casefile.Selection{Cases: []sweep.Case{{X: 1, Line: 3}}, Name: `cases.csv without its rows for "epx2" (1), "fp16" (1)`}
	if diff := cmp.Diff(want, got, cmpopts.EquateEmpty()); err != nil || diff != "" {
		t.Error(err, diff)
	}
}

func TestUnaryFilesWithoutAHeader(t *testing.T) {
	for text, want := range map[string][]sweep.Case{
		"3,8\n":  {{X: 3, Expected: new(8.0), Line: 1}},
		"3\n4\n": {{X: 3, Line: 1}, {X: 4, Line: 2}},
	} {
		got, err := read(t, text, exp2)
		if diff := cmp.Diff(want, got.Cases, cmpopts.EquateEmpty()); err != nil || diff != "" {
			t.Errorf("%q: %v %s", text, err, diff)
		}
	}
}

func TestErrorsNameTheCauseAndThePlace(t *testing.T) {
	for text, want := range map[string]string{
		"":                            "is empty",
		"x,y\n":                       "holds no cases",
		"some words\n":                "needs a header line",
		"a,b\n1,2\n":                  "cases.csv:1: this header has no column x",
		"x,y,x\n1,2,3\n":              "cases.csv:1: two columns are named x",
		"x,y\n1,2\n\n3,four\n":        `cases.csv:4: column y: "four" is not a number`,
		"x,y\n#N/A,2\n":               `cases.csv:2: column x: "#N/A" is not a number`,
		"x,y\n,2\n":                   "cases.csv:2: column x: the cell is empty",
		"x,y\n1,\n":                   "cases.csv:2: this row has no y",
		"x,y\n1,5,2,5\n":              "cases.csv:2: this row has 4 cells",
		"x;y\n1,234;2\n":              `cases.csv:2: column x: the comma in "1,234" could mark`,
		"x,y,note\n1,2,\"open\n3,4\n": "line 2",
	} {
		if _, err := read(t, text, pow); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", text, err, want)
		}
	}
	if _, err := read(t, strings.Repeat("\n", casefile.MaxBytes+1), pow); err == nil || !strings.Contains(err.Error(), "larger than 32 MiB") {
		t.Errorf("a huge file: got %v", err)
	}
}

func TestRPowTakesItsExponentFirst(t *testing.T) {
	rpow := sweep.Subject{Name: "rpow", Dst: arch.FP32, Reference: ulp.RPow, Signature: ir.Signature{Operands: make([]ir.Number, 2)}}
	for _, text := range []string{"op,x,y\nrpow,3,10\npow,1,1\n", "Base,exponent\n10,3\n"} {
		if rows, err := read(t, text, rpow); err != nil || len(rows.Cases) != 1 || rows.Cases[0].X != 3 || rows.Cases[0].Y != 10 {
			t.Errorf("%q: %+v (%v)", text, rows.Cases, err)
		}
	}
}
