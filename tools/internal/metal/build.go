package metal

import (
	"cmp"
	"context"
	"crypto/sha256"
	"embed"
	"errors"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/sfpugen/sfpugen/arch"
	"github.com/sfpugen/sfpugen/ir/store"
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
	sourceFile = "probe.cc"
	scriptFile = "probe.ld"
	objectFile = "probe.o"
	wholeFile  = "probe.ii"
	treeFolder = "tree"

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

// Build compiles a unit and links its programs. If the tools refuse it, the error is a *CompileError.
func (t *Toolchain) Build(ctx context.Context, unit Unit) ([]*Program, error) {
	if err := t.Tree.checkAge(); err != nil {
		return nil, err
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
	// The text of every file that the compiler will read is in the key, so a program that is reused is never stale.
	if _, err := t.Compiler.run(ctx, dir, flags, "-E", "-fdirectives-only", "-o", wholeFile, sourceFile); err != nil {
		return nil, err
	}
	whole, err := os.ReadFile(filepath.Join(dir, wholeFile))
	if err != nil {
		return nil, err
	}
	key := store.KeyOf(source, t.Compiler.files, flags, unit.Programs, sha256.Sum256(whole))
	result, err := store.Reuse(built(), key, func() (result outcome, err error) {
		result.Programs, err = t.Compiler.build(ctx, dir, flags, unit.Programs)
		if refusal, is := errors.AsType[*CompileError](err); is && faultInSource.MatchString(refusal.Output) {
			return outcome{Refusal: refusal}, nil
		}
		return result, err
	})
	if err != nil {
		return nil, err
	} else if result.Refusal != nil {
		return nil, result.Refusal
	}
	programs := make([]*Program, len(result.Programs))
	for i, program := range result.Programs {
		image, err := rv32.Load(program.ELF)
		if err != nil {
			return nil, err
		}
		programs[i] = &Program{image, program.Warnings}
	}
	return programs, nil
}

// built keeps programs between runs. This file's own text is in their keys, since it says how they are linked.
var built = sync.OnceValue(func() *store.Store { return store.Shared("programs") })

//go:embed build.go
var source embed.FS

type outcome struct {
	Programs []linkedProgram
	Refusal  *CompileError
}

// faultInSource tells a refusal that may be kept from one that may pass, such as for a full disk.
var faultInSource = regexp.MustCompile(`:\d+:\d+: error: `)

type linkedProgram struct {
	ELF      []byte
	Warnings string
}

// build compiles the source in dir once, and links each program from it.
func (c *Compiler) build(ctx context.Context, dir string, flags []string, programs [][]string) ([]linkedProgram, error) {
	compiling, err := c.run(ctx, dir, flags, "-c", "-o", objectFile, sourceFile)
	if err != nil {
		return nil, err
	}
	linked, errs := make([]linkedProgram, len(programs)), make([]error, len(programs))
	var links sync.WaitGroup
	for i, functions := range programs {
		file := fmt.Sprint(i, ".elf")
		args := []string{"-nostartfiles", "-Wl,--no-warn-rwx-segments", "-T", scriptFile, "-o", file, objectFile}
		for _, function := range functions {
			args = append(args, "-Wl,--require-defined="+function)
		}
		links.Go(func() {
			var linking string
			if linking, errs[i] = c.run(ctx, dir, flags, args...); errs[i] == nil {
				linked[i].Warnings = linking + compiling
				linked[i].ELF, errs[i] = os.ReadFile(filepath.Join(dir, file))
			}
		})
	}
	links.Wait()
	return linked, cmp.Or(errs...)
}

// slots keeps any number of concurrent builds to one compiler for each processor.
var slots = make(chan struct{}, runtime.GOMAXPROCS(0))

// run returns everything that the compiler prints.
func (c *Compiler) run(ctx context.Context, dir string, flags []string, args ...string) (string, error) {
	slots <- struct{}{}
	defer func() { <-slots }()
	ctx, cancel := context.WithTimeoutCause(ctx, stepTimeout, fmt.Errorf("stopped after %v", stepTimeout))
	defer cancel()
	cmd := exec.CommandContext(ctx, c.driver, slices.Concat(flags, args)...)
	cmd.Dir, cmd.Env, cmd.WaitDelay = dir, append(os.Environ(), "LC_ALL=C"), time.Second
	output, err := cmd.CombinedOutput()
	tool := filepath.Base(c.driver)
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
