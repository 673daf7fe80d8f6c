package loader

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"go/ast"
	"go/importer"
	"go/parser"
	"go/token"
	"go/types"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/tools/go/packages"

	"github.com/sfpugen/sfpugen/ir"
)

// Marks of the errors for an argument that names no package, and for packages with no kernel.
var (
	ErrPattern   = errors.New("cannot load the package")
	ErrNoKernels = errors.New("exports no kernel")
)

// find lists the variables of the named packages that may hold kernels.
func (p *Program) find(ctx context.Context, patterns []string) error {
	if _, err := exec.LookPath("go"); err != nil {
		return errors.New("kernels in a package of your own are built with the go command, which is not on PATH")
	}
	patterns, err := asPatterns(p.dir, patterns)
	if err != nil {
		return err
	}
	// One call of the go command lists the packages and compiles them, which its cache makes quick.
	const listed = packages.NeedName | packages.NeedFiles | packages.NeedModule | packages.NeedImports | packages.NeedDeps
	config := &packages.Config{Context: ctx, Dir: p.dir, Env: forThisMachine(os.Environ()), Mode: listed | packages.NeedExportFile}
	roots, err := packages.Load(config, patterns...)
	if err == nil && len(roots) == 0 { // when it compiles, Load drops the go command's reason
		config.Mode = listed
		_, err = packages.Load(config, patterns...)
	}
	if err != nil {
		_, message, _ := strings.Cut(err.Error(), "stderr: ")
		return fmt.Errorf("%w: %s", ErrPattern, strings.TrimSpace(cmp.Or(message, err.Error())))
	}
	if err := graphErrors(p.dir, roots); err != nil {
		return err
	}

	p.linked.Files = filesOnDSL(roots)
	wildcard := slices.ContainsFunc(patterns, func(pattern string) bool { return strings.Contains(pattern, "...") })
	slices.SortFunc(roots, func(a, b *packages.Package) int { return cmp.Compare(a.PkgPath, b.PkgPath) })
	for _, pkg := range roots {
		err = errors.Join(err, p.add(pkg, wildcard))
	}
	if err == nil && p.exporters == nil {
		err = errors.Join(append(p.Notes, noKernels(strings.Join(patterns, " ")))...)
	}
	return err
}

// asPatterns mends the two usual ways to misname a package: a bare folder, and one of its files.
func asPatterns(dir string, args []string) ([]string, error) {
	patterns := slices.Clone(args)
	for i, arg := range args {
		if strings.HasPrefix(arg, "-") || arg == "" {
			return nil, fmt.Errorf("%w %q: name a folder, as in ./kernels, or an import path", ErrPattern, arg)
		}
		if strings.HasSuffix(arg, ".go") {
			arg = filepath.Dir(arg)
			patterns[i] = arg
		}
		info, err := os.Stat(filepath.Join(dir, strings.TrimSuffix(arg, "/...")))
		if err == nil && info.IsDir() && !filepath.IsAbs(arg) && !strings.HasPrefix(arg, ".") {
			patterns[i] = "./" + arg
		}
	}
	return patterns, nil
}

func noKernels(where string) error {
	return fmt.Errorf("%s %w: declare one as var Name = dsl.Define(dsl.Kernel{...})", where, ErrNoKernels)
}

