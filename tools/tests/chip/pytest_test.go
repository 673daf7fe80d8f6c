package chip

import (
	"embed"
	"encoding/xml"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/sfpugen/sfpugen/arch"
)

const (
	llkTests = "tt_metal/tt-llk/tests"
	ulpSweep = "test_unary_sfpu_ulp.py"
	// pytest loads these plugins only when it is asked to.
	mendGate    = "-pmend_gate"
	declareBF16 = "-pdeclare_bf16"
)

//go:embed testdata/mend_gate.py testdata/declare_bf16.py
var plugins embed.FS

var llkChips = map[*arch.Chip]string{arch.WormholeB0: "wormhole", arch.Blackhole: "blackhole"}

// An outcome is what became of one of tt-llk's tests.
type outcome struct {
	id      string // as pytest takes it
	failure string
	skipped bool
}

func (o outcome) failed() bool { return o.failure != "" }
func (o outcome) passed() bool { return !o.failed() && !o.skipped }

// wrongNumbers says that the test ran and failed an assertion. tt-llk marks a compiler's error with its type.
func (o outcome) wrongNumbers() bool {
	return strings.HasPrefix(o.failure, "⨯ ") && !strings.Contains(o.failure, "Error type: ")
}

// gate runs the tests. The sweep only measures its tests that have no ULP budget, and leaves it
// to a second command to compare them with upstream's figures. That is run too, and may fail them.
func (s *simulator) gate(t *testing.T, tests ...string) []outcome {
	t.Helper()
	if !strings.HasPrefix(tests[0], ulpSweep) {
		return s.pytest(t, tests...)
	}
	measured := filepath.Join(t.TempDir(), "measured.jsonl")
	outcomes := s.pytest(t, append(tests, "--ulp-measure="+measured)...)
	cmd := s.python("helpers/ulp_budget_diff.py", "headroom", "--table", "helpers/sfpu_accuracy_budget.yaml", "--measured", measured)
	cmd.Dir = s.tree.Path(llkTests + "/python_tests")
	report, err := cmd.CombinedOutput()
	for _, row := range regression.FindAllStringSubmatch(string(report), -1) {
		id := fmt.Sprintf("[%s-in:%s-out:%s-approx:%s-dest_acc:%s]", row[1], row[2], row[3], row[4], row[5])
		i := slices.IndexFunc(outcomes, func(o outcome) bool { return strings.HasSuffix(o.id, id) })
		if i < 0 {
			t.Fatalf("the headroom report names a test that did not run: %s", row[0])
		}
		outcomes[i].failure += fmt.Sprintf("%s: %s ULP or lanes, and upstream has %s\n", row[8], row[6], row[7])
	}
	if err != nil && !slices.ContainsFunc(outcomes, outcome.failed) {
		t.Fatalf("the headroom report: %v\n%s", err, report)
	}
	return outcomes
}

// regression is a row of the headroom report: the test's five parameters, our figure, upstream's, and the verdict.
var regression = regexp.MustCompile(`(\w+) \{in: (\w+), out: (\w+), approx: (\w+), dest: (\w+).* \| (\d+) \| (\d+) \| (regressed|non-finite lanes|no lane measurable) \|`)

// pytest runs some of tt-llk's tests, as its TTSIM.md says to.
func (s *simulator) pytest(t *testing.T, args ...string) (outcomes []outcome) {
	t.Helper()
	scratch := t.TempDir()
	must(t, os.CopyFS(scratch, plugins))
	reportFile := filepath.Join(scratch, "report.xml")
	cmd := s.python(append([]string{"-m", "pytest", "--run-simulator", "--no-debug-symbols", "--tb=short", "--junitxml=" + reportFile}, args...)...)
	cmd.Dir = s.tree.Path(llkTests + "/python_tests")
	cmd.Env = append(cmd.Env, "CHIP_ARCH="+llkChips[s.chip], "RUNNER_TEMP="+scratch, "LLK_HOME="+s.tree.Path("tt_metal/tt-llk"), "PYTHONPATH="+scratch+"/testdata")
	log, err := cmd.CombinedOutput()
	const someTestsFailed = 1
	text, unread := os.ReadFile(reportFile)
	if unread != nil || err != nil && cmd.ProcessState.ExitCode() != someTestsFailed {
		t.Fatalf("pytest %s: %v\n%s", strings.Join(args, " "), err, log[max(0, len(log)-4000):])
	}

	type remark struct {
		Message string `xml:"message,attr"`
	}
	var report struct {
		Tests []struct {
			Module   string   `xml:"classname,attr"`
			Name     string   `xml:"name,attr"`
			Failures []remark `xml:"failure"`
			Errors   []remark `xml:"error"`
			Skips    []remark `xml:"skipped"`
		} `xml:"testsuite>testcase"`
	}
	must(t, xml.Unmarshal(text, &report))
	for _, test := range report.Tests {
		o := outcome{id: test.Module + ".py::" + test.Name, skipped: test.Skips != nil}
		for _, failure := range slices.Concat(test.Failures, test.Errors) {
			o.failure += failure.Message + "\n"
		}
		outcomes = append(outcomes, o)
	}
	if outcomes == nil {
		t.Fatalf("pytest %s ran no test:\n%s", strings.Join(args, " "), log)
	}
	return outcomes
}
