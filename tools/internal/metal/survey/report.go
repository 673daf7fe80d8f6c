package survey

import (
	"math"
	"slices"

	"github.com/sfpugen/sfpugen/tools/internal/measure"
	"github.com/sfpugen/sfpugen/tools/internal/metal"
	"github.com/sfpugen/sfpugen/tools/internal/metal/bench"
)

// ReportVersion is the version of the JSON form of a Report.
const ReportVersion = 1

// A Report is what a survey found.
type Report struct {
	Version int       `json:"version"`
	Trees   []Tree    `json:"trees"`
	Ops     []*Entry  `json:"ops"`
	Skipped []Skipped `json:"skipped"`
	// SpeedUps has, for two trees, one summary for each chip and format, and then one for all of them together.
	SpeedUps []SpeedUp `json:"speed_ups,omitempty"`

	rows []row
}

// A Tree is one of the trees that were surveyed.
type Tree struct {
	Side string `json:"side,omitempty"`
	Name string `json:"name"`
	Root string `json:"root"`
	SFPI string `json:"sfpi"`
}

// A Place says which op, of which tree, on which chip and in which format.
type Place struct {
	Op   string `json:"op"`
	Side string `json:"side,omitempty"` // "before" or "after", if there are two trees
	Arch string `json:"arch"`
	Dst  string `json:"dst"`
}

// An Entry is the figures of one op.
type Entry struct {
	Place
	Call     string `json:"call"`
	Inputs   string `json:"inputs"`
	Coverage string `json:"coverage"`
	Cases    uint64 `json:"cases"`

	MaxULP       float64                  `json:"max_ulp"`
	Worst        *measure.Input           `json:"worst,omitempty"`
	Misrounded   uint64                   `json:"not_correctly_rounded"`
	WrongClasses uint64                   `json:"wrong_classes"`
	Wrong        map[string]measure.Group `json:"wrong"`

	// CyclesPerRow is tile cycles: those of the vector unit, or of the scalar core that feeds it if they are more.
	CyclesPerRow float64  `json:"cycles_per_row"`
	VectorCycles float64  `json:"vector_cycles_per_row"`
	CodeBytes    int      `json:"code_bytes"`
	Shared       Shared   `json:"shared"`
	Hazards      []string `json:"hazards,omitempty"`
	// Fault is the first thing that the op does wrong beside its results, such as ignoring a tile number.
	Fault string `json:"fault,omitempty"`
	// LoadMacro says that a card runs other and faster code, which is not modelled. Such an op has no speed-up.
	LoadMacro bool `json:"load_macro,omitempty"`

	// SpeedUp and Unchanged compare an entry of the tree after with that of the tree before.
	SpeedUp   float64 `json:"speed_up,omitempty"`
	Unchanged bool    `json:"unchanged,omitempty"`

	limits   string // on the operands, if there are any
	accuracy *measure.Report
}

// Shared is the state that an op touches, beyond what every op may.
type Shared struct {
	InitWrites string `json:"init_writes"`
	CallReads  string `json:"call_reads"`
	CallWrites string `json:"call_writes"`
}

// Skipped is an op that could not be run.
type Skipped struct {
	Place
	Reason string `json:"reason"`
}

// A SpeedUp has geometric means of the cycles before over the cycles after, for the ops that have a speed-up.
type SpeedUp struct {
	Arch    string `json:"arch,omitempty"`
	Dst     string `json:"dst,omitempty"`
	All     Mean   `json:"all"`
	Changed Mean   `json:"changed"` // the ops whose instructions or cycles differ
}

// A Mean is the geometric mean of some speed-ups, and 1 if there are none.
type Mean struct {
	Count int     `json:"count"`
	Mean  float64 `json:"geometric_mean"`
}

// A row is one trial's entry for each tree, which is nil where it could not be run.
type row struct {
	Place
	sides []*Entry
}

