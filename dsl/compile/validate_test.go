package compile_test

import (
	"regexp"
	"testing"

	"github.com/sfpugen/sfpugen/arch"
	. "github.com/sfpugen/sfpugen/dsl"
	"github.com/sfpugen/sfpugen/dsl/compile"
)

func TestBadDeclarationsAreRefused(t *testing.T) {
	template := func(params ...TemplateParam) Symbol { return Symbol{Template: params} }
	for want, k := range map[string]Kernel{
		"has the same name":                {Name: "first"},
		"already a symbol of kernel":       {Name: "k", Init: Symbol{Name: "calculate_first"}},
		"must be ASCII letters":            {Name: "a-b"},
		"cannot name a C\\+\\+":            {Name: "k", Functions: []Function{{Name: "double"}}},
		"must be a plain file name":        {Name: "k", Header: Header{File: "../k.h"}},
		"no quotes or spaces":              {Name: "k", Header: Header{Includes: []string{`a.h"`}}},
		"give both the same File":          {Name: "k", Header: Header{File: "ckernel_sfpu_FIRST.h"}},
		"with any defaults last":           {Name: "k", Entry: template(Iterations.Or("8"), FP32Dst)},
		"true, false or a number":          {Name: "k", Entry: template(Iterations.Or("8; x"))},
		"Contract.Registers is 9":          {Name: "k", Contract: Contract{Registers: 9}},
		"has Room 7":                       {Name: "k", Functions: []Function{{Name: "f", Room: 7}}},
		"MayUse\\[0\\] has an unknown Dst": {Name: "k", MayUse: []Allowance{{Dst: 9}}},
	} {
		k.Body = RoundToDst
		_, err := compile.All([]*Kernel{Define(Kernel{Name: "first", Body: Abs}), Define(k)}, arch.Chips, compile.Options{})
		if err == nil || !regexp.MustCompile(`^validate_test\.go:\d+: kernel [^\n]*`+want+`[^\n]*$`).MatchString(err.Error()) {
			t.Errorf("wanted %q once, got: %v", want, err)
		}
	}
}
