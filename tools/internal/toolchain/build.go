package toolchain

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
	"github.com/sfpugen/sfpugen/tools/internal/toolchain/rv32"
)

// A Unit is a whole program. Only its [[gnu::externally_visible]] functions can be called.
type Unit struct {
	Chip   *arch.Chip
	Source string
	// Headers holds texts by relative path. They and IncludeDirs come before the tree's own headers.
	Headers     map[string]string
	IncludeDirs []string
	Flags       []string // after the JIT's
}

// A Program is a compiled and linked unit.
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

const (
	sourceFile  = "probe.cc"
	scriptFile  = "probe.ld"
	programFile = "probe.elf"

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
		*(.rodata* .srodata* .data* .sdata* .sbss* .bss* COMMON)
	}
}
`, rv32.ImageBase, uint32(rv32.InstructionBuffer))

// slots keeps any number of concurrent builds to one per processor.
var slots = make(chan struct{}, runtime.GOMAXPROCS(0))

// Build compiles and links a unit. If the tools refuse it, the error is a *CompileError.
func (t *Toolchain) Build(ctx context.Context, unit Unit) (*Program, error) {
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
	if err := writeFiles(dir, files); err != nil {
		return nil, err
	}
	flags := slices.Concat(t.Compiler.Flags(unit.Chip), unit.Flags, []string{"-I."})
	includes := append(slices.Clone(unit.IncludeDirs), filepath.Join(t.Compiler.Dir, "include"))
	for _, include := range t.Tree.includeDirs(unit.Chip) {
		includes = append(includes, t.Tree.Path(include))
	}
	for _, include := range includes {
		if include, err = filepath.Abs(include); err != nil {
			return nil, err
		}
		flags = append(flags, "-I"+include)
	}
	program := new(Program)
	program.Warnings, err = run(ctx, dir, t.Compiler.driver, append(flags, "-nostartfiles", "-T", scriptFile, "-o", programFile, sourceFile)...)
	if err != nil {
		return nil, err
	}
	linked, err := os.ReadFile(filepath.Join(dir, programFile))
	if err != nil {
		return nil, err
	}
	if program.Image, err = rv32.Load(linked); err != nil {
		return nil, err
	}
	return program, nil
}

func writeFiles(dir string, files map[string]string) error {
	for name, text := range files {
		if !filepath.IsLocal(name) {
			return fmt.Errorf("header name %q leaves its folder", name)
		}
		path := filepath.Join(dir, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
			return err
		}
		if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
			return err
		}
	}
	return nil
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
