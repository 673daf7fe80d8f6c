package main

import (
	"os"
	"regexp"
	"strings"
	"testing"
)

func TestPrintsTheKernelsCoefficients(t *testing.T) {
	p := problem()
	fit, err := p.Solve()
	if err != nil || fit.Error >= 1 {
		t.Fatalf("the fit misses a window: %+v, %v", fit, err)
	}
	source, err := os.ReadFile("../../../dsl/kernels/log2.go")
	if err != nil {
		t.Fatal(err)
	}
	printed := regexp.MustCompile(`(?m)^-?0x[^,]*`).FindAllString(p.Text(fit), -1)
	if want := "{" + strings.Join(printed, ", ") + "}"; !strings.Contains(string(source), want) {
		t.Errorf("log2.go lacks %s", want)
	}
}
