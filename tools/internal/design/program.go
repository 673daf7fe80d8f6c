package design

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/sfpugen/sfpugen/arch"
	"github.com/sfpugen/sfpugen/dsl"
	"github.com/sfpugen/sfpugen/dsl/fitting"
	"github.com/sfpugen/sfpugen/ir/eval"
)

// A program is a kernel's body, as lines of Go. It can run them, and print them.
type program struct {
	operands int
	chips    []*arch.Chip
	shared   []*node   // the lines that every chip has
	own      [][]*node // by chip: its further lines, the last of which it returns
}

// newProgram lays out each chip's result. A node gets a line if it has a name, several uses or several results.
func newProgram(operands int, chips []*arch.Chip, results []*node) *program {
	p := &program{operands: operands, chips: chips}
	uses, onChips := map[uint64]int{}, map[uint64]int{}
	for _, result := range results {
		here := map[uint64]int{}
		for _, n := range ordered(result) {
			onChips[n.hash]++
			for _, arg := range n.args {
				if here[arg.hash]++; n.kind == part {
					here[arg.hash]++
				}
				uses[arg.hash] = max(uses[arg.hash], here[arg.hash])
			}
		}
	}
	for i, result := range results {
		var own []*node
		for _, n := range ordered(result) {
			switch isResult := n.hash == result.hash; {
			case isResult:
				own = append(own, n)
			case n.kind != call || n.name == "" && uses[n.hash] < 2:
			case onChips[n.hash] < len(results):
				own = append(own, n)
			case i == 0:
				p.shared = append(p.shared, n)
			}
		}
		p.own = append(p.own, own)
	}
	return p
}

// body returns the function for dsl.Kernel.
func (p *program) body() any {
	run := func(operands ...float) float {
		chip := max(slices.Index(p.chips, operands[0].Target().Chip), 0)
		return execute(slices.Concat(p.shared, p.own[chip]), operands, nil)
	}
	if p.operands == 2 {
		return func(x, y float) float { return run(x, y) }
	}
	return func(x float) float { return run(x) }
}

var floatType, integerType = reflect.TypeFor[float](), reflect.TypeFor[integer]()

// execute makes the calls of some lines in the order in which Go would, since the scheduler's luck depends on it.
func execute(lines []*node, operands []float, coefficients []float64) float {
	done := map[uint64][]reflect.Value{}
	var results func(n *node) []reflect.Value
	argument := func(n *node, want reflect.Type) reflect.Value {
		switch value := n.value; n.kind {
		case coefficient:
			return reflect.ValueOf(operands[0].Const(coefficients[int(value)]))
		case constant:
			switch want {
			case floatType:
				return reflect.ValueOf(operands[0].Const(value))
			case integerType:
				return reflect.ValueOf(operands[0].Bits().Const(int(value)))
			}
			return reflect.ValueOf(value).Convert(want)
		}
		return results(n)[0].Convert(want) // a Float and an Int differ only in name
	}
	results = func(n *node) []reflect.Value {
		switch {
		case n.kind == operand:
			return []reflect.Value{reflect.ValueOf(operands[int(n.value)])}
		case n.kind == part:
			return results(n.args[0])[int(n.value):]
		case n.kind == call && done[n.hash] == nil:
			for _, arg := range n.args {
				results(arg)
			}
			fn, args := reflect.ValueOf(n.op.fn), make([]reflect.Value, len(n.args))
			for i, arg := range n.args {
				args[i] = argument(arg, fn.Type().In(i))
			}
			done[n.hash] = fn.Call(args)
		}
		return done[n.hash]
	}
	for _, line := range lines {
		results(line)
	}
	return argument(lines[len(lines)-1], floatType).Interface().(float)
}

// evaluate returns the bits that a chip gives a node, for a word of x in each lane, and perhaps one of y.
func evaluate(n *node, chip *arch.Chip, in ...[]uint32) []uint32 {
	out := make([]uint32, len(in[0]))
	p := program{operands: len(in), own: [][]*node{{n.on(chip)}}}
	built, err := (&dsl.Kernel{Name: "design", Body: p.body()}).With(fitting.Trial{Draft: true}).Build(dsl.Target{Chip: chip, Dst: dsl.FP32})
	if err == nil {
		e := eval.New(built)
		e.Raw = true
		err = e.Run(in, out)
	}
	if err != nil { // as for a constant that fp32 cannot hold: such a design is wrong everywhere
		return slices.Repeat([]uint32{math.Float32bits(float32(math.NaN()))}, len(out))
	}
	return out
}

// A printer spells lines of Go.
type printer struct {
	text  strings.Builder
	names map[uint64]string
	taken map[string]bool
	all   []*node // every node of the program
}

