package cli

import (
	"cmp"
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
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

// An output is a folder of generated files, as the command line of gen or check names it.
type output struct {
	folder.Folder
	named    string // by -o
	dialect  *string
	python   *bool // nil without -python
	targets  *targetFlags
	json     *bool
	module   module
	patterns []string
}

func addOutputFlags(flags *flag.FlagSet, targets *targetFlags) *output {
	o := &output{dialect: addDialectFlag(flags, "the folder's, or else "+defaultDialect), targets: targets, json: addJSONFlag(flags)}
	flags.StringVar(&o.named, "o", "", "the `folder` of generated files (default generated, at the root of the Go module or else here)")
	flags.BoolFunc("python", "with the Python package sfpugen_ops; -python=false drops it (default as the folder is)", func(text string) error {
		wanted, err := strconv.ParseBool(text)
		if o.python = &wanted; err != nil {
			return errors.New("use true or false")
		}
		return nil
	})
	return o
}

// open loads the kernels and reads the folder's manifest. It keeps the folder's dialect and Python package
// unless a flag says otherwise, and with keepChip its one chip.
func (o *output) open(ctx context.Context, s *session, patterns []string, keepChip bool) (*suite, error) {
	u, err := s.load(ctx, patterns)
	if err != nil {
		return nil, err
	}
	o.module, o.patterns, o.Packages = currentModule(), patterns, u.packages
	o.Dir = cmp.Or(o.named, shortPath(filepath.Join(o.module.root, "generated")))
	if info, err := os.Stat(o.Dir); err == nil && !info.IsDir() {
		return nil, usagef("%s is a file: name a folder with -o", o.Dir)
	}
	o.Recorded, err = folder.ReadManifest(o.Dir)
	o.Dialect = cmp.Or(*o.dialect, o.Recorded.Dialect)
	if _, known := dialects[o.Dialect]; !known {
		o.Dialect = defaultDialect
	}
	o.Python = *cmp.Or(o.python, new(o.HadPython()))
	if only := o.OnlyChip(); only != nil && keepChip {
		o.targets.chips = []*arch.Chip{only}
	}
	for _, chip := range o.targets.chips {
		o.Chips = append(o.Chips, chip.Name)
	}
	return u, err
}

// genCommand is the command that writes the folder.
func (o *output) genCommand() string {
	args := []string{"gen"}
	if o.named != "" {
		args = append(args, "-o", o.Dir)
	}
	if len(o.Chips) == 1 && len(o.OtherChips()) == 0 {
		args = append(args, "-arch", o.Chips[0])
	}
	if o.Dialect != cmp.Or(o.Recorded.Dialect, defaultDialect) {
		args = append(args, "-dialect", o.Dialect)
	}
	if o.Python != o.HadPython() {
		args = append(args, strings.TrimSuffix(fmt.Sprint("-python=", o.Python), "=true"))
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