func newReport(options Options, trials []*trial) *Report {
	r, sides := &Report{Version: ReportVersion, Ops: []*Entry{}, Skipped: []Skipped{}}, []string{""}
	if len(options.Trees) > 1 {
		sides = []string{"before", "after"}
	}
	for side, tools := range options.Trees {
		r.Trees = append(r.Trees, Tree{sides[side], tools.Tree.String(), tools.Tree.Root, tools.Compiler.Version})
	}
	for _, t := range trials {
		row := row{Place{Op: t.op.Name, Arch: t.chip.Name, Dst: t.dst.String()}, make([]*Entry, len(sides))}
		for side, b := range t.builds {
			place := row.Place
			if place.Side = sides[side]; b.refusal != nil {
				r.Skipped = append(r.Skipped, Skipped{place, metal.Reason(b.refusal)})
				continue
			}
			entry := b.entry(place, t.op)
			if before := row.sides[0]; before != nil {
				if entry.Unchanged = t.unchanged(); !before.LoadMacro && !entry.LoadMacro {
					entry.SpeedUp = before.CyclesPerRow / entry.CyclesPerRow
				}
			}
			row.sides[side], r.Ops = entry, append(r.Ops, entry)
		}
		if slices.ContainsFunc(row.sides, func(e *Entry) bool { return e != nil }) {
			r.rows = append(r.rows, row)
		}
	}
	if len(sides) > 1 {
		for _, rows := range r.sections() {
			r.SpeedUps = append(r.SpeedUps, speedUpOf(rows[0].Arch, rows[0].Dst, rows))
		}
		r.SpeedUps = append(r.SpeedUps, speedUpOf("", "", r.rows))
	}
	return r
}

func (b build) entry(place Place, op *Op) *Entry {
	a := b.accuracy
	e := &Entry{
		Place: place, Call: op.described(), Inputs: a.Inputs, Coverage: a.Coverage, Cases: a.Cases,
		MaxULP: a.MaxULP, Misrounded: *a.Misrounded, WrongClasses: a.WrongClasses, Wrong: a.Wrong,
		CyclesPerRow: b.cost.TileCycles, VectorCycles: b.cost.CyclesPerRow, CodeBytes: b.cost.CodeBytes,
		Hazards: b.cost.Hazards, Fault: b.fault, LoadMacro: b.loadMacro, accuracy: a,
	}
	if !op.domain.All() {
		e.limits = op.domain.String()
	}
	if len(a.Worst) > 0 {
		e.Worst = &a.Worst[0]
	}
	init, call := b.stream.Init.Effects(), b.stream.Call.Effects()
	// The general registers are scratch space, unless the init leaves the call something in them.
	scratch := bench.Shared{Registers: bench.General &^ (init.Writes.Registers & call.Reads.Registers), AddrModes: bench.KeepMode}
	e.Shared = Shared{
		InitWrites: init.Writes.Without(scratch).String(),
		CallReads:  call.Reads.Without(scratch).String(),
		CallWrites: call.Writes.Without(scratch).String(),
	}
	return e
}

// sections groups the rows by chip and format.
func (r *Report) sections() (sections [][]row) {
	for i, row := range r.rows {
		if i == 0 || row.Arch != r.rows[i-1].Arch || row.Dst != r.rows[i-1].Dst {
			sections = append(sections, nil)
		}
		sections[len(sections)-1] = append(sections[len(sections)-1], row)
	}
	return sections
}

func speedUpOf(chip, dst string, rows []row) SpeedUp {
	var all, changed int
	var logs float64
	for _, row := range rows {
		if after := row.sides[1]; after != nil && after.SpeedUp > 0 {
			if all, logs = all+1, logs+math.Log(after.SpeedUp); !after.Unchanged {
				changed++
			}
		}
	}
	mean := func(count int) Mean { return Mean{count, math.Exp(logs / float64(max(count, 1)))} }
	return SpeedUp{chip, dst, mean(all), mean(changed)}
}
