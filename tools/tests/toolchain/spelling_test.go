package toolchain

import (
	"errors"
	"io/fs"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/sfpugen/sfpugen/arch"
	"github.com/sfpugen/sfpugen/dsl/compile"
	"github.com/sfpugen/sfpugen/dsl/kernels"
	"github.com/sfpugen/sfpugen/tools/internal/toolchain/toolchaintest"
	"github.com/sfpugen/sfpugen/tools/internal/toolchain/verify"
)

var (
	comment = regexp.MustCompile(`(?s)//[^\n]*|/\*.*?\*/`)
	word    = regexp.MustCompile(`\w+`)
	// sfpiName matches what SFPI's headers supply. Kernels seldom call the compiler's builtins, so those are left out.
	sfpiName = regexp.MustCompile(`\bsfpi(?:::\w+)+|\b(?:sfpi_|v_)\w*[a-z]\b`)
	// sfpi6Half matches what only the old compiler reads.
	sfpi6Half = regexp.MustCompile(`(?s)// SFPI 6\n.*?// SFPI 7\n`)
)

// releasedWords collects the identifiers in a release's own kernels for one chip, which its compiler takes.
func releasedWords(t *testing.T, root string, chip *arch.Chip) map[string]bool {
	t.Helper()
	words := map[string]bool{}
	for _, dir := range []string{"hw/ckernels/" + chip.Name, "tt-llk/tt_llk_" + chip.Name} {
		err := filepath.WalkDir(filepath.Join(root, "tt_metal", dir), func(path string, _ fs.DirEntry, err error) error {
			if err == nil && strings.HasSuffix(path, ".h") {
				for _, name := range word.FindAllString(comment.ReplaceAllString(read(t, path), ""), -1) {
					words[name] = true
				}
			}
			return err
		})
		if err != nil {
			t.Fatal(err)
		}
	}
	words["LReg7"] = words["LReg6"] // the last of one enumeration, which no kernel happens to name
	return words
}

func unknownNames(text string, known map[string]bool) (unknown []string, checked int) {
	for _, name := range sfpiName.FindAllString(comment.ReplaceAllString(text, ""), -1) {
		for part := range strings.SplitSeq(name, "::") {
			if checked++; !known[part] {
				unknown = append(unknown, part)
			}
		}
	}
	return unknown, checked
}

// No recent compiler is to be had, so this is the nearest thing to compiling with one.
func TestSFPINamesAreOnesThatTheReleaseUses(t *testing.T) {
	root := toolchaintest.TTNN(t).Tree.Root
	for _, chip := range arch.Chips {
		known := releasedWords(t, root, chip)
		if unknown, _ := unknownNames("sfpi::exexp_nodebias(sfpi::abs(x))", known); len(unknown) != 1 {
			t.Fatalf("of one removed and one current name, %q are unknown", unknown)
		}
		compiled, err := compile.All(kernels.Builtin, []*arch.Chip{chip}, compile.Options{Dialect: compile.SFPI})
		readable, emitErr := verify.Generate(compiled)
		if err := errors.Join(err, emitErr); err != nil {
			t.Fatal(err)
		}
		headers := generated(t, chip)
		for path, text := range readable.Texts {
			headers["sfpi dialect, "+path] = text
		}
		for file, text := range headers {
			if unknown, checked := unknownNames(sfpi6Half.ReplaceAllString(text, "\n"), known); unknown != nil || checked == 0 && strings.Contains(text, "vFloat") {
				t.Errorf("%s: of %d names, the release's kernels for %s never use %q", file, checked, chip, unknown)
			}
		}
	}
}
