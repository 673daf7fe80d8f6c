package cli

import (
	"cmp"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/sfpugen/sfpugen/arch"
	"github.com/sfpugen/sfpugen/dsl/compile"
	"github.com/sfpugen/sfpugen/tools/internal/folder"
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

// An output is a folder of generated files, as a command line names it.
type output struct {
	folder.Folder
	chips    []*arch.Chip
	given    bool // -o named it
	module   module
	patterns []string
}

func openOutput(dir string, patterns []string, u *suite) (o *output, err error) {
	o = &output{given: dir != "", module: currentModule(), patterns: patterns}
	o.Dir, o.Packages = cmp.Or(dir, shortPath(filepath.Join(o.module.root, "generated"))), u.packages
	if info, err := os.Stat(o.Dir); err == nil && !info.IsDir() {
		return nil, usagef("%s is a file: name a folder with -o", o.Dir)
	}
	o.Recorded, err = folder.ReadManifest(o.Dir)
	return o, err
}

// choose keeps the folder's dialect unless one is given.
func (o *output) choose(chips []*arch.Chip, dialect string) {
	if _, known := dialects[o.Recorded.Dialect]; known {
		dialect = cmp.Or(dialect, o.Recorded.Dialect)
	}
	o.chips, o.Dialect = chips, cmp.Or(dialect, defaultDialect)
	for _, chip := range chips {
		o.Chips = append(o.Chips, chip.Name)
	}
}

// genCommand is the command that writes the folder.
func (o *output) genCommand() string {
	args := []string{"gen"}
	if o.given {
		args = append(args, "-o", o.Dir)
	}
	if len(o.chips) == 1 && len(o.OtherChips()) == 0 {
		args = append(args, "-arch", o.chips[0].Name)
	}
	if o.Dialect != cmp.Or(o.Recorded.Dialect, defaultDialect) {
		args = append(args, "-dialect", o.Dialect)
	}
	return o.module.commandLine(append(args, o.patterns...)...)
}

func (o *output) failure(d folder.Difference) failure {
	f := failure{Kind: string(d.State), File: o.Path(d.Path), Message: d.Explain(), Mend: o.genCommand()}
	switch {
	case d.State == folder.Foreign:
		f.Mend = ""
	case d.Kept:
		f.Mend = shellLine("rm", f.File)
	case d.State == folder.Edited, d.State == folder.Stale:
		f.Line, f.Diff = d.Line(), d.Diff(f.File)
	}
	return f
}
