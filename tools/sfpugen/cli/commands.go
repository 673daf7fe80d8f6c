package cli

// commands is the command table, in the order that help lists it.
func commands() []command {
	return []command{
		// gen, check, ulp, explain, verify, parity, diff, install
	}
}
