package install

import (
	"cmp"
	"fmt"
	"hash/crc32"
	"regexp"
	"slices"
	"strings"
)

// All that an install knows of a tree is in the tree, in two kinds of mark. A header that it adds ends with a seal.
// Lines that it inserts into one of tt-metal's files stand in a block, which the formatter leaves alone:
//
//	// clang-format off: sfpugen KERNEL CHIP
//	...
//	// clang-format on: sfpugen CHECKSUM
//
// Each mark has a checksum, so that a line which a person or a merge has put among ours is never deleted with them.

// checksum ignores what a formatter or a checkout may change: blanks, line ends and the slashes of comments.
func checksum(text string) string {
	return fmt.Sprintf("%08x", crc32.ChecksumIEEE([]byte(layoutOnly.Replace(text))))
}

var layoutOnly = strings.NewReplacer(" ", "", "\t", "", "\r", "", "\n", "", "/", "")

const sealWords = "// sfpugen install wrote this for "

var sealLine = regexp.MustCompile(`(?m)^` + sealWords + `(\w+): (\w+)\r?$`)

func seal(text, kernel string) string {
	return fmt.Sprintf("%s%s%s: %s\n", text, sealWords, kernel, checksum(text))
}

func unseal(name, text string) (kernel string, sealed bool, err error) {
	found := sealLine.FindStringSubmatch(text)
	if found == nil {
		return "", false, nil
	}
	if checksum(strings.Replace(text, found[0], "", 1)) != found[2] {
		err = fmt.Errorf("%s has been edited since it was installed: keep what you need of it elsewhere, and delete it", name)
	}
	return found[1], true, err
}

// A block is lines of ours at a place in a file's own text.
type block struct {
	kernel, chip string
	offset       int
	text         string // with its marks
}

const (
	opens  = "// clang-format off: sfpugen "
	closes = "// clang-format on: sfpugen "
	// breaks follows the checksum of a block that had to start in the middle of a line, and so owns the line end before it.
	breaks = " (and the line break above)"
)

var (
	anyMark    = regexp.MustCompile(opens + "|" + closes)
	wholeBlock = regexp.MustCompile(`(\r?\n)?([ \t]*` + opens + `(\w+) (\w+)\s((?s:.*?))` + closes + `(\w+)(` + regexp.QuoteMeta(breaks) + `)?[ \t]*\r?\n)`)
)

// newBlock wraps lines for an offset in a file, with that file's line ends.
func newBlock(kernel, chip, file string, offset int, indent string, lines ...string) block {
	var body, before, after string
	for line := range strings.Lines(strings.Join(lines, "\n") + "\n") {
		if !strings.HasPrefix(line, "#") {
			body += indent
		}
		body += line
	}
	if offset > 0 && file[offset-1] != '\n' {
		before, after = "\n", breaks
	}
	text := before + indent + opens + kernel + " " + chip + "\n" + body + indent + closes + checksum(body) + after + "\n"
	if strings.Contains(file, "\r\n") {
		text = strings.ReplaceAll(text, "\n", "\r\n")
	}
	return block{kernel, chip, offset, text}
}

// cutBlocks parts a file into its own text and our blocks.
func cutBlocks(name, text string) (own string, blocks []block, err error) {
	damaged := func(at int) error {
		return fmt.Errorf("%s:%d: this block of sfpugen's has been changed, as by a merge: keep any line that is not ours, and delete the rest with both marks",
			name, 1+strings.Count(text[:at], "\n"))
	}
	end := 0
	for _, at := range append(wholeBlock.FindAllStringSubmatchIndex(text, -1), nil) {
		start := len(text)
		if at != nil {
			if start = at[4]; at[14] >= 0 {
				start = at[0]
			}
		}
		if stray := anyMark.FindStringIndex(text[end:start]); stray != nil {
			return "", nil, damaged(end + stray[0])
		}
		if own += text[end:start]; at == nil {
			break
		}
		part := func(i int) string { return text[at[2*i]:at[2*i+1]] }
		if checksum(part(5)) != part(6) {
			return "", nil, damaged(at[4])
		}
		blocks, end = append(blocks, block{part(3), part(4), len(own), text[start:at[1]]}), at[1]
	}
	return own, blocks, nil
}

// withBlocks undoes cutBlocks. Blocks at one place keep their order.
func withBlocks(own string, blocks []block) string {
	var text strings.Builder
	end := 0
	for _, b := range slices.SortedStableFunc(slices.Values(blocks), func(a, b block) int { return cmp.Compare(a.offset, b.offset) }) {
		text.WriteString(own[end:b.offset] + b.text)
		end = b.offset
	}
	return text.String() + own[end:]
}

// updated gives a file's blocks once some kernels are installed again. A block that is where it should be keeps its turn,
// and its layout if only that differs. A new one goes ahead of those at its place, so the kernel that came last runs.
func updated(earlier, fresh []block, again func(block) bool) (blocks []block) {
	fresh = slices.Clone(fresh)
	for _, old := range earlier {
		i := slices.IndexFunc(fresh, func(b block) bool { return b.kernel == old.kernel && b.chip == old.chip && b.offset == old.offset })
		if i >= 0 {
			if checksum(old.text) != checksum(fresh[i].text) {
				old = fresh[i]
			}
			fresh = slices.Delete(fresh, i, i+1)
		}
		if i >= 0 || !again(old) {
			blocks = append(blocks, old)
		}
	}
	return append(fresh, blocks...)
}
