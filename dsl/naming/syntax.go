package naming

import (
	"cmp"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/sfpugen/sfpugen/ir"
)

// A statement is what naming needs to know of one Go statement that makes calls.
type statement struct {
	function *function
	// targets names what the statement sets, in order; "" stands for a result with no name.
	targets []string
	// tuple says that the targets take the results of one call.
	tuple   bool
	returns bool
	// stem names intermediate values when there is no target.
	stem string
	// loop holds the names of a Loop's scalar and of the variables that it carries.
	loop    []string
	comment *string // shared by the statements of one line
}

// testStem is the stem of a statement that only tests something.
const testStem = "test"

type function struct {
	literal bool
	doc     string
	params  []string
	// results gives the position in which each variable is returned.
	results map[string]int
	named   []string
}

// A call is a statement's call of a named function.
type call struct {
	callee string
	in     *statement
	end    token.Pos
}

// A line is the calls that the runtime reports at one line, in the order in which they run, and their constant arguments.
type line struct {
	calls     []call
	constants []spelling
}

// An index holds the lines of one folder's files, by file name and number.
type index map[ir.Pos]line

var indexes sync.Map // a folder's source texts to func() index

func indexOf(texts Sources) index {
	build, _ := indexes.LoadOrStore(fmt.Sprint(texts), sync.OnceValue(func() index { return parse(texts) }))
	return build.(func() index)()
}

func parse(texts Sources) index {
	positions, byPackage, lines := token.NewFileSet(), map[string][]*ast.File{}, index{}
	for _, name := range slices.Sorted(maps.Keys(texts)) {
		if syntax, err := parser.ParseFile(positions, name, texts[name], parser.ParseComments|parser.SkipObjectResolution); err == nil {
			byPackage[syntax.Name.Name] = append(byPackage[syntax.Name.Name], syntax)
		}
	}
	for _, files := range byPackage {
		info := evaluate(positions, files)
		for _, syntax := range files {
			x := &indexer{file: positions.File(syntax.Pos()), info: info, lines: lines}
			x.readComments(syntax, texts[x.file.Name()])
			ast.Walk(visitor{indexer: x}, syntax)
		}
	}
	for _, l := range lines {
		slices.SortFunc(l.calls, func(a, b call) int { return cmp.Compare(a.end, b.end) })
	}
	return lines
}

// An indexer adds one file to an index.
type indexer struct {
	file            *token.File
	info            *types.Info
	lines           index
	trailing, above map[int]*string
}

func (x *indexer) readComments(syntax *ast.File, text string) {
	x.trailing, x.above = map[int]*string{}, map[int]*string{}
	for _, group := range syntax.Comments {
		comment := strings.Join(strings.Fields(group.Text()), " ")
		if comment == "" {
			continue
		}
		before := text[:x.file.Offset(group.Pos())]
		if strings.TrimSpace(before[strings.LastIndexByte(before, '\n')+1:]) != "" {
			x.trailing[x.line(group.Pos())] = &comment
		} else {
			x.above[x.line(group.End())+1] = &comment
		}
	}
}

func (x *indexer) line(pos token.Pos) int { return x.file.Line(pos) }

// A visitor knows the function and the statement around a node.
type visitor struct {
	*indexer
	function  *function
	statement *statement
}

func (v visitor) Visit(node ast.Node) ast.Visitor {
	switch n := node.(type) {
	case *ast.FuncDecl:
		v.function, v.statement = newFunction(n.Type), nil
		v.function.doc = n.Doc.Text()
		delete(v.above, v.line(n.Pos())) // its doc is not about a statement on the same line
	case *ast.FuncLit:
		v.function, v.statement = newFunction(n.Type), nil
		v.function.literal = true
	case *ast.ValueSpec, ast.Stmt:
		v.statement = v.describe(n)
		if names, values := assignments(n); v.statement != nil && len(values) > 1 && len(values) == len(names) {
			v.walkApart(names, values)
			return nil
		}
	case *ast.CallExpr:
		at := ir.Pos{File: v.file.Name(), Line: v.line(n.Lparen)}
		l := v.lines[at]
		l.constants = append(l.constants, constantArguments(n, v.info)...)
		if v.statement != nil && types.Universe.Lookup(nameOf(n.Fun)) == nil {
			l.calls = append(l.calls, call{nameOf(n.Fun), v.statement, n.Rparen})
		}
		v.lines[at] = l
	}
	return v
}

// walkApart takes "a, b = f(), g()" as one statement for each name.
func (v visitor) walkApart(names []string, values []ast.Expr) {
	for i, value := range values {
		v.statement = &statement{function: v.function, comment: v.statement.comment}
		v.statement.target(names[i], value)
		ast.Walk(v, value)
	}
}

