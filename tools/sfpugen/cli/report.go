package cli

import (
	"github.com/sfpugen/sfpugen/dsl/compile"
	"github.com/sfpugen/sfpugen/dsl/contract"
	"github.com/sfpugen/sfpugen/ir/ulp/sweep"
)

// breaches words the failures of contracts, each with the command that shows more.
func (s *session) breaches(found []contract.Failure, m module, patterns []string) []failure {
	failures := []failure{}
	for _, breach := range found {
		f := s.failureAt(breach.Pos, breach.Message)
		if f.Kind = breach.Kind; breach.Routine != nil {
			f.Explain = m.commandLine(append(explainArgs(breach.Routine, breach.Input), patterns...)...)
		}
		failures = append(failures, f)
	}
	return failures
}

func explainArgs(r *compile.Routine, input *sweep.Outcome) []string {
	args := []string{"explain", r.Kernel.Name, "-arch", r.Program.Chip.Name, "-dst", r.Program.Dst.String()}
	if r.Symbol != nil {
		args = append(args, "-function", r.Symbol.Name)
	}
	if r.Program.Variant != "" && r.Symbol == nil {
		args = append(args, "-variant", string(r.Program.Variant))
	}
	if input != nil {
		args = append(args, input.Input().Flags(r.Program.Inputs())...)
	}
	return args
}
