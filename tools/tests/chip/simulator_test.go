package chip

import (
	"cmp"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/sfpugen/sfpugen/arch"
	"github.com/sfpugen/sfpugen/dsl"
	"github.com/sfpugen/sfpugen/tools/internal/metal"
	"github.com/sfpugen/sfpugen/tools/internal/metal/metaltest"
	"github.com/sfpugen/sfpugen/tools/sfpugen/cli"
)

// pythonVar names the interpreter that has the dependencies of ttnn and of tt-llk's tests. By default it is python3.
const pythonVar = "SFPUGEN_PYTHON"

// libraryOf returns the chip's simulator. No package holds one, so SFPUGEN_REQUIRE_TOOLS does not forbid the skip.
func libraryOf(t *testing.T, chip *arch.Chip) string {
	t.Helper()
	variable := "SFPUGEN_TTSIM_" + strings.ToUpper(chip.Name)
	if os.Getenv(variable) == "" {
		t.Skipf("skipped: %s does not name ttsim's library; see docs/testing-upstream.md", variable)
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
	chip    *arch.Chip
	tree    *metal.Tree
	scratch string
	// owner is the test at whose end the copy is deleted, and its processes end.
	owner *testing.T

	mutex sync.Mutex
	idle  []*worker
}

// dummyUnpack works round a fault of Wormhole's silicon. ttsim has no such fault, and stops on the instruction.
var dummyUnpack = regexp.MustCompile(`(TEN-3868.*\n.*\n)\s*TT_UNPACR\(SrcA.*\n`)

func newSimulator(t *testing.T, chip *arch.Chip) *simulator {
	t.Helper()
	library := libraryOf(t, chip)
	s := &simulator{chip: chip, tree: metaltest.CopyTTNN(t), scratch: t.TempDir(), owner: t}
	must(t, os.Symlink(library, filepath.Join(s.scratch, "libttsim.so")))
	must(t, os.Symlink(s.tree.Path("tt_metal/soc_descriptors/"+descriptors[chip]), filepath.Join(s.scratch, "soc_descriptor.yaml")))
	// tt-llk's tests look for the compiler here.
	must(t, os.Symlink(s.tree.Path("runtime/sfpi"), s.tree.Path(llkTests+"/sfpi")))
	unpacker := s.tree.Path("tt_metal/tt-llk/tt_llk_wormhole_b0/common/inc/cunpack_common.h")
	text, err := os.ReadFile(unpacker)
	must(t, err)
	must(t, os.WriteFile(unpacker, dummyUnpack.ReplaceAll(text, []byte("$1")), 0o644))
	return s
}

// python prepares a process that has the simulator for its chip.
func (s *simulator) python(args ...string) *exec.Cmd {
	cmd := exec.CommandContext(s.owner.Context(), cmp.Or(os.Getenv(pythonVar), "python3"), args...)
	cmd.Env = append(cmd.Environ(),
		"TT_METAL_SIMULATOR="+filepath.Join(s.scratch, "libttsim.so"), "TT_METAL_DISABLE_SFPLOADMACRO=1",
		"OMP_NUM_THREADS=1", // PyTorch's idle threads spin
	)
	return cmd
}

// A stop is ttsim's refusal of an instruction that it does not model.
type stop string

func (s stop) Error() string { return "the simulator stopped: " + string(s) }

var stopLine = regexp.MustCompile(`ERROR: (\w+: .*)`)

// An installation puts into a tree only the kernels of the subtests that -run has chosen.
type installation struct {
	*simulator
	packages []string
	// before and after, if they are set, run once round the install.
	before, after func(*testing.T)

	wanted []string
	once   sync.Once
	done   bool
}

// need returns when the kernels are installed. It makes t parallel, which holds
// it back until its siblings have said what they need, so one install serves them all.
func (i *installation) need(t *testing.T, kernels ...*dsl.Kernel) {
	t.Helper()
	for _, k := range kernels {
		if k.RunsOn(i.chip) && !slices.Contains(i.wanted, k.Name) {
			i.wanted = append(i.wanted, k.Name)
		}
	}
	t.Parallel()
	i.once.Do(func() { i.install(t) })
	if !i.done {
		t.Fatal("the install failed in another subtest")
	}
}

func (i *installation) install(t *testing.T) {
	t.Helper()
	if i.before != nil {
		i.before(t)
	}
	args := []string{"install", "-arch", i.chip.Name}
	for _, name := range i.wanted {
		args = append(args, "-kernel", name)
	}
	var log strings.Builder
	if cli.Run(t.Context(), append(append(args, i.tree.Root), i.packages...), &log, &log) != 0 {
		t.Fatal(&log)
	}
	if i.after != nil {
		i.after(t)
	}
	i.done = true
}