func (w *printer) fresh(name string) string {
	unique := name
	for i := 2; w.taken[unique]; i++ {
		unique = name + strconv.Itoa(i)
	}
	w.taken[unique] = true
	return unique
}

// statements prints the program as the inside of a function.
func (p *program) statements(tables map[uint64]string, reserved ...string) string {
	w := &printer{names: map[uint64]string{}, taken: map[string]bool{"x": true, "y": p.operands > 1}}
	for _, name := range reserved {
		w.taken[name] = true
	}
	w.all = ordered(slices.Concat(p.own...)...)
	w.lines(p.shared, tables)
	last := p.own[len(p.own)-1]
	for i, own := range p.own {
		w.all = ordered(own...)
		if i == len(p.own)-1 {
			w.returning(own, tables)
		} else if own[len(own)-1].hash != last[len(last)-1].hash {
			inner := &printer{names: maps.Clone(w.names), taken: maps.Clone(w.taken), all: w.all}
			inner.returning(own, tables)
			fmt.Fprintf(&w.text, "if x.Target().Chip == %s {\n%s}\n", chipName(p.chips[i]), inner.text.String())
		}
	}
	return w.text.String()
}

func (w *printer) returning(lines []*node, tables map[uint64]string) {
	w.lines(lines[:len(lines)-1], tables)
	result := lines[len(lines)-1]
	text := w.expression(result, floatType, tables)
	if result.kind == constant {
		text = "x.Const(" + text + ")"
	}
	fmt.Fprintf(&w.text, "return %s%s\n", text, comment(result.note))
}

func comment(note string) string {
	if note == "" {
		return ""
	}
	return " // " + note
}

func (w *printer) lines(lines []*node, tables map[uint64]string) {
	for _, n := range lines {
		results := reflect.TypeOf(n.op.fn).NumOut()
		text, names := w.expression(n, nil, tables), slices.Repeat([]string{"_"}, results)
		for _, user := range w.all {
			if user.kind == part && user.args[0].hash == n.hash {
				w.names[user.hash] = w.fresh(user.name)
				names[int(user.value)] = w.names[user.hash]
			}
		}
		if results == 1 {
			names[0] = w.fresh(cmp.Or(n.name, n.fallback, "term"))
			w.names[n.hash] = names[0]
		}
		fmt.Fprintf(&w.text, "%s := %s%s\n", strings.Join(names, ", "), text, comment(n.note))
	}
}

// expression spells a node as a value of a type, or with a nil type as it is.
func (w *printer) expression(n *node, want reflect.Type, tables map[uint64]string) string {
	text, has := w.names[n.hash], floatType
	switch n.kind {
	case constant:
		return goNumber(n.value, want)
	case coefficient:
		return fmt.Sprintf("c[%v]", n.value)
	case operand:
		text = n.name
	case part:
		has = reflect.TypeOf(n.args[0].op.fn).Out(int(n.value))
	default:
		has = reflect.TypeOf(n.op.fn).Out(0)
	}
	if text == "" {
		var args []string
		for i, arg := range n.args {
			args = append(args, w.expression(arg, reflect.TypeOf(n.op.fn).In(i), tables))
			// Go can choose Select's type only by a vector.
			if arg.kind == constant && n.op == opSelect && i == 2 {
				args[i] = "x.Const(" + args[i] + ")"
			}
		}
		if text = n.op.text + "("; n.table != nil {
			text = tables[n.table.hash()] + ".At("
		} else if strings.Contains(n.op.text, "(") { // it has a first argument of its own
			text = n.op.text
		}
		text += strings.Join(args, ", ") + ")"
	}
	if has == floatType && want == integerType {
		return text + ".Bits()"
	} else if has == integerType && want == floatType {
		return text + ".AsFloat()"
	}
	return text
}

// goNumber spells a constant that the DSL will read as the given type.
func goNumber(v float64, as reflect.Type) string {
	fraction, exponent := math.Frexp(v)
	switch {
	case math.IsInf(v, 0):
		return fmt.Sprintf("math.Inf(%v)", math.Copysign(1, v))
	case v == 0 && math.Signbit(v):
		return "math.Copysign(0, -1)"
	case as == integerType && v > 255:
		return fmt.Sprintf("%#x", int64(v))
	case math.Abs(fraction) == 0.5 && (exponent > 10 || exponent < -6):
		return fmt.Sprintf("%s0x1p%d", strings.TrimSuffix(fmt.Sprint(2*fraction), "1"), exponent-1)
	}
	return strconv.FormatFloat(v, 'g', -1, 32)
}

func chipName(chip *arch.Chip) string {
	if chip == arch.Blackhole {
		return "Blackhole"
	}
	return "WormholeB0"
}
