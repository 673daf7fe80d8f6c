package chip

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/sfpugen/sfpugen/arch"
	"github.com/sfpugen/sfpugen/tools/internal/metal"
	"github.com/sfpugen/sfpugen/tools/internal/metal/metaltest"
)

// pythonVar names the interpreter that has ttnn's dependencies. By default it is python3.
const pythonVar = "SFPUGEN_PYTHON"

// libraryOf returns the chip's simulator. No package holds one, so SFPUGEN_REQUIRE_TOOLS does not forbid the skip.
func libraryOf(t *testing.T, chip *arch.Chip) string {
	t.Helper()
	variable := "SFPUGEN_TTSIM_" + strings.ToUpper(chip.Name)
	if os.Getenv(variable) == "" {
		t.Skipf("skipped: %s does not name ttsim's library; see docs/installing.md", variable)
	}
	library, err := filepath.Abs(os.Getenv(variable))
	must(t, err)
	return library
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

var descriptors = map[*arch.Chip]string{arch.WormholeB0: "wormhole_b0_80_arch.yaml", arch.Blackhole: "blackhole_140_arch.yaml"}

// A simulator is a copy of ttnn that runs on a simulated chip.
type simulator struct {
	tree    *metal.Tree
	scratch string
}

// dummyUnpack works round a fault of Wormhole's silicon. ttsim has no such fault, and stops on the instruction.
var dummyUnpack = regexp.MustCompile(`(TEN-3868.*\n.*\n)\s*TT_UNPACR\(SrcA.*\n`)

func newSimulator(t *testing.T, chip *arch.Chip) *simulator {
	t.Helper()
	library := libraryOf(t, chip)
	s := &simulator{tree: metaltest.CopyTTNN(t), scratch: t.TempDir()}
	must(t, os.Symlink(library, filepath.Join(s.scratch, "libttsim.so")))
	must(t, os.Symlink(s.tree.Path("tt_metal/soc_descriptors/"+descriptors[chip]), filepath.Join(s.scratch, "soc_descriptor.yaml")))
	unpacker := s.tree.Path("tt_metal/tt-llk/tt_llk_wormhole_b0/common/inc/cunpack_common.h")
	text, err := os.ReadFile(unpacker)
	must(t, err)
	must(t, os.WriteFile(unpacker, dummyUnpack.ReplaceAll(text, []byte("$1")), 0o644))
	return s
}

// A job is one call, as testdata/run.py reads it.
type job struct {
	Expression string     `json:"expression"`
	Type       string     `json:"type"`
	Operands   [][]uint32 `json:"operands"`
}

// A stop is ttsim's refusal of an instruction that it does not model.
type stop string

func (s stop) Error() string { return "the simulator stopped: " + string(s) }

var stopLine = regexp.MustCompile(`ERROR: (\w+: .*)`)

func (s *simulator) run(t *testing.T, j job) ([]uint32, error) {
	t.Helper()
	script, err := filepath.Abs("testdata/run.py")
	must(t, err)
	python := os.Getenv(pythonVar)
	if python == "" {
		python = "python3"
	}
	input, err := json.Marshal(j)
	must(t, err)
	resultFile := filepath.Join(t.TempDir(), "result.json")
	cmd := exec.CommandContext(t.Context(), python, "-B", script, resultFile)
	cmd.Dir, cmd.Stdin = s.scratch, strings.NewReader(string(input))
	cmd.Env = append(cmd.Environ(),
		"PYTHONPATH="+filepath.Dir(s.tree.Root), "TT_METAL_RUNTIME_ROOT="+s.tree.Root, "TT_METAL_CACHE="+filepath.Join(s.scratch, "cache"),
		"TT_METAL_SIMULATOR="+filepath.Join(s.scratch, "libttsim.so"), "TT_METAL_SLOW_DISPATCH_MODE=1", "TT_METAL_DISABLE_SFPLOADMACRO=1",
		"TT_METAL_INSPECTOR=0", "TT_METAL_INSPECTOR_RPC=0", "TT_LOGGER_LEVEL=error")
	if log, err := cmd.CombinedOutput(); err != nil {
		if line := stopLine.FindSubmatch(log); line != nil {
			return nil, stop(line[1])
		}
		return nil, fmt.Errorf("%s: %w\n%s", j.Expression, err, log)
	}
	output, err := os.ReadFile(resultFile)
	must(t, err)
	var words []uint32
	return words, json.Unmarshal(output, &words)
}
