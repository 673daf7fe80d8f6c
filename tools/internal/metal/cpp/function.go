package cpp

import (
	"fmt"
	"slices"
	"strings"
)

// A Function is one that a file defines.
type Function struct {
	Name             string
	Template, Params Params
	Body             Tokens // with its braces
}

// A Param is a parameter of a function or of a template.
type Param struct{ Type, Name, Default string }

// Params is a list of parameters.
type Params []Param

func function(head, declarator, body Tokens) *Function {
	f := &Function{Name: declarator[0].Text, Params: params(declarator.List(1)), Body: body}
	if head.At(0) == "template" {
		f.Template = params(head.List(1))
	}
	return f
}

func params(list []Tokens) (all Params) {
	for i, ts := range list {
		var p Param
		if at := slices.IndexFunc(ts, func(t Token) bool { return t.Text == "=" }); at >= 0 {
			ts, p.Default = ts[:at], ts[at+1:].String()
		}
		for ts.At(0) == "[" { // an attribute
			ts = ts[min(ts.Closer(0)+1, len(ts)):]
		}
		if ts.At(0) == "const" {
			ts = ts[1:]
		}
		if last := len(ts) - 1; last > 0 && ts.At(last-1) != ":" {
			p.Type, p.Name = ts[:last].String(), ts.At(last)
		} else {
			p.Type, p.Name = ts.String(), fmt.Sprint("unnamed", i)
		}
		all = append(all, p)
	}
	return all
}

// Index returns the place of the parameter with a name, or -1.
func (ps Params) Index(name string) int {
	return slices.IndexFunc(ps, func(p Param) bool { return p.Name == name })
}

// Accept reports whether a call may pass so many arguments.
func (ps Params) Accept(count int) bool {
	return count == len(ps) || count < len(ps) && ps[count].Default != ""
}

func (ps Params) String() string {
	spelled := make([]string, len(ps))
	for i, p := range ps {
		if spelled[i] = p.Type + " " + p.Name; p.Default != "" {
			spelled[i] += " = " + p.Default
		}
	}
	return strings.Join(spelled, ", ")
}

// String is the function's signature.
func (f *Function) String() string {
	if f.Template == nil {
		return fmt.Sprintf("%s(%s)", f.Name, f.Params)
	}
	return fmt.Sprintf("template <%s> %s(%s)", f.Template, f.Name, f.Params)
}
