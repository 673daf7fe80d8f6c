package install

import (
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
)

// An install only ever inserts into the compute API, and always this before a word, so that it can be taken out exactly:
//
//	// sfpugen: kernel NAME
//	#if CONDITION
//	ONE LINE
//	#endif
const insertionMark = "// sfpugen: kernel "

func insertionsOf(kernel string) *regexp.Regexp {
	return regexp.MustCompile(insertionMark + kernel + `\r?\n#if.*\n.*\n#endif\s*`)
}

var anyInsertion = insertionsOf(`\w+`)

// blankInsertions hides them, and leaves all else where it is.
func blankInsertions(text string) string {
	return anyInsertion.ReplaceAllStringFunc(text, func(found string) string { return strings.Repeat(" ", len(found)) })
}

// An insertion is one line for the compute API. Its offset is that of the word which it goes before.
type insertion struct {
	offset                  int
	kernel, condition, line string
}

// insert puts new lines ahead of those of earlier installs, so the latest kernel for an op is the one that runs.
func insert(text string, insertions []insertion) string {
	earlier := anyInsertion.FindAllStringIndex(text, -1)
	slices.SortFunc(insertions, func(a, b insertion) int { return cmp.Or(b.offset-a.offset, cmp.Compare(b.kernel, a.kernel)) })
	for _, in := range slices.Compact(insertions) {
		at := in.offset
		for _, span := range slices.Backward(earlier) {
			if span[1] == at {
				at = span[0]
			}
		}
		indent := text[len(strings.TrimRight(text[:at], " \t")):at]
		text = text[:at] + fmt.Sprintf("%s%s\n%s\n%s\n#endif\n%s", insertionMark, in.kernel, in.condition, in.line, indent) + text[at:]
	}
	return text
}

// insertionsFor offers a kernel the calls that it may take, given its op on each chip. They are listed by file.
func insertionsFor(ops map[string]*op, api map[string]string) map[string][]insertion {
	all, threads, chips := map[string][]insertion{}, map[string][]string{}, []string{}
	var kernel string
	for _, chip := range slices.Sorted(maps.Keys(ops)) {
		o := ops[chip]
		kernel, chips = o.kernel.Decl.Name, append(chips, chipMacro(chip))
		for _, s := range o.sites {
			add := func(offset int, format string, args ...any) {
				line := fmt.Sprintf("    %s(%s)", s.thread, fmt.Sprintf(format, args...))
				all[s.file] = append(all[s.file], insertion{offset, kernel, "#ifdef " + o.macro(), line})
			}
			add(s.offset, "if (!sfpu::%s::takes<%s>(%s))", o.namespace(), commas([]string{s.sync, s.fp32}, s.template), commas(s.tiles, []string{s.vectorMode}, s.args))
			if count := o.kernel.Decl.Signature().InitScalars; count > 0 {
				add(s.init.Body[len(s.init.Body)-1].Offset, "sfpu::%s::prepare(%s);", o.namespace(), commas(names(s.init.Params[:count])))
			}
			threads[s.file] = append(threads[s.file], "TRISC_"+s.thread)
		}
	}
	for file := range all {
		start := 0
		if found := firstNamespace.FindStringIndex(blankInsertions(api[file])); found != nil {
			start = found[1] - len("namespace")
		}
		condition := "#if " + anyDefined(threads[file]) + " && " + anyDefined(chips)
		all[file] = append(all[file], insertion{start, kernel, condition, fmt.Sprintf("#include %q", redirectName(kernel))})
	}
	return all
}

var firstNamespace = regexp.MustCompile(`(?m)^ *namespace\b`)

func anyDefined(macros []string) string {
	slices.Sort(macros)
	if macros = slices.Compact(slices.Clone(macros)); len(macros) > 1 {
		return "(defined(" + strings.Join(macros, ") || defined(") + "))"
	}
	return "defined(" + macros[0] + ")"
}

func commas(lists ...[]string) string { return strings.Join(slices.Concat(lists...), ", ") }
