package cli

import (
	"cmp"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/sfpugen/sfpugen/arch"
	"github.com/sfpugen/sfpugen/dsl/compile"
	"github.com/sfpugen/sfpugen/tools/internal/folder"
	"github.com/sfpugen/sfpugen/tools/internal/report"
)

const defaultDialect = "tti"

var dialects = map[string]compile.Dialect{defaultDialect: compile.TTI, "sfpi": compile.SFPI}

// addDialectFlag declares -dialect. Its value is a key of dialects, or empty.
func addDialectFlag(flags *flag.FlagSet, byDefault string) *string {
	dialect := new(string)
	flags.Func("dialect", "the entry points' `dialect`: tti or sfpi (default "+byDefault+")", func(name string) error {
		*dialect = strings.ToLower(name)
		if _, known := dialects[*dialect]; !known {
			return fmt.Errorf("unknown dialect %q: use tti or sfpi", name)
		}
		return nil
	})
	return dialect
}

func addOutputFlag(flags *flag.FlagSet) *string {
	return flags.String("o", "", "the `folder` of generated files (default generated, at the root of the Go module or else here)")
}

// An output is a folder of generated files, and what a command would generate it from.
type output struct {
	dir      string
	given    bool // -o named it
	module   module
	manifest folder.Manifest

	patterns []string
	packages []string
	chips    []*arch.Chip
	dialect  string
}

func openOutput(dir string, patterns []string, u *suite) (*output, error) {
	o := &output{dir: dir, given: dir != "", module: currentModule(), patterns: patterns, packages: u.packages}
	o.dir = cmp.Or(dir, shortPath(filepath.Join(o.module.root, "generated")))
	if info, err := os.Stat(o.dir); err == nil && !info.IsDir() {
		return nil, usagef("%s is a file: name a folder with -o", o.dir)
	}
	var err error
	o.manifest, err = folder.ReadManifest(o.dir)
	return o, err
}

func (o *output) path(name string) string { return filepath.Join(o.dir, filepath.FromSlash(name)) }

func chipNames(chips []*arch.Chip) []string {
	names := make([]string, len(chips))
	for i, chip := range chips {
		names[i] = chip.Name
	}
	return names
}

func without(all, some []string) []string {
	return slices.DeleteFunc(slices.Clone(all), func(s string) bool { return slices.Contains(some, s) })
}

// otherPackages and otherChips list what the folder holds output for, and this command leaves out.
func (o *output) otherPackages() []string { return without(o.manifest.Packages, o.packages) }

func (o *output) otherChips() []string { return without(o.manifest.Chips, chipNames(o.chips)) }

// compare lists how the folder differs from the headers, their report and their manifest.
func (o *output) compare(headers []folder.File, figures report.Report) ([]folder.Difference, error) {
	manifest := folder.NewManifest(folder.Settings{Packages: o.packages, Chips: chipNames(o.chips), Dialect: o.dialect}, headers)
	return folder.Compare(o.dir, o.manifest, append(slices.Clip(headers), figures.File(), manifest.File()), chipNames(arch.Chips))
}

// genCommand is the command that writes the folder.
func (o *output) genCommand() string {
	args := []string{"gen"}
	if o.given {
		args = append(args, "-o", o.dir)
	}
	if len(o.chips) == 1 && len(o.otherChips()) == 0 {
		args = append(args, "-arch", o.chips[0].Name)
	}
	if o.dialect != defaultDialect {
		args = append(args, "-dialect", o.dialect)
	}
	return o.module.commandLine(append(args, o.patterns...)...)
}
