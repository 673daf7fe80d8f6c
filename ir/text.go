package ir

import (
	"fmt"
	"math"
	"strconv"
	"strings"
)

// Label is how text refers to the value: a constant by its number, anything else by its name.
func (v *Value) Label() string {
	switch {
	case v.Type != Cond && v.Written.Format != "":
		return v.Written.String()
	case v.Op == Const || v.Op == ScalarConst:
		return FormatBits(v.Aux, v.Type)
	case v.Name != "":
		return v.Name
	}
	return fmt.Sprintf("v%d", v.ID)
}

// Literal returns a phrase that is just some text.
func Literal(text string) Phrase { return Phrase{Format: strings.ReplaceAll(text, "%", "%%")} }

// Definition is a constant's label and, if that is a name, its number too.
func (v *Value) Definition() string {
	label := v.Label()
	if _, err := strconv.ParseFloat(label, 64); v.Op != Const || v.Written.Args != nil || err == nil || strings.HasPrefix(strings.TrimPrefix(label, "-"), "0x") {
		return label
	}
	return label + " = " + FormatBits(v.Aux, v.Type)
}

func (p Phrase) String() string {
	labels := make([]any, len(p.Args))
	for i, arg := range p.Args {
		labels[i] = arg.Label()
	}
	return strings.ReplaceAll(fmt.Sprintf(p.Format, labels...), "--", "")
}

// FormatBits prints 32 bits as the number that they are in the given type.
func FormatBits(bits uint32, t Type) string {
	f := float64(math.Float32frombits(bits))
	switch size := math.Abs(f); {
	case t == Float && size >= 1 && size <= 1<<24:
		return strconv.FormatFloat(f, 'f', -1, 32)
	case t == Float && bits<<9 == 0 && size != 0 && !math.IsInf(f, 0) && (size > 1 || size < 0x1p-10):
		return strconv.FormatFloat(f, 'x', -1, 32) // a power of two
	case t == Float && !math.IsNaN(f):
		return strconv.FormatFloat(f, 'g', -1, 32)
	case t != Float && int32(bits) > -1024 && int32(bits) < 1024:
		return fmt.Sprint(int32(bits))
	}
	return fmt.Sprintf("%#x", bits)
}

// IsConst reports whether the value is the vector constant with these bits.
func (v *Value) IsConst(bits uint32) bool { return v.Op == Const && v.Aux == bits }

// Expr prints the operation that computes the value.
func (v *Value) Expr() string {
	args := make([]string, len(v.Args))
	for i, arg := range v.Args {
		args[i] = arg.Label()
		if arg.Type == Cond {
			args[i] = arg.Expr()
		} else if v.Op == Mad && arg.Op == Neg {
			args[i] = "-" + arg.Args[0].Label() // the negation may have no instruction of its own to name it
		}
	}
	switch info := v.Op.Info(); {
	case v.Written.Format != "":
		return v.Written.String()
	case v.Op == Const || v.Op == ScalarConst:
		return v.Label()
	case v.Op == IAdd && v.Args[1].Op == Const && strings.HasPrefix(args[1], "-"):
		return fmt.Sprintf("%s(%s, %s)", ISub, args[0], args[1][1:])
	case v.Op == Input || v.Op == Param || v.Op == InitArgument:
		args = []string{fmt.Sprint(v.Aux)}
	case v.Op == Exit:
		args = args[:1]
	case v.Op == AddExponent:
		args = append(args, fmt.Sprint(int32(v.Aux)))
	case v.Op == Mad:
		return madExpr(v, args[0], args[1], args[2])
	case info.Infix != "":
		return args[0] + " " + info.Infix + " " + args[1]
	}
	return v.Op.String() + "(" + strings.Join(args, ", ") + ")"
}

func madExpr(v *Value, a, b, c string) string {
	const one, minusOne = 0x3f800000, 0xbf800000
	switch {
	case v.Args[2].IsConst(0):
		return a + " * " + b
	case v.Args[1].IsConst(one):
		return plus(c, a)
	case v.Args[1].IsConst(minusOne):
		return c + " - " + a
	}
	return plus(a+" * "+b, c)
}

func plus(a, b string) string {
	if size, negative := strings.CutPrefix(b, "-"); negative {
		return a + " - " + size
	}
	return a + " + " + b
}

// String is the program's text form: one value a line, with constants and conditions written in place.
func (p *Program) String() string {
	var text strings.Builder
	fmt.Fprintf(&text, "kernel %s %s %s\n", p.Name, p.Chip, strings.TrimSpace(p.Dst.String()+" "+string(p.Variant)))
	for _, body := range p.Bodies {
		body.write(&text)
	}
	return text.String()
}

func (b *Body) write(text *strings.Builder) {
	text.WriteString("body")
	if b.Label != "" {
		fmt.Fprintf(text, " %q", b.Label)
	}
	for _, guard := range b.Guards {
		text.WriteString(" if " + guard.Label())
	}
	text.WriteString("\n")
	indent := "  "
	for _, v := range b.Values {
		if v.Op == Const || v.Op == ScalarConst || v.Type == Cond {
			continue
		}
		if v.Op == EndLoop {
			indent = indent[2:]
		}
		line := v.Expr()
		if v.Type != None {
			line = fmt.Sprintf("%s %s = %s", v.Label(), v.Type, line)
		}
		fmt.Fprintf(text, "%-56s ; %s\n", indent+line, strings.TrimSpace(v.Pos().String()+" "+strings.Join(strings.Fields(v.Comment), " ")))
		if v.Op == Loop {
			indent += "  "
		}
	}
	fmt.Fprintf(text, "  return %s\n", b.Result.Label())
}
