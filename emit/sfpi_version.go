package emit

// An sfpiRelease is the oldest compiler that a dialect is right with. SFPI has no
// macro for its version, so a header knows it by a builtin that came with it.
type sfpiRelease struct{ name, builtin string }

var (
	// The in_use mark on a register came in 7.45, and this is the first builtin of both chips to come after it.
	oldestForTTI = sfpiRelease{"7.52", "__builtin_rvtt_sfpiadd_v"}
)

// require makes an older compiler stop. Clang only ever reads a header, for an editor or a linter.
func (r sfpiRelease) require(w *writer) {
	w.line("#if !defined(__clang__) && !__has_builtin(%s)", r.builtin)
	w.line(`#error "This header needs SFPI %s or later: use the release that tt-metal's sfpi-version file names."`, r.name)
	w.line("#endif\n")
}
