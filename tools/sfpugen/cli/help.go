package cli

import (
	"flag"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"
)

func printOverview(w io.Writer) {
	fmt.Fprint(w, "sfpugen turns SFPU kernels written in Go into checked C++ headers for Wormhole B0 and Blackhole.\n\n")
	fmt.Fprint(w, "Usage: sfpugen COMMAND [flags] [arguments]\n\n")
	for _, c := range commands() {
		fmt.Fprintf(w, "  %-9s %s\n", c.name, c.summary)
	}
	fmt.Fprint(w, "\nExamples:\n")
	for _, c := range commands() {
		if len(c.examples) > 0 {
			fmt.Fprintf(w, "  sfpugen %s\n", c.examples[0])
		}
	}
	fmt.Fprint(w, `
Commands work on the built-in kernels unless Go packages are named.
Exit status is 0, 1 for a failed check, or 2 for a wrong call.
For a command's flags, run sfpugen COMMAND -help.
`)
}

func (c command) printHelp(w io.Writer, flags *flag.FlagSet) {
	fmt.Fprintf(w, "sfpugen %s: %s\n\nUsage: sfpugen %s [flags] %s\n", c.name, c.summary, c.name, c.args)
	if c.details != "" {
		fmt.Fprintf(w, "\n%s\n", strings.TrimSpace(c.details))
	}
	fmt.Fprint(w, "\nFlags, before or after the arguments:\n")
	flags.SetOutput(w)
	flags.PrintDefaults()
	fmt.Fprint(w, "\nExamples:\n")
	for _, example := range c.examples {
		fmt.Fprintf(w, "  sfpugen %s\n", example)
	}
}

// suggest says which of the choices a mistyped word may have meant, or lists them all.
func suggest(word string, choices []string) string {
	word = strings.ToLower(word)
	var nearest, related []string
	best := 1 + len(word)/4
	for _, choice := range choices {
		lower := strings.ToLower(choice)
		distance := levenshtein.ComputeDistance(word, lower)
		if distance == 2 && sortedLetters(word) == sortedLetters(lower) {
			distance = 1 // two letters swapped
		}
		if distance < best {
			best, nearest = distance, nil
		}
		if distance == best {
			nearest = append(nearest, choice)
		}
		if min(len(word), len(lower)) >= 3 && (strings.Contains(lower, word) || strings.HasPrefix(word, lower)) {
			related = append(related, choice)
		}
	}
	// A word that is part of the nearest choice is no misspelling, so the others that hold it are as likely.
	if nearest == nil || best > 0 && related != nil && strings.Contains(nearest[0], word) {
		nearest = related
	}
	if nearest == nil {
		return "choose from " + strings.Join(choices, ", ")
	}
	return "did you mean " + strings.Join(nearest, " or ") + "?"
}

func sortedLetters(word string) string { return string(slices.Sorted(slices.Values([]rune(word)))) }
