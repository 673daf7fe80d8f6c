package cli

import (
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/mod/modfile"

	"github.com/sfpugen/sfpugen/ir"
	"github.com/sfpugen/sfpugen/tools/sfpugen/loader"
)

// A module is the Go module around the current folder. Outside any, it is the zero module.
type module struct {
	root string
	own  bool // it is sfpugen's
	tool bool // it has a tool directive for this command
}

func currentModule() module {
	dir, err := os.Getwd()
	for ; err == nil; dir = filepath.Dir(dir) {
		if text, err := os.ReadFile(filepath.Join(dir, "go.mod")); err == nil {
			m := module{root: dir, own: modfile.ModulePath(text) == path.Dir(ir.DSLPackage)}
			if file, err := modfile.Parse("go.mod", text, nil); err == nil {
				m.tool = slices.ContainsFunc(file.Tool, func(tool *modfile.Tool) bool { return tool.Path == loader.Command })
			}
			return m
		}
		if dir == filepath.Dir(dir) {
			break
		}
	}
	return module{}
}

// commandLine spells a call of this command so that it can be pasted into a shell in the current folder.
func (m module) commandLine(args ...string) string {
	program := []string{"sfpugen"}
	if here, _ := os.Getwd(); m.own && here == m.root {
		program = []string{"go", "run", "./tools/sfpugen"}
	} else if m.own {
		program = []string{"go", "run", loader.Command}
	} else if m.tool {
		program = []string{"go", "tool", "sfpugen"}
	}
	return shellLine(append(program, args...)...)
}

var plainWord = regexp.MustCompile(`^[\w./=:@+,-]+$`)

func shellLine(words ...string) string {
	quoted := make([]string, len(words))
	for i, word := range words {
		if quoted[i] = word; !plainWord.MatchString(word) {
			quoted[i] = "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
		}
	}
	return strings.Join(quoted, " ")
}
