package command

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/aymanbagabas/go-udiff"
	"github.com/rogpeppe/go-internal/testscript"
)

func TestScripts(t *testing.T) {
	testscript.Run(t, testscript.Params{
		Dir:                 "testdata",
		RequireExplicitExec: true,
		Setup: func(env *testscript.Env) error {
			for _, name := range []string{"SFPUGEN_TOOLCHAIN", "SFPUGEN_TTNN"} {
				env.Setenv(name, os.Getenv(name))
			}
			for _, setting := range environment {
				name, value, _ := strings.Cut(setting, "=")
				env.Setenv(name, value)
			}
			return nil
		},
		Condition: func(name string) (bool, error) {
			if path, ok := strings.CutPrefix(name, "exists:"); ok {
				_, err := os.Stat(path)
				return err == nil, nil
			}
			variable, ok := strings.CutPrefix(name, "env:")
			if !ok {
				return false, fmt.Errorf("unknown condition %s", name)
			}
			return os.Getenv(variable) != "", nil
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			"gomod": gomod, "status": status, "replace": replace, "crlf": crlf, "copydir": copydir, "cmpdir": cmpdir, "changed": changed,
		},
	})
}

// gomod makes the current folder a module that requires sfpugen.
func gomod(ts *testscript.TestScript, _ bool, _ []string) { ts.Check(writeModule(ts.MkAbs("."))) }

// status N COMMAND ARG... wants the exit status N, and no stack trace.
func status(ts *testscript.TestScript, _ bool, args []string) {
	got := 0
	err := ts.Exec(args[1], args[2:]...)
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		got, err = exit.ExitCode(), nil
	}
	ts.Check(err)
	if fmt.Sprint(got) != args[0] {
		ts.Fatalf("exit status %d, want %s", got, args[0])
	}
	if strings.Contains(ts.ReadFile("stderr"), "goroutine ") {
		ts.Fatalf("it printed a stack trace")
	}
}

// replace FILE OLD NEW edits a file.
func replace(ts *testscript.TestScript, _ bool, args []string) {
	text := ts.ReadFile(args[0])
	if !strings.Contains(text, args[1]) {
		ts.Fatalf("%s has no %q", args[0], args[1])
	}
	ts.Check(write(ts.MkAbs(args[0]), strings.Replace(text, args[1], args[2], 1)))
}

// crlf DIR... gives files the line ends of a Windows checkout.
func crlf(ts *testscript.TestScript, _ bool, dirs []string) {
	for _, dir := range dirs {
		for name, text := range read(ts, dir) {
			ts.Check(write(ts.MkAbs(dir+"/"+name), strings.ReplaceAll(text, "\n", "\r\n")))
		}
	}
}

// copydir FROM TO copies a folder, replacing TO.
func copydir(ts *testscript.TestScript, _ bool, args []string) {
	ts.Check(os.RemoveAll(ts.MkAbs(args[1])))
	for name, text := range read(ts, args[0]) {
		ts.Check(write(ts.MkAbs(args[1]+"/"+name), text))
	}
}

// cmpdir A B wants two folders to hold the same files.
func cmpdir(ts *testscript.TestScript, _ bool, args []string) {
	if diff := differences(read(ts, args[0]), read(ts, args[1])); diff != "" {
		ts.Fatalf("the folders differ:\n%s", diff)
	}
}

// changed A B prints the lines in which two files differ.
func changed(ts *testscript.TestScript, _ bool, args []string) {
	for line := range strings.Lines(udiff.Unified("", "", ts.ReadFile(args[0]), ts.ReadFile(args[1]))) {
		if strings.ContainsAny(line[:1], "+-") && !strings.HasPrefix(line, "+++") && !strings.HasPrefix(line, "---") {
			fmt.Fprint(ts.Stdout(), line)
		}
	}
}

func read(ts *testscript.TestScript, dir string) map[string]string {
	files, err := filesIn(ts.MkAbs(dir))
	ts.Check(err)
	return files
}

func differences(a, b map[string]string) string {
	all := maps.Clone(a)
	maps.Copy(all, b)
	var diff strings.Builder
	for _, name := range slices.Sorted(maps.Keys(all)) {
		diff.WriteString(udiff.Unified("a/"+name, "b/"+name, a[name], b[name]))
	}
	return diff.String()
}