// assignments returns the two sides of an assignment or a declaration.
func assignments(node ast.Node) (names []string, values []ast.Expr) {
	switch n := node.(type) {
	case *ast.AssignStmt:
		return namesOf(n.Lhs), n.Rhs
	case *ast.ValueSpec:
		return namesOf(n.Names), n.Values
	}
	return nil, nil
}

func newFunction(signature *ast.FuncType) *function {
	f := &function{params: fieldNames(signature.Params), named: fieldNames(signature.Results), results: map[string]int{}}
	for i, name := range f.named {
		f.results[name] = i
	}
	return f
}

func fieldNames(fields *ast.FieldList) []string {
	if fields == nil {
		return nil
	}
	var names []string
	for _, field := range fields.List {
		for _, name := range field.Names {
			names = append(names, nameOf(name))
		}
	}
	return names
}

func (v visitor) describe(node ast.Node) *statement {
	if v.function == nil {
		return nil
	}
	s := &statement{function: v.function}
	first, last := v.line(node.Pos()), v.line(node.End())
	for _, comment := range []*string{v.above[first], v.trailing[last], v.trailing[first]} {
		if comment != nil {
			s.comment = comment
		}
	}
	switch n := node.(type) {
	case *ast.AssignStmt, *ast.ValueSpec:
		s.assign(assignments(n))
	case *ast.ReturnStmt:
		for i, result := range n.Results {
			if name := nameOf(result); name != "" && len(n.Results) > 1 {
				v.function.results[name] = i
			}
		}
		names := make([]string, max(len(n.Results), len(v.function.named)))
		copy(names, v.function.named)
		s.assign(names, n.Results)
		s.returns = true
	case *ast.ExprStmt:
		if c, ok := n.X.(*ast.CallExpr); ok {
			s.control(c)
		}
	case *ast.IfStmt, *ast.CaseClause:
		s.stem = testStem
	}
	return s
}

func (s *statement) assign(names []string, values []ast.Expr) {
	if s.tuple = len(names) > len(values); s.tuple {
		s.targets = names
		return
	}
	for i, value := range values {
		s.target(names[i], value)
	}
}

// target lists the name if its expression can make a value; a struct's fields count one by one.
func (s *statement) target(name string, value ast.Expr) {
	switch e := bare(value).(type) {
	case *ast.CallExpr, *ast.BinaryExpr:
		s.targets = append(s.targets, name)
	case *ast.CompositeLit:
		for _, element := range e.Elts {
			if field, ok := element.(*ast.KeyValueExpr); ok {
				s.target(nameOf(field.Key), field.Value)
			} else {
				s.target(name, element)
			}
		}
	}
}

// control reads the DSL's own statements.
func (s *statement) control(c *ast.CallExpr) {
	switch callee := nameOf(c.Fun); {
	case callee == "Assign" && len(c.Args) == 2:
		s.targets = namesOf(c.Args[:1])
	case callee == "If" || callee == "Else":
		s.stem = testStem
	case callee == "Loop" && len(c.Args) >= 2:
		s.stem, s.loop = "trips", namesOf(c.Args[1:])
		if trip, ok := c.Args[1].(*ast.FuncLit); ok {
			s.loop[0] = strings.Join(fieldNames(trip.Type.Params), "")
		}
	}
}

// bare strips what makes no value: parentheses, & and *, indices, Bits and AsFloat.
func bare(e ast.Expr) ast.Expr {
	switch e := e.(type) {
	case *ast.ParenExpr:
		return bare(e.X)
	case *ast.UnaryExpr:
		return bare(e.X)
	case *ast.StarExpr:
		return bare(e.X)
	case *ast.IndexExpr:
		return bare(e.X)
	case *ast.IndexListExpr:
		return bare(e.X)
	case *ast.CallExpr:
		if method, ok := e.Fun.(*ast.SelectorExpr); ok && (method.Sel.Name == "Bits" || method.Sel.Name == "AsFloat") {
			return bare(method.X)
		}
	}
	return e
}

func nameOf(e ast.Expr) string {
	switch e := bare(e).(type) {
	case *ast.SelectorExpr:
		return e.Sel.Name
	case *ast.Ident:
		if e.Name != "_" {
			return e.Name
		}
	}
	return ""
}

func namesOf[E ast.Expr](exprs []E) []string {
	names := make([]string, len(exprs))
	for i, e := range exprs {
		names[i] = nameOf(e)
	}
	return names
}
