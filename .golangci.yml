version: "2"

linters:
  default: standard
  enable:
    - errorlint
    - misspell
    - unconvert
  settings:
    errorlint:
      errorf: false # %v is how an error is kept from being unwrapped
    errcheck:
      # A report that cannot be printed has nowhere to say so.
      exclude-functions: [fmt.Fprint, fmt.Fprintf, fmt.Fprintln]
    staticcheck:
      # Kernels read as formulas with the DSL's names unqualified.
      dot-import-whitelist: [github.com/sfpugen/sfpugen/dsl]

formatters:
  enable:
    - gofmt

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
