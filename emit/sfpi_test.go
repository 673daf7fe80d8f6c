package emit

import (
	"strings"
	"testing"

	"github.com/sfpugen/sfpugen/arch"
	"github.com/sfpugen/sfpugen/dsl"
	"github.com/sfpugen/sfpugen/dsl/compile"
	"github.com/sfpugen/sfpugen/ir"
)

func TestEveryOperationHasASpellingThatTheAdapterDefines(t *testing.T) {
	for op := ir.Input; op <= ir.Exit; op++ {
		// One is selected as another instruction, and the other always fills the registers.
		if in := op.Info().Instr; in.Op != 0 && op != ir.Shift && op != ir.LUT6 {
			if _, err := spell(in, [4]string{}, ""); err != nil {
				t.Errorf("%s: %v", op, err)
			}
		}
	}
	for _, spelling := range spellings {
		if call, isCall := strings.CutPrefix(spelling, "op::"); isCall && !strings.Contains(adapter, " "+call[:strings.IndexAny(call, "(<")]+"(") {
			t.Errorf("the adapter lacks %s", spelling)
		}
	}
}

func TestAMissingSpellingIsAnError(t *testing.T) {
	negation := mode{arch.SFPMOV, arch.MoveNegated}
	defer func(spelling string) { spellings[negation] = spelling }(spellings[negation])
	delete(spellings, negation)
	compiled, err := compile.All([]*dsl.Kernel{dsl.Define(dsl.Kernel{Name: "k", Body: dsl.Neg})}, arch.Chips, compile.Options{Dialect: compile.SFPI})
	if err != nil {
		t.Fatal(err)
	}
	if files, err := Headers(compiled); files != nil || err == nil || !strings.Contains(err.Error(), "no spelling for SFPMOV in mode 1") {
		t.Errorf("got %d files and %v", len(files), err)
	}
}

func TestALookUpIsLeftToTheCompilerOnlyWithRegistersToSpare(t *testing.T) {
	for want, body := range map[string]any{
		"op::lut3(x_, ":  func(x dsl.Float) dsl.Float { return dsl.LUT3(x, [3]dsl.LinePiece{{Slope: 1}}) },
		"TTI_SFPLUTFP32": func(x dsl.Float) dsl.Float { return dsl.LUT6(x, [6]dsl.LinePiece{{Slope: 1}}) },
	} {
		if text := textOf(t, dsl.Kernel{Name: "k", Body: body}, compile.SFPI); !strings.Contains(text, want) {
			t.Errorf("the header lacks %s:\n%s", want, text)
		}
	}
}
