package toolchain

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/sfpugen/sfpugen/arch"
)

// A Compiler is one SFPI install.
type Compiler struct {
	Dir     string
	Version string // SFPI's, such as "6.12.0"
	GCC     string

	driver string
	// frontEnd is cc1plus, set if the driver does not start, as in conda-forge's tt-metalium 0.59.
	frontEnd string
	// tensixCPU says that -mcpu names the coprocessor separately, as in tt-wh-tensix.
	tensixCPU bool
	// extensions are the language options of the recent JIT that this compiler has.
	extensions []string
}

const driverPattern = "compiler/bin/riscv*-g++"

var identity = regexp.MustCompile(`"GCC: \((?:[^:()]*:)?([^()]*)\) ([^"\s]+)`)

func (c *Compiler) String() string { return "SFPI " + c.Version }

// Direct reports whether the compiler's stages run without its g++ driver.
func (c *Compiler) Direct() bool { return c.frontEnd != "" }

func openCompiler(dir string) (*Compiler, error) {
	c := &Compiler{Dir: dir, driver: glob(dir, driverPattern)[0]}
	assembly, err := c.compileNothing()
	if frontEnds := glob(dir, "compiler/libexec/gcc/*/*/cc1plus"); err != nil && len(frontEnds) > 0 {
		c.frontEnd = frontEnds[0]
		assembly, err = c.compileNothing()
	}
	if err != nil {
		return nil, fmt.Errorf("the compiler in %s does not start (it needs Linux with libgmp, libmpfr and libmpc): %w", dir, err)
	}
	match := identity.FindStringSubmatch(assembly)
	if match == nil {
		return nil, fmt.Errorf("the compiler in %s does not say which version of SFPI it is", dir)
	}
	c.Version, c.GCC = match[1], match[2]
	if c.tensixCPU = c.accepts("-mcpu=tt-wh-tensix"); c.tensixCPU {
		for _, flag := range []string{"-ftt-nttp", "-ftt-constinit", "-ftt-consteval", "-ftt-no-dyninit", "--param=min-pagesize=0"} {
			if c.accepts(flag) {
				c.extensions = append(c.extensions, flag)
			}
		}
	}
	return c, nil
}

func (c *Compiler) compileNothing(flags ...string) (string, error) {
	command := []string{c.driver, "-S", "-x", "c++"}
	if c.Direct() {
		command = []string{c.frontEnd, "-quiet"}
	}
	return run(context.Background(), os.TempDir(), slices.Concat(command, flags, []string{os.DevNull, "-o", "-"}))
}

func (c *Compiler) accepts(flag string) bool {
	_, err := c.compileNothing(flag)
	return err == nil
}

func (c *Compiler) targetFlags(chip *arch.Chip) []string {
	if c.tensixCPU {
		return append([]string{"-mcpu=tt-" + chip.Short + "-tensix"}, c.extensions...)
	}
	flags := []string{"-mcpu=tt-" + chip.Short}
	if chip == arch.Blackhole {
		flags = append(flags, "-fno-rvtt-sfpu-replay")
	}
	return flags
}

// commands returns the steps that turn sourceFile into programFile.
func (c *Compiler) commands(chip *arch.Chip, flags []string) [][]string {
	if !c.Direct() {
		link := []string{"-nostartfiles", "-T", scriptFile, "-o", programFile, sourceFile}
		return [][]string{slices.Concat([]string{c.driver}, flags, link)}
	}
	// The rest is what the driver would work out from -mcpu.
	isa := "rv32im_xtt" + chip.Short
	if c.tensixCPU {
		isa = "rv32im_xtttensix" + chip.Short
	}
	abi := []string{"-march=" + isa, "-mabi=ilp32"}
	tool := strings.TrimSuffix(c.driver, "g++")
	sysroot := filepath.Join(c.Dir, "compiler", strings.TrimSuffix(filepath.Base(tool), "-"))
	private := filepath.Join(c.Dir, "compiler/lib/gcc", filepath.Base(sysroot), filepath.Base(filepath.Dir(c.frontEnd)))
	link := []string{tool + "ld", "-T", scriptFile, "-o", programFile, "probe.o"}
	for _, dir := range []string{filepath.Join(sysroot, "lib"), private} {
		link = append(link, "-L"+filepath.Join(dir, isa, "ilp32"), "-L"+dir)
	}
	return [][]string{
		slices.Concat([]string{c.frontEnd, "-quiet", "-iprefix", private + "/", "-isysroot", sysroot}, abi, flags,
			[]string{sourceFile, "-o", "probe.s"}),
		slices.Concat([]string{tool + "as"}, abi, []string{"probe.s", "-o", "probe.o"}),
		append(link, "-lc", "-lgcc"),
	}
}
