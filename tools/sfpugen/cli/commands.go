package cli

// commands is the command table, in the order that help lists it.
func commands() []command {
	return []command{
		genCommand(),
		checkCommand(),
		fitCommand(),
		ulpCommand(),
		proveCommand(),
		explainCommand(),
		verifyCommand(),
		surveyCommand(),
		parityCommand(),
		diffCommand(),
		installCommand(),
		uninstallCommand(),
	}
}
