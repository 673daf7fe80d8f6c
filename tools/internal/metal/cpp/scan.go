// Package cpp reads just enough C++ to find a header's functions and the calls in them.
// It expands no macro and follows no #include.
package cpp

import (
	"regexp"
	"slices"
	"strings"
)

// A Token is a word, a literal or one character of punctuation.
type Token struct {
	Text   string
	Offset int
}

func (t Token) word() bool {
	c := t.Text[0] | 0x20
	return t.Text[0] == '_' || 'a' <= c && c <= 'z'
}

// Tokens is a stretch of code.
type Tokens []Token

// lexeme matches, in this order: comments, a directive, literals, numbers, words and punctuation.
var lexeme = regexp.MustCompile(`//[^\n]*|/\*(?s:.*?)\*/|#(?:\\\r?\n|[^\n])*|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])'|\d[\w.']*|\w+|\S`)

var macroName = regexp.MustCompile(`^#\s*define\s+\w+`)

// A Source is what a file defines and mentions.
type Source struct {
	// Tokens has the file's code, and after it the bodies of its macros.
	Tokens
	Functions []*Function
}

// NotCalled is the argument count of a name that no parenthesis follows.
const NotCalled = -1

// Scan reads a file. Known says of some macros whether they are defined. Where an #if depends on others, both sides count.
func Scan(text string, known map[string]bool) *Source {
	s := &Source{}
	var macroBodies Tokens
	conditions := conditions{known: known}
	for _, span := range lexeme.FindAllStringIndex(text, -1) {
		lexed := text[span[0]:span[1]]
		switch {
		case lexed[0] == '#':
			conditions.follow(lexed)
			if macro := macroName.FindString(lexed); macro != "" && !conditions.skipping() {
				macroBodies = append(macroBodies, Scan(strings.ReplaceAll(lexed[len(macro):], "#", " "), nil).Tokens...)
			}
		case !conditions.skipping() && !strings.HasPrefix(lexed, "//") && !strings.HasPrefix(lexed, "/*"):
			s.Tokens = append(s.Tokens, Token{lexed, span[0]})
		}
	}
	s.findFunctions()
	s.Tokens = append(s.Tokens, macroBodies...)
	return s
}

// notNames are the words that take a parenthesis in a declaration without being its name.
var notNames = []string{"__attribute__", "alignas", "decltype", "noexcept", "static_assert", "requires"}

// findFunctions walks the declarations at namespace scope, skipping whatever is bracketed.
func (s *Source) findFunctions() {
	const none = -1
	start, name, namespace := 0, none, false
	for i := 0; i < len(s.Tokens); i++ {
		switch t := s.Tokens[i]; {
		case t.Text == "namespace":
			namespace = true
		case t.Text == "<" || t.Text == "[" || t.Text == "(":
			i = s.Closer(i)
		case t.Text == ";" || t.Text == "}" || t.Text == "{" && namespace:
			start, name, namespace = i+1, none, false
		case t.Text == "{" || t.Text == "=":
			end := s.endOfDefinition(i)
			if name != none && !namespace && t.Text == "{" && s.At(name+1) == "(" && end < len(s.Tokens) {
				s.Functions = append(s.Functions, function(s.Tokens[start:name], s.Tokens[name:i], s.Tokens[i:end+1]))
			}
			i, start, name = end, end+1, none
		case t.word() && (name == none || s.Arguments(name) == NotCalled) && !slices.Contains(notNames, t.Text):
			name = i
		}
	}
}

func (s *Source) endOfDefinition(i int) int {
	if s.At(i) == "{" {
		return s.Closer(i)
	}
	for s.At(i+1) != ";" && i+1 < len(s.Tokens) {
		if i++; s.At(i) == "{" {
			i = s.Closer(i)
		}
	}
	return i
}

// At returns a token's text, or "" beyond either end.
func (ts Tokens) At(i int) string {
	if i < 0 || i >= len(ts) {
		return ""
	}
	return ts[i].Text
}

// Closer returns where the bracket at open closes.
func (ts Tokens) Closer(open int) int {
	end, _ := ts.list(open)
	return end
}

// List returns the parts between commas of what the bracket at open encloses.
func (ts Tokens) List(open int) []Tokens {
	_, parts := ts.list(open)
	return parts
}

func (ts Tokens) list(open int) (end int, parts []Tokens) {
	opener, from := ts.At(open), open+1
	closer := map[string]string{"(": ")", "[": "]", "{": "}", "<": ">"}[opener]
	for end = from; end < len(ts) && ts.At(end) != closer; end++ {
		switch text := ts.At(end); {
		case text == "(" || text == "[" || text == "{" || text == opener:
			end = ts.Closer(end)
		case text == ",":
			parts, from = append(parts, ts[from:end]), end+1
		case opener == "<" && (text == ";" || text == ")"):
			return open, nil // it was a comparison
		}
	}
	if end = min(end, len(ts)); end > from {
		parts = append(parts, ts[from:end])
	}
	return end, parts
}

// Arguments counts what is passed to the name at i, after any template arguments.
func (ts Tokens) Arguments(i int) int {
	if ts.At(i+1) == "<" {
		i = ts.Closer(i + 1)
	}
	if ts.At(i+1) != "(" {
		return NotCalled
	}
	return len(ts.List(i + 1))
}

// String spells the tokens on one line, without comments.
func (ts Tokens) String() string {
	var text strings.Builder
	for i, t := range ts {
		if i > 0 && t.Offset > ts[i-1].Offset+len(ts[i-1].Text) {
			text.WriteByte(' ')
		}
		text.WriteString(t.Text)
	}
	return text.String()
}

// Has reports whether a word is among the tokens.
func (ts Tokens) Has(word string) bool {
	return slices.ContainsFunc(ts, func(t Token) bool { return t.Text == word })
}

// Calls reports whether the tokens may call one overload of a function, or take its address.
func (ts Tokens) Calls(f *Function) bool {
	for i, t := range ts {
		if t.Text == f.Name && (ts.Arguments(i) == NotCalled || f.Params.Accept(ts.Arguments(i))) {
			return true
		}
	}
	return false
}
