package install_test

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"os/exec"
	"regexp"
	"strings"
	"testing"

	"github.com/sfpugen/sfpugen/dsl"
	"github.com/sfpugen/sfpugen/tools/internal/metal"
)

// A checkout is a git repository with tt-metal's history on the branch upstream, and ours on main.
type checkout struct {
	*metal.Tree
	t *testing.T
}

func newCheckout(t *testing.T, sets ...map[string]string) checkout {
	c := checkout{newTree(t, sets...), t}
	c.git("init", "-q", "-b", "main")
	c.commit()
	c.git("branch", "upstream")
	return c
}

func (c checkout) git(args ...string) {
	c.t.Helper()
	cmd := exec.CommandContext(c.t.Context(), "git", append([]string{"-C", c.Root, "-c", "user.name=test", "-c", "user.email=test@example.com"}, args...)...)
	cmd.Env = append(os.Environ(), "GIT_CONFIG_GLOBAL="+os.DevNull)
	if output, err := cmd.CombinedOutput(); err != nil {
		c.t.Fatalf("git %v: %v\n%s", args, err, output)
	}
}

func (c checkout) commit() {
	c.git("add", "-A")
	c.git("commit", "-q", "--allow-empty", "-m", "change")
}

func (c checkout) clone() checkout {
	clone := checkout{&metal.Tree{Root: c.t.TempDir()}, c.t}
	c.git("clone", "-q", ".", clone.Root)
	clone.git("branch", "upstream", "origin/upstream")
	return clone
}

// pull merges a change of tt-metal's. A conflict is settled by a merge driver, such as union, which keeps both sides.
func (c checkout) pull(files map[string]string, driver string) {
	c.commit()
	c.git("switch", "-q", "upstream")
	write(c.t, c.Tree, files)
	c.commit()
	c.git("switch", "-q", "main")
	must(c.t, os.MkdirAll(c.Path(".git/info"), 0o700))
	write(c.t, c.Tree, map[string]string{".git/info/attributes": "* merge=" + driver})
	c.git("-c", "merge.ours.driver=true", "merge", "-q", "--no-edit", "upstream")
}

var (
	firstLine = regexp.MustCompile(`// the body starts below\n`)
	blanks    = regexp.MustCompile(`\s+`)
)

// format runs the clang-format in $SFPUGEN_CLANG_FORMAT on every header. Without one it indents each line afresh, as
// a formatter that ignored our marks would.
func (c checkout) format() {
	for name, text := range contents(c.t, c.Root) {
		if formatter := os.Getenv("SFPUGEN_CLANG_FORMAT"); formatter != "" && strings.HasPrefix(name, sfpu) {
			must(c.t, exec.CommandContext(c.t.Context(), formatter, "-i", "--style={BasedOnStyle: Google, IndentWidth: 4, ColumnLimit: 120}", c.Path(name)).Run())
			if strings.Contains(name, "sfpugen_") && contents(c.t, c.Root)[name] != text {
				c.t.Errorf("the formatter has changed %s", name)
			}
		} else if strings.HasPrefix(name, sfpu) {
			write(c.t, c.Tree, map[string]string{name: strings.ReplaceAll(text, "\n    ", "\n\t")})
		}
	}
}

// Whatever happens to a checkout, uninstall leaves tt-metal's latest text, and check passes just if nothing that we rest on has changed.
func TestACheckoutThatMoves(t *testing.T) {
	kernels := []dsl.Kernel{scale, short, added}
	for seed := range uint64(4) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			t.Parallel()
			random, c, upstream := rand.New(rand.NewPCG(seed, 16)), newCheckout(t, scaleOp), maps.Clone(scaleOp)
			put(t, c.Tree, kernels...)
			for n, event := range random.Perm(12) {
				mustFail, mayFail := false, false
				switch event % 6 {
				case 0:
					c.commit()
					c = c.clone()
				case 1:
					upstream[scaleHeader] += fmt.Sprintf("inline void later%d() {}\n", n)
					c.pull(upstream, "text")
				case 2:
					upstream[scaleHeader] = firstLine.ReplaceAllString(upstream[scaleHeader], fmt.Sprintf("${0}    prepare(%d);\n", n))
					c.pull(upstream, "union")
					mayFail = true // if the new line has landed above our block
				case 3:
					upstream[scaleHeader] = strings.Replace(upstream[scaleHeader], "int ITERATIONS = 8", fmt.Sprintf("int ITERATIONS = 8, bool NEW%d = false", n), 1)
					c.pull(upstream, "text")
					mustFail = true
				case 4:
					c.commit()
					formatted := c.clone()
					formatted.format()
					expectRefusal(t, "after formatting", stale(t, formatted.Tree, kernels...), "")
					uninstall(t, formatted.Tree)
					if got := contents(t, formatted.Root); len(got) != len(upstream) || blanks.ReplaceAllString(got[scaleHeader], "") != blanks.ReplaceAllString(upstream[scaleHeader], "") {
						t.Fatalf("after formatting, uninstall leaves %v", got)
					}
				case 5:
					uninstall(t, c.Tree)
					expectContents(t, c.Root, upstream)
					mustFail = true
				}
				if err := stale(t, c.Tree, kernels...); (err != nil) != mustFail && !mayFail {
					t.Fatalf("after event %d, check says %v", event%6, err)
				}
				put(t, c.Tree, kernels...)
				expectRefusal(t, "after installing again", stale(t, c.Tree, kernels...), "")
				if text := contents(t, c.Root)[scaleHeader]; strings.Count(text, "below\n    // clang-format off: sfpugen scale") != 1 {
					t.Fatalf("our block is not at the top of the function:\n%s", text)
				}
			}
			uninstall(t, c.Tree)
			expectContents(t, c.Root, upstream)
		})
	}
}
