// Sfpugen generates, checks and explains SFPU kernels. Run sfpugen -help for its commands.
package main

import "github.com/sfpugen/sfpugen/tools/sfpugen/cli"

func main() { cli.Main() }
