package compare

import (
	"context"
	"encoding/gob"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/sfpugen/sfpugen/dsl/compile"
	"github.com/sfpugen/sfpugen/tools/internal/folder"
	"github.com/sfpugen/sfpugen/tools/sfpugen/loader"
)

// Command is the hidden subcommand that calls [Answer]. Like the format of its file, it must serve other versions.
const (
	Command = "internal-snapshot"
	version = 1
)

// Ask builds the revision's own sfpugen around the kernels of a module, and has it run the trials.
// A revision with no kernels gives an empty snapshot.
func (r *Revision) Ask(ctx context.Context, module string, patterns, flags []string, trials Trials) (*Snapshot, error) {
	defer r.Remove()
	if err := r.Export(ctx); err != nil {
		return nil, err
	}
	root, err := r.Module(module)
	if patterns = r.Patterns(patterns); err != nil || root == "" || patterns == nil {
		return new(Snapshot), err
	}
	program, err := loader.Build(ctx, root, patterns)
	if errors.Is(err, loader.ErrNoKernels) {
		return new(Snapshot), nil
	} else if err != nil {
		return nil, err
	}
	defer program.Remove()
	return Program{Scratch: program.Scratch, Patterns: patterns, Flags: flags, Run: program.Run}.Ask(ctx, trials)
}

// A Program is the sfpugen command of the earlier revision, built around its kernels.
type Program struct {
	Run     func(ctx context.Context, args []string, stdout, stderr io.Writer) (status int, err error)
	Scratch func(name string) string // gives a path for a temporary file
	// Patterns name its kernels' packages, and Flags choose a chip and a format.
	Patterns, Flags []string
}

// Ask has the program run the trials.
func (p Program) Ask(ctx context.Context, trials Trials) (*Snapshot, error) {
	file, snapshot := p.Scratch("exchange"), new(Snapshot)
	if err := save(file, trials); err != nil {
		return nil, err
	}
	if err := p.call(ctx, append([]string{Command, file}, p.Flags...)); err != nil {
		return nil, err
	}
	if err := load(file, snapshot); err != nil || snapshot.Symbols != nil {
		return snapshot, err
	}
	// The first release does not list its symbols, but it can write its headers.
	dir, chip := p.Scratch("headers"), snapshot.Report.Costs
	if len(chip) == 0 {
		return snapshot, nil
	}
	if err := p.call(ctx, append([]string{"gen", "-o", dir, "-arch", chip[0].Chip}, p.Patterns...)); err != nil {
		return nil, err
	}
	entries, err := os.ReadDir(filepath.Join(dir, chip[0].Chip))
	headers := make([]folder.File, len(entries))
	for i := 0; i < len(entries) && err == nil; i++ {
		headers[i].Path = entries[i].Name()
		headers[i].Text, err = os.ReadFile(filepath.Join(dir, chip[0].Chip, entries[i].Name()))
	}
	snapshot.Symbols = symbolsOf(headers)
	return snapshot, err
}

func (p Program) call(ctx context.Context, args []string) error {
	var log strings.Builder
	status, err := p.Run(ctx, args, &log, &log)
	if err == nil && status != 0 {
		err = errors.New(strings.TrimPrefix(strings.TrimSpace(log.String()), "sfpugen: "))
	}
	return err
}

// Answer is the other side of Ask. It replaces the trials in a file with a snapshot of the kernels.
func Answer(ctx context.Context, kernels []*compile.Kernel, file string) error {
	var trials Trials
	if err := load(file, &trials); err != nil {
		return err
	}
	if err := trials.aim(ctx, compile.Routines(kernels)); err != nil {
		return err
	}
	snapshot, err := take(ctx, kernels, trials)
	if err != nil {
		return err
	}
	snapshot.Trials = trials
	return save(file, snapshot)
}

func save(path string, value any) error {
	file, err := os.Create(path)
	if err != nil {
		return err
	}
	encoder := gob.NewEncoder(file)
	return errors.Join(encoder.Encode(version), encoder.Encode(value), file.Close())
}

func load(path string, value any) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer func() { _ = file.Close() }()
	decoder, theirs := gob.NewDecoder(file), 0
	if err := decoder.Decode(&theirs); err != nil {
		return err
	}
	if theirs != version {
		return fmt.Errorf("the two revisions use versions of sfpugen that cannot be compared (formats %d and %d)", theirs, version)
	}
	return decoder.Decode(value)
}
