package toolchain

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/sfpugen/sfpugen/arch"
)

// An LLK is the headers of one tt-metal tree.
type LLK struct {
	Root    string // the folder that holds tt_metal
	Release string // such as "ttnn 0.81.1"; empty for a source tree

	// recent trees keep the LLK in tt_metal/tt-llk, and their JIT asks for signed zeros and infinities.
	recent bool
}

// llkFolders are the places of the LLK library in a tree, the recent one first.
var llkFolders = []string{"tt_metal/tt-llk/tt_llk_*", "tt_metal/third_party/tt_llk/tt_llk_*"}

var packageRecord = regexp.MustCompile(`^(tt-metalium|ttnn)-([0-9][^-]*?)(-.*\.json|\.dist-info)$`)

func openLLK(root string) *LLK {
	llk := &LLK{Root: root, recent: len(glob(root, llkFolders[0])) > 0}
	records := glob(filepath.Dir(root), "ttnn-*.dist-info")
	if filepath.Base(root) == "tt-metalium" {
		records = glob(filepath.Dir(filepath.Dir(root)), "conda-meta/tt-metalium-*.json")
	} else if filepath.Base(root) != "ttnn" {
		records = nil
	}
	for _, record := range records {
		if match := packageRecord.FindStringSubmatch(filepath.Base(record)); match != nil {
			llk.Release = match[1] + " " + match[2]
		}
	}
	return llk
}

func (l *LLK) String() string {
	if l.Release == "" {
		return filepath.Base(l.Root)
	}
	return l.Release
}

// KernelDir is the folder of a chip's SFPU kernel headers.
func (l *LLK) KernelDir(chip *arch.Chip) string {
	return filepath.Join(l.Root, "tt_metal/hw/ckernels", chip.Name, "metal/llk_api/llk_sfpu")
}

// Find returns the path of the header that an #include of name would reach, or "".
func (l *LLK) Find(chip *arch.Chip, name string) string {
	for _, dir := range l.includeDirs(chip) {
		if info, err := os.Stat(filepath.Join(dir, name)); err == nil && info.Mode().IsRegular() {
			return filepath.Join(dir, name)
		}
	}
	return ""
}

// family is the chip's name without its stepping, as in folders and macros.
func family(chip *arch.Chip) string {
	name, _, _ := strings.Cut(chip.Name, "_")
	return name
}

// includeDirs returns those of the JIT's include folders, old and new, that the tree has.
func (l *LLK) includeDirs(chip *arch.Chip) []string {
	patterns := strings.Fields(strings.NewReplacer("CHIP", chip.Name, "FAMILY", family(chip)).Replace(`
		. api include hostdevcommon/api hw/inc hw/inc/debug hw/firmware/src hw/firmware/src/tt-1xx
		hw/inc/FAMILY hw/inc/FAMILY/noc hw/inc/FAMILY/CHIP_defines
		hw/inc/tt-1xx hw/inc/tt-1xx/FAMILY hw/inc/tt-1xx/FAMILY/noc hw/inc/tt-1xx/FAMILY/CHIP_defines
		hw/inc/internal/tt-1xx hw/inc/internal/tt-1xx/FAMILY hw/inc/internal/tt-1xx/FAMILY/noc
		hw/inc/internal/tt-1xx/FAMILY/CHIP_defines
		hw/ckernels/CHIP/metal/common hw/ckernels/CHIP/metal/llk_io
		hw/ckernels/CHIP/metal/llk_api hw/ckernels/CHIP/metal/llk_api/llk_sfpu
		tt-llk/common tt-llk/tools/include tt-llk/tt_llk_CHIP/common/inc tt-llk/tt_llk_CHIP/llk_lib
		third_party/tt_llk/common third_party/tt_llk/tt_llk_CHIP/common/inc third_party/tt_llk/tt_llk_CHIP/llk_lib`))
	return append(glob(filepath.Join(l.Root, "tt_metal"), patterns...), l.Root)
}
