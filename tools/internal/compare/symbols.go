package compare

import (
	"fmt"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/sfpugen/sfpugen/tools/internal/table"
)

// Symbols holds, by name, the functions that some headers offer their callers.
type Symbols map[string]Symbol

// A Symbol is where a C++ function is defined, and how each of its overloads is declared.
type Symbol struct {
	Header       string   `json:"header"`
	Declarations []string `json:"declarations"`
}

// definition matches the head of a function as every release writes it, which may take several lines.
var definition = regexp.MustCompile(`(?m)^(template <[^{;]*?>\n)?(?:sfpi_)?inline (\S+ (\w+)\([^)]*\)) \{`)

func (s Symbols) add(header string, text []byte) {
	_, public, _ := strings.Cut(string(text), "\nnamespace ckernel::sfpu {")
	for _, match := range definition.FindAllStringSubmatch(public, -1) {
		declaration, symbol := strings.Join(strings.Fields(match[1]+match[2]), " "), s[match[3]]
		if !slices.Contains(symbol.Declarations, declaration) {
			s[match[3]] = Symbol{path.Base(header), append(symbol.Declarations, declaration)}
		}
	}
}

// A SymbolChange is a function that is gone, has moved to another header, or has lost a declaration.
type SymbolChange struct {
	Name   string  `json:"name"`
	Before Symbol  `json:"before"`
	After  *Symbol `json:"after"` // nil if it is gone
	// Successors are, for one that is gone, the new functions that are declared as it was.
	Successors []string `json:"renamed_to,omitempty"`
}

func compareSymbols(before, after Symbols) []SymbolChange {
	changes := []SymbolChange{}
	for _, name := range slices.Sorted(maps.Keys(before)) {
		c := SymbolChange{Name: name, Before: before[name]}
		if now, kept := after[name]; !kept {
			c.Successors = c.successors(before, after)
		} else if c.After = &now; now.Header == c.Before.Header && c.lost() == "" {
			continue
		}
		changes = append(changes, c)
	}
	return changes
}

// successors prefers those in the same header.
func (c SymbolChange) successors(before, after Symbols) []string {
	var anywhere, beside []string
	for _, name := range slices.Sorted(maps.Keys(after)) {
		renamed := strings.Replace(c.Before.Declarations[0], " "+c.Name+"(", " "+name+"(", 1)
		if _, old := before[name]; !old && slices.Contains(after[name].Declarations, renamed) {
			if anywhere = append(anywhere, name); after[name].Header == c.Before.Header {
				beside = append(beside, name)
			}
		}
	}
	if beside != nil {
		return beside
	}
	return anywhere
}

// lost returns the first declaration that the function no longer has.
func (c SymbolChange) lost() string {
	for _, declaration := range c.Before.Declarations {
		if !slices.Contains(c.After.Declarations, declaration) {
			return declaration
		}
	}
	return ""
}

func (c SymbolChange) markdown() string {
	name, header := table.Code(c.Name), table.Escape(c.Before.Header)
	switch {
	case c.Successors != nil:
		return fmt.Sprintf("**Symbol renamed:** %s in %s is now %s.", name, header, table.Code(strings.Join(c.Successors, "` or `")))
	case c.After == nil:
		return fmt.Sprintf("**Symbol removed:** %s is gone from %s.", name, header)
	case c.After.Header != c.Before.Header:
		return fmt.Sprintf("**Symbol moved:** %s was in %s, and is now in %s.", name, header, table.Escape(c.After.Header))
	}
	return fmt.Sprintf("**Signature changed:** %s is now %s.", table.Code(c.lost()), table.Code(strings.Join(c.After.Declarations, "` and `")))
}
