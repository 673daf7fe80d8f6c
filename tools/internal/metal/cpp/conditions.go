package cpp

import (
	"go/ast"
	"go/parser"
	"go/token"
	"regexp"
	"slices"
)

// A truth is a condition's value, as far as it is known. Then min is "and", max is "or", and minus is "not".
type truth int

const (
	no truth = iota - 1
	unknown
	yes
)

// conditions follows a file's #if directives.
type conditions struct {
	known map[string]bool
	open  []condition
}

type condition struct{ current, anyEarlier truth }

var directive = regexp.MustCompile(`^#\s*(\w+)(.*)`)

func (c *conditions) follow(line string) {
	parts := directive.FindStringSubmatch(line)
	if parts == nil {
		return
	}
	keyword, rest, last := parts[1], parts[2], len(c.open)-1
	switch {
	case keyword == "if" || keyword == "ifdef":
		c.open = append(c.open, condition{c.judge(rest), no})
	case keyword == "ifndef":
		c.open = append(c.open, condition{-c.judge(rest), no})
	case last < 0:
	case keyword == "elif" || keyword == "else":
		own, earlier := yes, max(c.open[last].current, c.open[last].anyEarlier)
		if keyword == "elif" {
			own = c.judge(rest)
		}
		c.open[last] = condition{min(own, -earlier), earlier}
	case keyword == "endif":
		c.open = c.open[:last]
	}
}

func (c *conditions) skipping() bool {
	return slices.ContainsFunc(c.open, func(open condition) bool { return open.current == no })
}

// judge leans on Go's parser, as these conditions read the same in both languages.
func (c *conditions) judge(text string) truth {
	expr, err := parser.ParseExpr(text)
	if err != nil {
		return unknown
	}
	return c.value(expr)
}

func (c *conditions) value(expr ast.Expr) truth {
	switch e := expr.(type) {
	case *ast.Ident:
		if defined, known := c.known[e.Name]; known && defined {
			return yes
		} else if known {
			return no
		}
	case *ast.CallExpr:
		if name, ok := e.Fun.(*ast.Ident); ok && name.Name == "defined" && len(e.Args) == 1 {
			return c.value(e.Args[0])
		}
	case *ast.ParenExpr:
		return c.value(e.X)
	case *ast.UnaryExpr:
		if e.Op == token.NOT {
			return -c.value(e.X)
		}
	case *ast.BinaryExpr:
		switch e.Op {
		case token.LAND:
			return min(c.value(e.X), c.value(e.Y))
		case token.LOR:
			return max(c.value(e.X), c.value(e.Y))
		}
	}
	return unknown
}
