// Package command tests the sfpugen command as its users meet it: built with go
// install, and run outside the checkout. Most cases are the scripts in testdata.
package command

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/mod/modfile"

	"github.com/sfpugen/sfpugen/ir/store"
	// The tests only run the command. The import makes go test run them again when its code changes.
	_ "github.com/sfpugen/sfpugen/tools/sfpugen/cli"
	"github.com/sfpugen/sfpugen/tools/sfpugen/loader"
)

const modulePath = "github.com/sfpugen/sfpugen"

var (
	checkout string
	// environment has the installed command on its PATH, and a git that ignores the user's settings.
	environment []string
)

func TestMain(m *testing.M) {
	bin, err := os.MkdirTemp("", "sfpugen-bin-")
	if err == nil {
		err = install(bin)
	}
	status := 1
	if err == nil {
		status = m.Run()
	}
	if err := errors.Join(err, os.RemoveAll(bin)); err != nil {
		fmt.Fprintln(os.Stderr, err)
	}
	os.Exit(status)
}

func install(bin string) (err error) {
	if checkout, err = filepath.Abs("../.."); err != nil {
		return err
	}
	names := []string{"GOCACHE", "GOMODCACHE", "GOPROXY", "GOFLAGS", "GOPATH", "GOTOOLCHAIN", "GOENV"}
	values, err := exec.Command("go", append([]string{"env"}, names...)...).Output()
	if err != nil {
		return err
	}
	for i, value := range strings.Split(string(values), "\n")[:len(names)] {
		environment = append(environment, names[i]+"="+value)
	}
	// The scripts have no home folder. They share the user's stored results, as they do Go's build cache.
	if cache, err := os.UserCacheDir(); err == nil {
		environment = append(environment, store.Variable+"="+cmp.Or(os.Getenv(store.Variable), filepath.Join(cache, "sfpugen")))
	}
	environment = append(environment,
		"PATH="+bin+string(os.PathListSeparator)+os.Getenv("PATH"), "SFPUGEN="+checkout,
		"GOGC=400", "GOWORK=off", "GOSUMDB=off", "GITHUB_ACTIONS=",
		"GIT_CONFIG_GLOBAL="+os.DevNull, "GIT_CONFIG_NOSYSTEM=1", "GIT_ALLOW_PROTOCOL=file",
		"GIT_AUTHOR_NAME=test", "GIT_AUTHOR_EMAIL=test@example.com", "GIT_COMMITTER_NAME=test", "GIT_COMMITTER_EMAIL=test@example.com")
	if output, err := shell(checkout, "go install ./tools/sfpugen", "GOBIN="+bin); err != nil {
		return fmt.Errorf("go install: %w\n%s", err, output)
	}
	return nil
}

func shellCommand(dir, line string, env ...string) *exec.Cmd {
	cmd := exec.Command("sh", "-ec", line)
	cmd.Dir = dir
	cmd.Env = append(append(cmd.Environ(), environment...), env...)
	return cmd
}

func shell(dir, line string, env ...string) (string, error) {
	output, err := shellCommand(dir, line, env...).CombinedOutput()
	return string(output), err
}

// run runs shell commands that must succeed.
func run(tb testing.TB, dir, line string, env ...string) string {
	tb.Helper()
	output, err := shell(dir, line, env...)
	if err != nil {
		tb.Fatalf("%s: %v\n%s", line, err, output)
	}
	return output
}

func must(tb testing.TB, err error) {
	tb.Helper()
	if err != nil {
		tb.Fatal(err)
	}
}

func needGit(tb testing.TB) {
	tb.Helper()
	if _, err := exec.LookPath("git"); err != nil {
		tb.Skip("git is not installed")
	}
}

func write(path, text string) error {
	return errors.Join(os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, []byte(text), 0o644))
}

// writeModule makes dir a user's module that has the checkout as a tool, with nothing to download.
func writeModule(dir string) error {
	own, err := os.ReadFile(filepath.Join(checkout, "go.mod"))
	if err != nil {
		return err
	}
	file, err := modfile.Parse("go.mod", own, nil)
	if err != nil {
		return err
	}
	sums, sumErr := os.ReadFile(filepath.Join(checkout, "go.sum"))
	relative, relErr := filepath.Rel(dir, checkout)
	return errors.Join(sumErr, relErr,
		file.AddModuleStmt("example.com/author"), file.AddRequire(modulePath, "v0.0.0"),
		file.AddReplace(modulePath, "", filepath.ToSlash(relative), ""), file.AddTool(loader.Command),
		write(filepath.Join(dir, "go.mod"), string(modfile.Format(file.Syntax))), write(filepath.Join(dir, "go.sum"), string(sums)))
}

// filesIn reads a folder's files, leaving out those that Go ignores.
func filesIn(dir string) (map[string]string, error) {
	files := map[string]string{}
	err := fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		if entry.IsDir() && name != "." && strings.ContainsAny(entry.Name()[:1], "._") {
			return fs.SkipDir
		}
		// In a linked work tree .git is a file, and git would follow a copy of it into the real repository.
		if entry.Type().IsRegular() && name != "sfpugen" && name != ".git" {
			text, err := os.ReadFile(filepath.Join(dir, name))
			files[name] = string(text)
			return err
		}
		return nil
	})
	return files, err
}
