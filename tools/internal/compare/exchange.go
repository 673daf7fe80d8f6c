package compare

import (
	"context"
	"encoding/gob"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/sfpugen/sfpugen/arch"
	"github.com/sfpugen/sfpugen/dsl/compile"
	"github.com/sfpugen/sfpugen/tools/sfpugen/loader"
)

// Command is the hidden subcommand that calls [Answer]. Like the format of its file, it must serve other versions.
const (
	Command = "internal-snapshot"
	version = 1
)

// Ask builds the revision's own sfpugen around the kernels of a module, and has it run the trials.
// A revision with no kernels gives an empty snapshot.
func (r *Revision) Ask(ctx context.Context, module string, patterns []string, chips []*arch.Chip, trials Trials) (*Snapshot, error) {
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
	call := func(args ...string) error {
		var log strings.Builder
		status, err := program.Run(ctx, args, &log, &log)
		if err == nil && status != 0 {
			err = errors.New(strings.TrimPrefix(strings.TrimSpace(log.String()), "sfpugen: "))
		}
		return err
	}
	file := program.Scratch("exchange")
	question := []string{Command, file}
	if len(chips) == 1 {
		question = append(question, "-arch", chips[0].Name)
	}
	snapshot, err := Exchange(file, trials, func() error { return call(question...) })
	if err != nil || snapshot.Symbols != nil || len(snapshot.Report.Costs) == 0 {
		return snapshot, err
	}
	// The first release does not list its symbols, but it can write its headers.
	dir, chip := program.Scratch("headers"), snapshot.Report.Costs[0].Chip
	if err := call(append([]string{"gen", "-o", dir, "-arch", chip}, patterns...)...); err != nil {
		return nil, err
	}
	snapshot.Symbols = Symbols{}
	entries, err := os.ReadDir(filepath.Join(dir, chip))
	for _, entry := range entries {
		text, readErr := os.ReadFile(filepath.Join(dir, chip, entry.Name()))
		snapshot.Symbols.add(entry.Name(), text)
		err = errors.Join(err, readErr)
	}
	return snapshot, err
}

// Exchange puts the trials in a file, has another program [Answer] them, and reads its snapshot.
func Exchange(file string, trials Trials, answer func() error) (*Snapshot, error) {
	if err := save(file, trials); err != nil {
		return nil, err
	}
	if err := answer(); err != nil {
		return nil, err
	}
	snapshot := new(Snapshot)
	return snapshot, load(file, snapshot)
}

// Answer is the other side of Ask. It replaces the trials in a file with a snapshot of the kernels.
func Answer(ctx context.Context, kernels []*compile.Kernel, formats []arch.Format, file string) error {
	var trials Trials
	if err := load(file, &trials); err != nil {
		return err
	}
	if err := trials.aim(ctx, compile.Routines(kernels)); err != nil {
		return err
	}
	snapshot, err := take(ctx, kernels, formats, trials)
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
