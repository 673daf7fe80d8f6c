// Asmgen writes the AVX2 and AVX-512 kernels of package lanes, from one description of each,
// into the current folder.
package main

import (
	"bytes"
	"fmt"
	"log"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/dave/jennifer/jen"
	"github.com/mmcloughlin/avo/attr"
	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/ir"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/pass"
	"github.com/mmcloughlin/avo/printer"
	"github.com/mmcloughlin/avo/reg"
)

var config = printer.Config{Name: "asmgen", Pkg: "lanes"}

func main() {
	files, err := generate()
	if err != nil {
		log.Fatal(err)
	}
	for name, text := range files {
		if err := os.WriteFile(name, text, 0o644); err != nil {
			log.Fatal(err)
		}
	}
}

func generate() (map[string][]byte, error) {
	files := map[string][]byte{}
	for set, wide := range map[string]bool{"AVX2": false, "AVX512": true} {
		base := strings.ToLower(set) + "_amd64"
		var err error
		if files[base+".s"], err = assembly(set, wide); err != nil {
			return nil, fmt.Errorf("%s: %w", set, err)
		}
		if files[base+".go"], err = declarations(set); err != nil {
			return nil, fmt.Errorf("%s: %w", set, err)
		}
	}
	return files, nil
}

func (k kernel) symbol(set string) string { return strings.ToLower(set) + k.name }

func assembly(set string, wide bool) ([]byte, error) {
	v := &builder{Context: build.NewContext(), wide: wide, constants: map[uint32]bool{}}
	for _, k := range kernels {
		v.function(k.symbol(set), k.tiers)
	}
	for _, bits := range slices.Sorted(maps.Keys(v.constants)) {
		v.StaticGlobal(constantName(bits))
		v.DataAttributes(attr.RODATA | attr.NOPTR)
		if wide {
			v.AppendDatum(operand.U32(bits))
			continue
		}
		for range v.lanesPerVector() / 2 {
			v.AppendDatum(operand.U64(uint64(bits)<<32 | uint64(bits)))
		}
	}
	file, err := v.Result()
	if err != nil {
		return nil, err
	}
	if err := pass.Concat(pass.Compile, pass.InstructionPass(checkRegisters)).Execute(file); err != nil {
		return nil, err
	}
	return printer.NewGoAsm(config).Print(file)
}

// checkRegisters catches avo handing an AVX2 kernel one of the registers that only AVX-512 has.
func checkRegisters(instruction *ir.Instruction) error {
	for _, r := range instruction.Registers() {
		if p := reg.ToPhysical(r); p != nil && p.Size() == reg.Y0.Size() && p.PhysicalIndex() > reg.Y15.PhysicalIndex() {
			return fmt.Errorf("%s uses %s: a kernel has too many live values", instruction.Opcode, r.Asm())
		}
	}
	return nil
}

// declarations returns the Go side of one set of kernels.
func declarations(set string) ([]byte, error) {
	file := jen.NewFile(config.Pkg)
	file.HeaderComment(config.GeneratedWarning())
	table := jen.Dict{}
	for _, k := range kernels {
		table[jen.Id(k.name)] = jen.Id(k.symbol(set))
	}
	file.Var().Id(strings.ToLower(set)).Op("=").Id("Kernels").Values(table).Line()
	for _, k := range kernels {
		file.Func().Id(k.symbol(set)).Params(jen.Id("o").Op("*").Id("Operands"), jen.Id("n").Int())
	}
	var text bytes.Buffer
	err := file.Render(&text)
	return text.Bytes(), err
}
