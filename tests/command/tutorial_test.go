package command

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

var codeBlock = regexp.MustCompile("(?ms)^```(go|console)\n(.*?)^```")

func TestTutorial(t *testing.T) {
	t.Parallel()
	if testing.Short() {
		t.Skip("its go mod tidy may need the module proxy")
	}
	// What the first release told its users to type must keep working.
	for _, name := range []string{"testdata/released-tutorial.md", "../../docs/tutorial.md"} {
		t.Run(filepath.Base(name), func(t *testing.T) {
			t.Parallel()
			follow(t, name)
		})
	}
}

// follow writes each Go block of a page to the file that its first line names, and runs each console block.
func follow(t *testing.T, name string) {
	page, err := os.ReadFile(name)
	must(t, err)
	dir := t.TempDir()
	for _, block := range codeBlock.FindAllStringSubmatch(string(page), -1) {
		if block[1] == "go" {
			name, _, _ := strings.Cut(strings.TrimPrefix(block[2], "// "), "\n")
			must(t, write(filepath.Join(dir, name), block[2]))
			continue
		}
		for _, step := range strings.Split("\n"+block[2], "\n$ ")[1:] {
			line, shown, _ := strings.Cut(step, "\n")
			output, err := shell(dir, line)
			if (err != nil) != strings.Contains(shown, "check failed") || !asShown(shown).MatchString(output) {
				t.Fatalf("$ %s\n%s(%v)\nThe page shows:\n%s", line, output, err, shown)
			}
		}
	}
	if _, err := os.Stat(filepath.Join(dir, "generated/blackhole/ckernel_sfpu_exp10.h")); err != nil {
		t.Error(err)
	}
}

// asShown matches output in which "..." stands for anything, and spaces for any run of them.
func asShown(shown string) *regexp.Regexp {
	pattern := regexp.MustCompile(` *\\\.\\\.\\\. *`).ReplaceAllString(regexp.QuoteMeta(strings.TrimSpace(shown)), ".*")
	pattern = strings.ReplaceAll(pattern, "\n.*\n", "\n.*") // a line of dots may stand for no line
	return regexp.MustCompile("(?s)" + regexp.MustCompile(` +`).ReplaceAllString(pattern, " +"))
}
