package cli

func builtinSuite() *suite { return &suite{packages: []string{builtinPackage}} }
