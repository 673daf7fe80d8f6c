package ir

import (
	"fmt"
	"path"
	"slices"
	"strings"
)

// DSLPackage is the package whose frames are never the author's.
const DSLPackage = "github.com/sfpugen/sfpugen/dsl"

// A Pos is a line of Go source. File is as the Go runtime reports it.
type Pos struct {
	File string
	Line int
}

// String gives file.go:line, with no folder.
func (p Pos) String() string {
	if p.File == "" {
		return "unknown position"
	}
	return fmt.Sprintf("%s:%d", path.Base(p.File), p.Line)
}

// A Frame is one Go call on the way to a DSL operation.
type Frame struct {
	Pos
	Function string  // as the runtime names it, with the package's import path
	PC       uintptr // tells apart calls on one line
}

// Package returns the import path of the frame's function.
func (f Frame) Package() string {
	name, _, _ := strings.Cut(f.Function, "[")
	folder, last := path.Split(name)
	last, _, _ = strings.Cut(last, ".")
	return folder + strings.ReplaceAll(last, "%2e", ".")
}

// Name returns the function that the frame is in, without its package or the suffixes of closures.
func (f Frame) Name() string {
	_, name := path.Split(strings.ReplaceAll(f.Function, "[...]", ""))
	parts := strings.Split(name, ".")[1:]
	// The compiler names a closure after the callers that it was inlined into, so only the last name is stable.
	for _, part := range slices.Backward(parts) {
		if strings.Trim(strings.TrimPrefix(part, "func"), "0123456789") != "" {
			name, _, _ = strings.Cut(part, "-")
			break
		}
	}
	return name
}

// Author returns the innermost frame outside the DSL.
func Author(stack []Frame) Frame {
	for _, frame := range stack {
		if frame.Package() != DSLPackage {
			return frame
		}
	}
	return Frame{}
}

// Pos returns the author's line that made the value.
func (v *Value) Pos() Pos { return Author(v.Stack).Pos }

// An Error is a mistake at a line of the author's source.
type Error struct {
	Pos     Pos
	Message string
}

// Errorf makes an Error.
func Errorf(pos Pos, format string, args ...any) *Error {
	return &Error{Pos: pos, Message: fmt.Sprintf(format, args...)}
}

func (e *Error) Error() string { return e.Pos.String() + ": " + e.Message }
