package design

import (
	"fmt"
	"go/format"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/sfpugen/sfpugen/dsl"
	"github.com/sfpugen/sfpugen/dsl/fitting"
	"github.com/sfpugen/sfpugen/ir"
	"github.com/sfpugen/sfpugen/ir/ulp"
	"github.com/sfpugen/sfpugen/tools/internal/fit"
	sheet "github.com/sfpugen/sfpugen/tools/internal/table"
)

// camel spells a name such as quick_gelu as Go would.
func camel(name string, exported bool) (text string) {
	for word := range strings.SplitSeq(name, "_") {
		if word != "" && (exported || text != "") {
			text += strings.ToUpper(word[:1]) + word[1:]
		} else {
			text += strings.ToLower(word)
		}
	}
	return text
}

// asWritten returns a number as Go reads it back from the source.
func asWritten(v float64) float64 {
	read, _ := strconv.ParseFloat(goNumber(v, nil), 64)
	return read
}

// declaration returns the table as the source declares it. An end at which its formula has no value is drawn in a little.
func (t *table) declaration(name string) (p dsl.Polynomial, record fitting.Record, err error) {
	p = dsl.Polynomial{Name: name, Of: parsed("%s", t.of).Func(), Degree: t.chain.steps}
	if t.relative {
		p.Weight = dsl.RelativeError
	}
	if !t.chain.isHorner() && t.coefficients != nil {
		p.Degree, p.Steps = 0, t.steps()
		for _, c := range t.coefficients {
			p.Start = append(p.Start, asWritten(c))
		}
	}
	for _, share := range []float64{0, 0x1p-12, 0x1p-7} {
		in := share * (t.on.Hi - t.on.Lo)
		p.On = ulp.Range{Lo: asWritten(t.on.Lo + in), Hi: asWritten(t.on.Hi - in)}
		if record, err = (*fitting.Table)(dsl.Fit(p)).Record(t.coefficients, nil); err == nil {
			break
		}
	}
	return p, record, err
}

func (t *table) declarable() bool {
	_, _, err := t.declaration(t.name)
	return err == nil
}

// wrapped lays out a comment.
func wrapped(text string) string {
	const width = 120
	lines := []string{"//"}
	for word := range strings.FieldsSeq(text) {
		if len(lines[len(lines)-1])+len(word) >= width {
			lines = append(lines, "//")
		}
		lines[len(lines)-1] += " " + word
	}
	return strings.Join(lines, "\n") + "\n"
}

func rangeText(r ulp.Range) string {
	end := func(v float64) string {
		if float64(float32(v)) == v && asWritten(v) != v && finite(v) { // the shortest decimal of fp32 is another float64
			return strconv.FormatFloat(v, 'x', -1, 64)
		} else if finite(v) && v != 0 {
			return strconv.FormatFloat(v, 'g', -1, 64)
		}
		return goNumber(v, nil)
	}
	return fmt.Sprintf("Range{Lo: %s, Hi: %s}", end(r.Lo), end(r.Hi))
}

// FileName is that of the Go file for a kernel. It has no underscore, to which Go gives meanings.
func FileName(kernel string) string {
	return strings.ToLower(strings.ReplaceAll(kernel, "_", "")) + ".go"
}

// Files returns the design's Go files, by name: the kernel and, if it has tables, their coefficients.
func (d *Design) Files(pkg string) (map[string][]byte, error) {
	name, stem := d.problem.Name, camel(d.problem.Name, false)
	var declarations string
	var records []fitting.Record
	variables, taken := map[uint64]string{}, &printer{taken: map[string]bool{}}
	for _, n := range ordered(slices.Concat(d.program.own...)...) {
		if t := n.table; t != nil && variables[t.hash()] == "" {
			suffix := taken.fresh(t.name)
			p, record, err := t.declaration(name + "_" + suffix)
			if err != nil {
				return nil, err
			}
			variables[t.hash()], records = stem+camel(suffix, true), append(records, record)
			declarations += t.source(variables[t.hash()], p)
		}
	}
	operands := []string{"x", "x, y"}[d.program.operands-1]
	text := d.kernelSource(stem+"Body") + declarations + "\n" +
		wrapped(fmt.Sprintf("%sBody computes %s as %s.", stem, d.problem.formula.Text(), d.Method)) + "//\n" +
		wrapped(fmt.Sprintf("Error: at most %s ULP (%s), of which rounding may take 0.5.%s", sheet.ULP(d.MaxULP), d.Coverage, d.caveats())) +
		fmt.Sprintf("func %sBody(%s Float) Float {\n%s}\n", stem, operands, d.program.statements(variables, "math", "kernels", "ulp"))
	source, err := format.Source([]byte("package " + pkg + "\n\n" + imports(text) + text))
	files := map[string][]byte{FileName(name): source}
	if err == nil && records != nil {
		file, text, err := fit.File(pkg, FileName(name), records)
		files[file] = []byte(text)
		return files, err
	}
	return files, err
}

