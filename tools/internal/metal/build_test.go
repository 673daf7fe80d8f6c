package metal_test

import (
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/sfpugen/sfpugen/arch"
	"github.com/sfpugen/sfpugen/tools/internal/metal"
	"github.com/sfpugen/sfpugen/tools/internal/metal/metaltest"
)

func TestProgramFollowsAnEditToAnIncludedFile(t *testing.T) {
	dir := t.TempDir()
	unit := metal.Unit{
		Chip: arch.Blackhole, IncludeDirs: []string{dir}, Programs: [][]string{{"issue"}},
		Source: "#include \"word.h\"\nextern volatile unsigned __instrn_buffer[];\nextern \"C\" void issue() { __instrn_buffer[0] = WORD; }\n",
	}
	for _, digit := range []byte("121") {
		if err := os.WriteFile(filepath.Join(dir, "word.h"), append([]byte("#define WORD "), digit, '\n'), 0o600); err != nil {
			t.Fatal(err)
		}
		programs, err := metaltest.Toolchain(t).Build(t.Context(), unit)
		if err != nil {
			t.Fatal(err)
		}
		if trace, err := programs[0].NewCore().Call("issue"); err != nil || !slices.Equal(trace.Words, []uint32{uint32(digit - '0')}) {
			t.Errorf("with WORD %c the program issues %v; %v", digit, trace.Words, err)
		}
	}
}
