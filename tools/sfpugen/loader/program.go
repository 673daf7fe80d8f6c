package loader

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
	"time"

	"github.com/sfpugen/sfpugen/ir"
)

// Command is the import path of the sfpugen command.
var Command = path.Dir(ir.DSLPackage) + "/tools/sfpugen"

// Grace is how long an interrupted command has to finish by itself.
const Grace = 3 * time.Second

// A Program is the command with a user's kernels linked in.
type Program struct {
	// Notes tells of kernels that were left out.
	Notes []error

	exporters []exporter
	linked    Linked
	dir, temp string
}

// Build builds the command with the kernels of the packages that the patterns
// name, as seen from dir, or from the current folder if dir is empty. It writes
// only to Go's build cache and to a temporary folder, which Remove deletes.
func Build(ctx context.Context, dir string, patterns []string) (*Program, error) {
	dir, err := filepath.Abs(dir)
	if err != nil {
		return nil, err
	}
	p := &Program{dir: dir}
	if err := p.find(ctx, patterns); err != nil {
		return nil, err
	}
	if p.temp, err = os.MkdirTemp("", "sfpugen-"); err != nil {
		return nil, err
	}
	if err := p.link(ctx); err != nil {
		p.Remove()
		return nil, err
	}
	return p, nil
}

// Remove deletes the program.
func (p *Program) Remove() { _ = os.RemoveAll(p.temp) }

// Scratch returns the path for a temporary file that is deleted with the program.
func (p *Program) Scratch(name string) string { return filepath.Join(p.temp, name) }

const executableName = "sfpugen.exe"

func (p *Program) executable() string { return p.Scratch(executableName) }

// link goes through go run, which unlike go build keeps what it links in the build cache.
func (p *Program) link(ctx context.Context) (err error) {
	mainFile, overlayFile := filepath.Join(p.dir, "_sfpugen", "main.go"), p.Scratch("overlay.json")
	standIns := map[string]string{}
	for name, source := range p.sources(mainFile) {
		standIns[name] = p.Scratch(fmt.Sprint(len(standIns), ".go"))
		err = errors.Join(err, source.Save(standIns[name]))
	}
	overlay, _ := json.Marshal(map[string]any{"Replace": standIns}) // strings always marshal
	if err := errors.Join(err, os.WriteFile(overlayFile, overlay, 0o600)); err != nil {
		return err
	}
	args := []string{"-overlay", overlayFile, mainFile, copyMode, p.executable()}
	log, built := p.goRun(ctx, args...)
	// A module that only imports the DSL has no checksums for the command's own libraries. A copy of its go.mod can take them.
	if !built && untidy.MatchString(log) && p.copyModuleFiles(ctx) == nil {
		log, built = p.goRun(ctx, append([]string{"-mod=mod", "-modfile", p.Scratch("go.mod")}, args...)...)
	}
	switch crash := p.linked.crash(log); {
	case built:
		return nil
	case crash != nil:
		return crash
	case strings.Contains("\n"+log, "\n# "): // the compiler's heading, for a package that the kernels import
		return compilerErrors(p.dir, log)
	case untidy.MatchString(log) || strings.Contains(log, "-mod=vendor"):
		return fmt.Errorf("this module lacks the command's own packages: run go mod edit -tool %s, go mod tidy and, if you vendor, go mod vendor", Command)
	}
	return fmt.Errorf("the program that holds your kernels did not start: %s", cmp.Or(strings.TrimSpace(log), "a package exits while it is initialised"))
}

var untidy = regexp.MustCompile(`missing go\.sum entry|updates to go\.mod needed`)

func (p *Program) goRun(ctx context.Context, args ...string) (log string, built bool) {
	output, err := p.command(ctx, "go", append([]string{"run"}, args...)...).CombinedOutput()
	_, missing := os.Stat(p.executable())
	return string(output), err == nil && missing == nil
}

func (p *Program) copyModuleFiles(ctx context.Context) error {
	output, err := p.command(ctx, "go", "env", "GOMOD", "GOWORK").Output()
	goMod, goWork, _ := strings.Cut(strings.TrimSpace(string(output)), "\n")
	if goWork != "" && goWork != "off" {
		return errors.New("a workspace cannot take another go.mod")
	}
	for _, name := range []string{"go.mod", "go.sum"} {
		text, readErr := os.ReadFile(filepath.Join(filepath.Dir(goMod), name))
		err = errors.Join(err, readErr, os.WriteFile(p.Scratch(name), text, 0o600))
	}
	return err
}

func (p *Program) command(ctx context.Context, name string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, name, args...)
	cmd.Dir = p.dir
	cmd.Env = forThisMachine(cmd.Environ())
	cmd.Cancel = func() error { return cmd.Process.Signal(os.Interrupt) }
	cmd.WaitDelay = Grace - time.Second/2
	return cmd
}

// forThisMachine undoes any setting for cross-compiling, since the program runs here.
func forThisMachine(env []string) []string {
	return append(env, "GOOS="+runtime.GOOS, "GOARCH="+runtime.GOARCH)
}

// Run runs the program and returns its exit status. A crash in the user's code
// comes back as an error at its line, with no stack trace.
func (p *Program) Run(ctx context.Context, args []string, stdout, stderr io.Writer) (int, error) {
	cmd := p.command(ctx, p.executable(), append([]string{directMode}, args...)...)
	cmd.Env = append(cmd.Env, fmt.Sprint(parentVariable, "=", os.Getpid()))
	var log bytes.Buffer
	cmd.Stdin, cmd.Stdout, cmd.Stderr = os.Stdin, stdout, &log
	// Handing over the file itself lets progress show as it happens.
	if file, ok := stderr.(*os.File); ok && runtime.GOOS != "windows" {
		cmd.Args[1], cmd.ExtraFiles = divertedMode, []*os.File{file}
	}
	err := cmd.Run()
	if crash := p.linked.crash(log.String()); err != nil && crash != nil {
		return 0, crash
	}
	if _, err := log.WriteTo(stderr); err != nil {
		return 0, err
	}
	if cmd.ProcessState != nil && cmd.ProcessState.Exited() {
		return cmd.ProcessState.ExitCode(), nil
	}
	return 0, fmt.Errorf("the program that holds your kernels stopped: %w", err)
}