func (p *Program) add(pkg *packages.Package, wildcard bool) error {
	e := exporter{path: pkg.PkgPath, dir: pkg.Dir}
	if pkg.Module != nil && pkg.Module.Main {
		e.module = pkg.Module.Path
	}
	var unusable, unexported []error
	hasList := false
	files := token.NewFileSet()
	scope, err := declarations(pkg, files)
	if err != nil {
		return err
	}
	for _, name := range scope.Names() {
		object := scope.Lookup(name)
		at := files.Position(object.Pos())
		v := Variable{Package: pkg.PkgPath, Name: name, File: at.Filename, Line: at.Line}
		_, isVariable := object.(*types.Var)
		_, isType := object.(*types.TypeName)
		typed := isVariable && holds(object.Type(), false)
		switch {
		case object.Exported() && !isType && yields(object.Type()):
			unusable = append(unusable, v.errorf("what %s hands out is left out, unless an exported variable holds it too", name))
		case typed && pkg.Name == "main":
			unusable = append(unusable, v.errorf("%s is left out, as package main cannot be imported: move it to another package", name))
		case typed && !object.Exported() && strings.HasSuffix(object.Type().String(), "*"+ir.DSLPackage+".Kernel"):
			unexported = append(unexported, v.errorf("%s is left out, as it is not exported: begin its name with a capital letter", name))
		case isVariable && object.Exported() && pkg.Name != "main" && p.linked.Files[pkg.PkgPath] != nil && holds(object.Type(), true):
			e.variables = append(e.variables, v)
			hasList = hasList || typed && types.Unalias(object.Type()).String() != "*"+ir.DSLPackage+".Kernel"
		}
	}
	if !hasList { // a list may well hold the unexported ones
		unusable = append(unusable, unexported...)
	}
	if e.variables == nil && !wildcard {
		return cmp.Or(errors.Join(unusable...), noKernels(pkg.PkgPath))
	}
	if p.Notes = append(p.Notes, unusable...); e.variables != nil {
		p.exporters = append(p.exporters, e)
	}
	return nil
}

// declarations gives the types of a package's own names, unexported ones too. The package is known to compile.
func declarations(pkg *packages.Package, files *token.FileSet) (*types.Scope, error) {
	var syntax []*ast.File
	for _, name := range pkg.GoFiles {
		file, err := parser.ParseFile(files, name, nil, parser.SkipObjectResolution)
		if err != nil {
			return nil, err
		}
		syntax = append(syntax, file)
	}
	compiled := func(path string) (io.ReadCloser, error) { return os.Open(pkg.Imports[path].ExportFile) }
	config := types.Config{Importer: importer.ForCompiler(files, "gc", compiled), IgnoreFuncBodies: true, FakeImportC: true}
	checked, err := config.Check(pkg.PkgPath, files, syntax, nil)
	return checked.Scope(), err
}

func filesOnDSL(graph []*packages.Package) map[string][]string {
	files := map[string][]string{}
	for pkg := range packages.Postorder(graph) {
		for _, imported := range pkg.Imports {
			if imported.PkgPath == ir.DSLPackage || files[imported.PkgPath] != nil {
				files[pkg.PkgPath] = pkg.GoFiles
			}
		}
	}
	return files
}

// graphErrors reports packages that cannot be found, imported or compiled.
func graphErrors(dir string, graph []*packages.Package) (err error) {
	for pkg := range packages.Postorder(graph) {
		for _, e := range pkg.Errors {
			if untidy.MatchString(e.Msg) {
				return errors.New("go.sum lacks entries for what the package imports: run go mod tidy")
			}
			if e.Pos == "" && pkg.GoFiles == nil {
				return fmt.Errorf("%w %s: %s", ErrPattern, pkg.ID, e.Msg)
			}
			err = errors.Join(err, compilerErrors(dir, strings.TrimPrefix(e.Error(), "-: ")))
		}
	}
	return err
}

// compilerErrors splits what the go command printed into one error for each place.
func compilerErrors(dir, output string) error {
	var messages []string
	for line := range strings.Lines(output) {
		switch {
		case strings.HasPrefix(line, "# "), strings.HasPrefix(line, "go: downloading "):
		case messages != nil && !position.MatchString(line):
			messages[len(messages)-1] += line
		default:
			messages = append(messages, line)
		}
	}
	var all []error
	for _, message := range messages {
		all = append(all, located(dir, strings.TrimSpace(message)))
	}
	return errors.Join(all...)
}

var position = regexp.MustCompile(`^(\S.*?\.go):(\d+)(?::\d+)?: `)

// located turns "file.go:line:column: message" into an error at that line.
func located(dir, message string) error {
	match := position.FindStringSubmatch(message)
	if match == nil {
		return errors.New(message)
	}
	file := match[1]
	if !filepath.IsAbs(file) {
		file = filepath.Join(dir, file)
	}
	return errorAt(file, match[2], message[len(match[0]):])
}

func errorAt(file, digits, message string) error {
	line, _ := strconv.Atoi(digits) // the patterns let only digits through
	return ir.Errorf(ir.Pos{File: filepath.ToSlash(file), Line: line}, "%s", message)
}
