package main

import (
	"io"
	"os"
	"regexp"
	"strings"
	"testing"
)

var (
	recipe   = regexp.MustCompile(`//\tgo run ./tools/fit (.*)\nvar \w+ = \[\]float64\{([^}]*)\}`)
	argument = regexp.MustCompile(`'[^']*'|\S+`)
	printed  = regexp.MustCompile(`(?m)^-?0x[^,]*`)
)

func arguments(line string) (args []string) {
	for _, arg := range argument.FindAllString(line, -1) {
		args = append(args, strings.Trim(arg, "'"))
	}
	return args
}

func TestRecipesPrintTheCoefficientsBelowThem(t *testing.T) {
	for _, file := range []string{"kernels/exp2.go", "kernels/log2.go", "examples/cbrt.go", "examples/expm1.go", "examples/tanh.go"} {
		source, err := os.ReadFile("../../dsl/" + file)
		if err != nil {
			t.Fatal(err)
		}
		recipes := recipe.FindAllStringSubmatch(strings.ReplaceAll(string(source), "\r", ""), -1)
		if len(recipes) == 0 {
			t.Errorf("%s has no recipe", file)
		}
		for _, match := range recipes {
			var out strings.Builder
			err := run(arguments(match[1]), &out)
			got := strings.Join(printed.FindAllString(out.String(), -1), " ")
			if want := strings.Join(strings.Fields(strings.ReplaceAll(match[2], ",", " ")), " "); err != nil || got != want {
				t.Errorf("%s: fit %s\nprints %s, %v\nwant   %s", file, match[1], got, err, want)
			}
		}
	}
}

func TestFindsTheCoefficientsOfAForm(t *testing.T) {
	var out strings.Builder
	err := run(arguments("-f 'sq(3*x+0.5)+1e-9*sin(40*x)' -on 0,1 -form 'sq(c0*x+c1)' -terms bf16,fp16 -start 2,1"), &out)
	if got := strings.Join(printed.FindAllString(out.String(), -1), " "); err != nil || got != "0x1.8p1 0x1p-1" {
		t.Errorf("got %s, %v; want 3 and 0.5", got, err)
	}
}

func TestNamesAWrongCall(t *testing.T) {
	for line, want := range map[string]string{
		"":                                             "are required",
		"-f x -terms fp32":                             "are required",
		"-f x^2 -on 0,1 -terms fp32":                   "cannot evaluate x ^ 2",
		"-f gamma(x) -on 0,1 -terms fp32":              "cannot evaluate gamma(x)",
		"-f (x -on 0,1 -terms fp32":                    "cannot read",
		"-f x -on 0 -terms fp32":                       "LO,HI",
		"-f x -on 0,x -terms fp32":                     "not a finite number",
		"-f x -on 0,1 -terms fp8":                      `"fp8" is not a number, bf16`,
		"-f x -on 0,1 -terms fp32 -form c0*x":          "together",
		"-f x -on 0,1 -terms fp32 -form c1 -start 1":   "cannot evaluate c1",
		"-f x -on 0,1 -terms fp32 -form c0 -start 1,2": "one for each",
		"-f x -on 0,1 -terms fp32 -form x*x -start 1":  "does not fit",
		"-f x -on 0,1 -terms fp32 fp32":                "unexpected argument",
		"-f x -on 0,1 -terms 1 -relative -weight 2":    "not both",
		"-f x -on 0,1 -terms fp32,fp32 -weight 0":      "weight is zero",
	} {
		if err := run(arguments(line), io.Discard); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("fit %s: got %v, want an error with %q", line, err, want)
		}
	}
}
