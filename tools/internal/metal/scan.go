package metal

import (
	"regexp"
	"slices"
	"strings"
)

// A token is a C++ word or one character of punctuation.
type token struct {
	text string
	line int
}

func (t token) word() bool {
	c := t.text[0] | 0x20
	return t.text[0] == '_' || 'a' <= c && c <= 'z'
}

// lexeme matches, in this order: comments, a directive, literals, numbers, words and punctuation.
var lexeme = regexp.MustCompile(`//[^\n]*|/\*(?s:.*?)\*/|#(?:\\\r?\n|[^\n])*|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])'|\d[\w.']*|\w+|\S`)

var macroName = regexp.MustCompile(`^#\s*define\s+(\w+)`)

// A source is what a C++ file defines and mentions. It is read without the
// preprocessor, so both sides of an #if count.
type source struct {
	tokens []token
	// definitions gives, for each name defined outside any function or class,
	// the parameter counts of its overloads, or notCalled.
	definitions map[string][]int
}

// notCalled is the argument count of a name that no parenthesis follows.
const notCalled = -1

func scan(text string) *source {
	s := &source{definitions: map[string][]int{}}
	var macroBodies []token
	line, end := 1, 0
	for _, span := range lexeme.FindAllStringIndex(text, -1) {
		line, end = line+strings.Count(text[end:span[0]], "\n"), span[0]
		lexed := text[span[0]:span[1]]
		if macro := macroName.FindStringSubmatch(lexed); macro != nil {
			s.define(macro[1], notCalled)
			for _, t := range scan(strings.ReplaceAll(lexed[len(macro[0]):], "#", " ")).tokens {
				macroBodies = append(macroBodies, token{t.text, line})
			}
		} else if lexed[0] != '#' && !strings.HasPrefix(lexed, "//") && !strings.HasPrefix(lexed, "/*") {
			s.tokens = append(s.tokens, token{lexed, line})
		}
	}
	s.findDefinitions()
	s.tokens = append(s.tokens, macroBodies...)
	return s
}

func (s *source) define(name string, params int) {
	s.definitions[name] = append(s.definitions[name], params)
}

func (s *source) at(i int) string {
	if i < len(s.tokens) {
		return s.tokens[i].text
	}
	return ""
}

// notNames are the words that take a parenthesis in a declaration without being its name.
var notNames = []string{"__attribute__", "alignas", "decltype", "noexcept", "static_assert", "requires"}

// findDefinitions walks the declarations at namespace scope, skipping whatever is bracketed.
func (s *source) findDefinitions() {
	name, params, namespace := "", notCalled, false
	for i := 0; i < len(s.tokens); i++ {
		switch t := s.tokens[i]; {
		case t.text == "namespace":
			namespace = true
		case t.text == "<" || t.text == "[" || t.text == "(":
			i, _ = s.skip(i)
		case t.text == ";" || t.text == "}" || t.text == "{" && namespace:
			name, params, namespace = "", notCalled, false
		case t.text == "{" || t.text == "=":
			if name != "" && !namespace {
				s.define(name, params)
			}
			name, params = "", notCalled
			i = s.endOfDefinition(i)
		case t.word() && params == notCalled && !slices.Contains(notNames, t.text):
			name, params = t.text, s.arguments(i)
		}
	}
}

func (s *source) endOfDefinition(i int) int {
	if s.at(i) == "{" {
		end, _ := s.skip(i)
		return end
	}
	for s.at(i+1) != ";" && i+1 < len(s.tokens) {
		if i++; s.at(i) == "{" {
			i, _ = s.skip(i)
		}
	}
	return i
}

// skip returns where the bracket at open closes, and how many commas lie directly inside.
func (s *source) skip(open int) (end, commas int) {
	opener := s.at(open)
	closer := map[string]string{"(": ")", "[": "]", "{": "}", "<": ">"}[opener]
	for end = open + 1; end < len(s.tokens) && s.at(end) != closer; end++ {
		switch text := s.at(end); {
		case text == "(" || text == "[" || text == "{" || text == opener:
			end, _ = s.skip(end)
		case text == ",":
			commas++
		case opener == "<" && (text == ";" || text == ")"):
			return open, 0 // it was a comparison
		}
	}
	return end, commas
}

// arguments counts what is passed to the name at i, after any template arguments.
func (s *source) arguments(i int) int {
	if s.at(i+1) == "<" {
		i, _ = s.skip(i + 1)
	}
	if s.at(i+1) != "(" {
		return notCalled
	}
	end, commas := s.skip(i + 1)
	if end == i+2 {
		return 0
	}
	return commas + 1
}
