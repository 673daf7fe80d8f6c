package loader

import (
	"fmt"
	"path/filepath"
	"strings"

	"github.com/dave/jennifer/jen"
)

// An exporter is a package with variables that may hold kernels.
type exporter struct {
	path, dir string
	module    string // its module's path, if that is one of the user's own
	variables []Variable
}

// sources returns the temporary program's Go files, by the names that they stand in for.
func (p *Program) sources(mainFile string) map[string]*jen.File {
	self, sources := Command+"/loader", map[string]*jen.File{}
	var lists []jen.Code
	for i, e := range p.exporters {
		list := jen.Index().Qual(self, "Variable").ValuesFunc(func(list *jen.Group) {
			for _, v := range e.variables {
				list.Values(jen.Dict{
					jen.Id("Package"): jen.Lit(v.Package), jen.Id("Name"): jen.Lit(v.Name),
					jen.Id("File"): jen.Lit(v.File), jen.Id("Line"): jen.Lit(v.Line),
					jen.Id("Value"): jen.Qual(v.Package, v.Name),
				})
			}
		})
		// No one place may import from two internal folders, so a package beside each passes the list outwards.
		for path, name := e.path, fmt.Sprint("_sfpugen", i); e.module != ""; {
			at := strings.LastIndex(path+"/", "/internal/")
			if at < len(e.module) {
				break
			}
			path = path[:at]
			bridge := newFile("bridge")
			bridge.Var().Id("Variables").Op("=").Add(list)
			sources[filepath.Join(e.dir, strings.Repeat("../", strings.Count(e.path[at:], "/")), name, "bridge.go")] = bridge
			list = jen.Qual(path+"/"+name, "Variables")
		}
		lists = append(lists, list)
	}
	sources[mainFile] = newFile("main")
	sources[mainFile].Func().Id("main").Params().Block(
		jen.Qual(Command+"/cli", "MainLinked").Call(jen.Qual(self, "Linked").Values(jen.Dict{
			jen.Id("Variables"): jen.Qual("slices", "Concat").Call(lists...),
			jen.Id("Files"):     jen.Op(fmt.Sprintf("%#v", p.linked.Files)),
		})),
	)
	return sources
}

func newFile(pkg string) *jen.File {
	file := jen.NewFile(pkg)
	file.PackagePrefix = "pkg"
	return file
}
