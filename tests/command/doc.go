// Package command tests the sfpugen command as its users meet it: built with go
// install, and run outside the checkout. Most cases are the scripts in testdata.
package command
