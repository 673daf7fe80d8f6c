package metal

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"time"

	"github.com/sfpugen/sfpugen/arch"
	"github.com/sfpugen/sfpugen/tools/internal/metal/rv32"
)

// A Unit is one translation unit.
type Unit struct {
	Chip   *arch.Chip
	Source string
	// Programs lists, for each program to link from it, the extern "C" functions that can be called.
	// Code is optimised as it is linked, and the functions left out have no effect on it.
	Programs [][]string
	// Headers holds texts by relative path. They and IncludeDirs come before the tree's own headers.
	Headers     map[string]string
	IncludeDirs []string
	// Overlay holds texts that replace or add to the tree's files, by path with slashes from its root.
	Overlay map[string]string
	Flags   []string // after the JIT's
}

// A Program is a linked part of a unit.
type Program struct {
	*rv32.Image
	Warnings string
}

// A CompileError is a compiler's, an assembler's or a linker's refusal.
type CompileError struct {
	Tool   string
	Output string
}

const shownLines = 8

// Error gives the lines that name an error, or else the start of the output.
func (e *CompileError) Error() string {
	all := strings.Split(strings.TrimSpace(e.Output), "\n")
	lines := slices.DeleteFunc(slices.Clone(all), func(line string) bool {
		return !strings.Contains(strings.ToLower(line), "error:")
	})
	if len(lines) == 0 {
		lines = all
	}
	if len(lines) > shownLines {
		lines = append(lines[:shownLines], fmt.Sprintf("and %d more", len(lines)-shownLines))
	}
	return e.Tool + " failed:\n\t" + strings.Join(lines, "\n\t")
}

// Reason says on one line why some code cannot be run. Of a compiler's errors, the first says most.
func Reason(err error) string {
	if refusal, is := errors.AsType[*CompileError](err); is {
		return "it does not compile: " + strings.TrimPrefix(strings.Split(refusal.Error(), "\n\t")[1], treeFolder+"/")
	}
	return strings.Join(strings.Fields(err.Error()), " ")
}

const (
	sourceFile  = "probe.cc"
	scriptFile  = "probe.ld"
	objectFile  = "probe.o"
	programFile = "probe.elf"
	treeFolder  = "tree"

	stepTimeout = 3 * time.Minute
)

// linkerScript lays a program out for rv32, and supplies the variables that firmware would.
var linkerScript = fmt.Sprintf(`PROVIDE(__instrn_buffer = %#[2]x);
SECTIONS {
	. = %#[1]x;
	.text : { *(.text .text.*) }
	.data ALIGN(16) : {
		PROVIDE(_ZN7ckernel13instrn_bufferE = .); LONG(%#[2]x)
		PROVIDE(_ZN7ckernel14dest_offset_idE = .); LONG(0)
		PROVIDE(_ZN7ckernel12cfg_state_idE = .); LONG(0)
		PROVIDE(_ZN7ckernel11pc_buf_baseE = .); LONG(%#[3]x)
		*(.rodata* .srodata* .data* .sdata* .sbss* .bss* COMMON)
	}
}
`, rv32.ImageBase, uint32(rv32.InstructionBuffer), uint32(rv32.SyncBase))

// slots keeps any number of concurrent builds to one per processor.
var slots = make(chan struct{}, runtime.GOMAXPROCS(0))

// Build compiles a unit and links its programs. If the tools refuse it, the error is a *CompileError.
func (t *Toolchain) Build(ctx context.Context, unit Unit) ([]*Program, error) {
	select {
	case slots <- struct{}{}:
		defer func() { <-slots }()
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	dir, err := os.MkdirTemp("", "sfpugen-build-")
	if err != nil {
		return nil, err
	}
	defer func() { _ = os.RemoveAll(dir) }()
	files := map[string]string{sourceFile: unit.Source, scriptFile: linkerScript}
	maps.Copy(files, unit.Headers)
	root, err := filepath.Abs(t.Tree.Root)
	if err != nil {
		return nil, err
	}
	if err := errors.Join(mirror("", dir, files), mirror(root, filepath.Join(dir, treeFolder), unit.Overlay)); err != nil {
		return nil, err
	}
	flags := slices.Concat(t.Compiler.Flags(unit.Chip), unit.Flags, []string{"-I."})
	for _, include := range append(slices.Clone(unit.IncludeDirs), filepath.Join(t.Compiler.Dir, "include")) {
		if include, err = filepath.Abs(include); err != nil {
			return nil, err
		}
		flags = append(flags, "-I"+include)
	}
	for _, include := range t.Tree.includeDirs(unit.Chip) {
		flags = append(flags, "-I"+filepath.Join(treeFolder, include))
	}
	warnings, err := run(ctx, dir, t.Compiler.driver, append(flags, "-c", "-o", objectFile, sourceFile)...)
	if err != nil {
		return nil, err
	}
	programs := make([]*Program, len(unit.Programs))
	for i, functions := range unit.Programs {
		if programs[i], err = t.link(ctx, dir, unit, functions); err != nil {
			return nil, err
		}
		programs[i].Warnings += warnings
	}
	return programs, nil
}

func (t *Toolchain) link(ctx context.Context, dir string, unit Unit, functions []string) (*Program, error) {
	flags := slices.Concat(t.Compiler.Flags(unit.Chip), unit.Flags, []string{"-nostartfiles", "-Wl,--no-warn-rwx-segments", "-T", scriptFile, "-o", programFile, objectFile})
	for _, function := range functions {
		flags = append(flags, "-Wl,--require-defined="+function)
	}
	warnings, err := run(ctx, dir, t.Compiler.driver, flags...)
	if err != nil {
		return nil, err
	}
	linked, err := os.ReadFile(filepath.Join(dir, programFile))
	if err != nil {
		return nil, err
	}
	image, err := rv32.Load(linked)
	return &Program{image, warnings}, err
}

// run returns everything that a command prints.
func run(ctx context.Context, dir string, program string, args ...string) (string, error) {
	ctx, cancel := context.WithTimeoutCause(ctx, stepTimeout, fmt.Errorf("stopped after %v", stepTimeout))
	defer cancel()
	cmd := exec.CommandContext(ctx, program, args...)
	cmd.Dir, cmd.Env, cmd.WaitDelay = dir, append(os.Environ(), "LC_ALL=C"), time.Second
	output, err := cmd.CombinedOutput()
	tool := filepath.Base(program)
	var exit *exec.ExitError
	switch {
	case ctx.Err() != nil:
		return "", fmt.Errorf("%s: %w", tool, context.Cause(ctx))
	case errors.As(err, &exit) && len(output) == 0:
		return "", &CompileError{tool, exit.Error()}
	case errors.As(err, &exit):
		return "", &CompileError{tool, string(output)}
	}
	return string(output), err
}