var comments = regexp.MustCompile(`(?m)//.*$`)

func imports(text string) string {
	code, root := comments.ReplaceAllString(text, ""), strings.TrimSuffix(ir.DSLPackage, "/dsl")
	list := "import (\n"
	if strings.Contains(code, "math.") {
		list += "\"math\"\n\n"
	}
	if list += fmt.Sprintf(". %q\n", ir.DSLPackage); strings.Contains(code, "kernels.") {
		list += fmt.Sprintf("%q\n", ir.DSLPackage+"/kernels")
	}
	return list + fmt.Sprintf("%q\n)\n\n", root+"/ir/ulp")
}

func (d *Design) caveats() (text string) {
	if d.problem.Finite {
		text = " It gives junk for NaN, the infinities and inputs outside the formula's domain, and either zero for a zero."
	} else if !d.problem.X.All() || !d.problem.Y.All() {
		text = " It gives junk outside the contract's ranges, and for NaN."
	}
	if d.problem.Dst == dsl.BF16 {
		text += " Operands must be bf16, and not fp16."
	}
	return strings.Join(append([]string{text}, d.Caveats...), " ")
}

func (d *Design) kernelSource(body string) string {
	p, variable := d.problem, camel(d.problem.Name, true)+"Kernel"
	text := wrapped(fmt.Sprintf("%s was found by sfpugen design. It is yours to edit: sfpugen check holds it to its contract, and sfpugen fit refits its tables.", variable))
	text += fmt.Sprintf("var %s = Define(Kernel{\nName: %q,\nDoc: %q,\nBody: %s,\nDst: %s,\n", variable, p.Name, p.formula.Text()+".", body, strings.ToUpper(p.Dst.String()))
	if len(p.Chips) == 1 {
		text += fmt.Sprintf("Chip: %s,\n", chipName(p.Chips[0]))
	}
	var bounds, budgets []string
	for _, b := range d.Kernel.Contract.Accuracy {
		var fields []string
		for i, r := range []ulp.Range{b.X, b.Y} {
			if !r.All() {
				fields = append(fields, "XY"[i:i+1]+": "+rangeText(r))
			}
		}
		if fields = append(fields, fmt.Sprint("MaxULP: ", b.MaxULP)); b.EitherZero {
			fields = append(fields, "EitherZero: true")
		}
		bounds = append(bounds, "{"+strings.Join(fields, ", ")+"}")
	}
	accuracy := bounds[0]
	if len(bounds) > 1 {
		accuracy = "\n" + strings.Join(bounds, ",\n") + ",\n"
	}
	for i, chip := range p.Chips {
		budgets = append(budgets, fmt.Sprintf("%s: %v", chipName(chip), math.Ceil(d.Cycles[i]*8)/8))
	}
	const contract = "Contract: Contract{\nReference: ulp.MustFormula(%q),\nAccuracy: []Bound{%s},\nCycles: []CycleBudget{{%s}},\n},\n})\n"
	return text + fmt.Sprintf(contract, p.reference.Text(), accuracy, strings.Join(budgets, ", "))
}

func (t *table) source(variable string, p dsl.Polynomial) string {
	text := fmt.Sprintf("\n// %s is %v. The x of its formula is its own argument.\n", variable, t.chain)
	text += fmt.Sprintf("var %s = Fit(Polynomial{\nName: %q,\nOf: ulp.MustFunc(%q),\nOn: %s,\n", variable, p.Name, parsed("%s", t.of).Text(), rangeText(p.On))
	if t.relative {
		text += "Weight: RelativeError,\n"
	}
	if p.Steps == nil {
		return text + fmt.Sprintf("Degree: %d,\n})\n", p.Degree)
	}
	var start []string
	for _, c := range p.Start {
		start = append(start, goNumber(c, nil))
	}
	const steps = "Steps: func(x Float, c []float64) Float {\n%s},\nStart: []float64{%s},\n})\n"
	return text + fmt.Sprintf(steps, t.chain.program().statements(nil), strings.Join(start, ", "))
}
