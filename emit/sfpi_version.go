package emit

// An sfpiRelease is the oldest compiler that a dialect is right with. SFPI does not define its version,
// so a header knows a release by a builtin and a macro of sfpi.h that came with it. Either will do:
// an editor's compiler sees only the macro, and a later release may drop one of them.
type sfpiRelease struct{ name, builtin, macro string }

var (
	// The in_use mark on a register came in 7.45. These are the first new names after it that both chips have.
	oldestForTTI = sfpiRelease{"7.52", "__builtin_rvtt_sfpiadd_v", "__builtin_rvtt_sfpiadd_i"}
	// The adapter is written for 7.87. Release 7.71 has neither of these names.
	oldestForSFPI = sfpiRelease{"7.87", "__builtin_rvtt_sfpstochrnd", "__builtin_rvtt_sfpstochrnd_descale_i"}
)

// require makes an older compiler stop.
func (r sfpiRelease) require(w *writer) {
	w.line("#if !__has_builtin(%s) && !defined(%s)", r.builtin, r.macro)
	w.line(`#error "This header needs SFPI %s or later: use the release that tt-metal's sfpi-version file names."`, r.name)
	w.line("#endif\n")
}
