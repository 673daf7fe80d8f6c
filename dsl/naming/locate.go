package naming

import (
	"go/token"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/sfpugen/sfpugen/ir"
)

// A locator finds the statement that a frame was running.
type locator struct {
	sources Sources
	files   map[string]index // that of each file's folder
	// seen lists, in order of appearance, the program counters of the calls that look alike on one line.
	seen map[site][]uintptr
}

// A site is the calls on one line that a frame's names cannot tell apart. It holds the first of them.
type site struct {
	ir.Pos
	first call
}

// statements returns the author's statements on a stack, outermost first.
func (l *locator) statements(stack []ir.Frame) []*statement {
	var found []*statement
	for i := len(stack) - 1; i > 0; i-- {
		if s := l.statement(stack[i], shortName(stack[i-1].Function)); s != nil {
			found = append(found, s)
		}
	}
	return found
}

// line returns what the source says at a frame, or nothing if the frame is not in an author's code.
func (l *locator) line(frame ir.Frame) line {
	if frame.Package() == ir.DSLPackage || frame.Package() == "reflect" {
		return line{}
	}
	if l.files[frame.File] == nil {
		l.files[frame.File] = indexOf(l.sources.beside(frame))
	}
	return l.files[frame.File][ir.Pos{File: path.Base(frame.File), Line: frame.Line}]
}

func (l *locator) statement(frame ir.Frame, callee string) *statement {
	calls := l.line(frame).calls
	if len(calls) == 0 {
		return nil
	}
	inClosure := closureName.MatchString(frame.Function)
	calls = prefer(calls, func(c call) bool { return c.in.function.literal == inClosure })
	calls = prefer(calls, func(c call) bool { return c.callee == callee })
	// If no name matches, the call went through a variable.
	calls = prefer(calls, func(c call) bool { return !token.IsExported(c.callee) })
	// Frames have no column, but calls on one line run in the order of the index.
	at := site{frame.Pos, calls[0]}
	if !slices.Contains(l.seen[at], frame.PC) {
		l.seen[at] = append(l.seen[at], frame.PC)
	}
	return calls[slices.Index(l.seen[at], frame.PC)%len(calls)].in
}

var closureName = regexp.MustCompile(`\.func\d`)

// prefer keeps the calls that pass a test, if any does.
func prefer(calls []call, test func(call) bool) []call {
	if !slices.ContainsFunc(calls, test) {
		return calls
	}
	return slices.DeleteFunc(slices.Clone(calls), func(c call) bool { return !test(c) })
}

// shortName turns the runtime's "path/pkg.Type.Name[...]" into "Name".
func shortName(function string) string {
	function = strings.TrimSuffix(function, "[...]")
	return function[strings.LastIndexByte(function, '.')+1:]
}
