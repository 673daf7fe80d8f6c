package metal

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/sfpugen/sfpugen/arch"
)

// A Compiler is one install of SFPI, Tenstorrent's GCC.
type Compiler struct {
	Dir     string
	Version string // SFPI's, such as "7.89.0"
	GCC     string

	driver string
	// files has the name, size and time of its programs and libraries, so that a changed compiler is another one.
	files []string
	// extensions are those of the JIT's language options that this release has.
	extensions []string
}

const (
	driverPattern = "compiler/bin/riscv*-g++"
	oldestMajor   = 7
)

// identity matches the first line of --version, such as "riscv-tt-elf-g++ (tenstorrent/sfpi:7.89.0[1050]) 15.1.0".
var identity = regexp.MustCompile(`\((?:[^:()]*:)?(([0-9]+)\.[^()\[]*)[^()]*\) (\S+)`)

func (c *Compiler) String() string { return "SFPI " + c.Version }

func openCompiler(dir string) (*Compiler, error) {
	c := &Compiler{Dir: dir, driver: glob(dir, driverPattern)[0]}
	banner, err := c.run(context.Background(), os.TempDir(), nil, "--version")
	if err != nil {
		return nil, fmt.Errorf("the compiler in %s does not start (%w), and SFPI %d or later is needed; %w", dir, err, oldestMajor, ErrNotFound)
	}
	match := identity.FindStringSubmatch(banner)
	if match == nil {
		return nil, fmt.Errorf("the compiler in %s does not say which version of SFPI it is, and SFPI %d or later is needed; %w", dir, oldestMajor, ErrNotFound)
	}
	c.Version, c.GCC = match[1], match[3]
	if major, _ := strconv.Atoi(match[2]); major < oldestMajor {
		return nil, fmt.Errorf("the compiler in %s is %s, and SFPI %d or later is needed; %w", dir, c, oldestMajor, ErrNotFound)
	}
	for _, path := range glob(filepath.Join(dir, "compiler"), "bin/*", "libexec/gcc/*/*/*", "*/bin/*", "*/lib/*.a", "*/lib/*/*.a", "lib/gcc/*/*/*.a", "lib/gcc/*/*/*/*.a") {
		if info, err := os.Stat(path); err == nil {
			c.files = append(c.files, fmt.Sprint(path, info.Size(), info.ModTime().UnixNano(), banner))
		}
	}
	c.extensions = []string{"-ftt-nttp", "-ftt-constinit", "-ftt-consteval", "-ftt-no-dyninit", "--param=min-pagesize=0"}
	if c.try(c.extensions...) != nil {
		c.extensions = slices.DeleteFunc(c.extensions, func(flag string) bool { return c.try(flag) != nil })
		if err := c.try(); err != nil {
			return nil, fmt.Errorf("the compiler in %s cannot compile (it needs Linux with libgmp, libmpfr and libmpc): %w", dir, err)
		}
	}
	return c, nil
}

// try compiles an empty file.
func (c *Compiler) try(flags ...string) error {
	_, err := c.run(context.Background(), os.TempDir(), flags, cpuFlag(arch.Chips[0]), "-fsyntax-only", "-x", "c++", os.DevNull)
	return err
}

func cpuFlag(chip *arch.Chip) string { return "-mcpu=tt-" + chip.Short + "-tensix" }

// Precision lists the JIT's flags that say which floating-point rewrites the compiler may make.
var Precision = []string{"-ffast-math", "-fno-finite-math-only", "-fsigned-zeros", "-fno-associative-math"}

// Flags returns what tt-metal's JIT passes for the math thread of a compute kernel, apart from paths.
func (c *Compiler) Flags(chip *arch.Chip) []string {
	return slices.Concat([]string{cpuFlag(chip), "-O3", "-std=c++17", "-flto=1", "-flto-partition=one"}, c.extensions, Precision, strings.Fields(`
		-fno-exceptions -fno-rtti -fno-use-cxa-atexit -Wall -Werror
		-Wno-error=deprecated-declarations -Wno-error=multistatement-macros -Wno-error=parentheses
		-Wno-error=unused-but-set-variable -Wno-unused-variable -Wno-unused-function
		-DTENSIX_FIRMWARE -DKERNEL_BUILD -DCOMPILE_FOR_TRISC=1 -DTRISC_MATH -DLOCAL_MEM_EN=0 -DARCH_`+strings.ToUpper(family(chip))))
}
