// Package cli is the sfpugen command. Each subcommand is in the files named after it.
package cli

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"os/signal"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/sfpugen/sfpugen/tools/sfpugen/loader"
)

// Exit statuses.
const (
	exitOK          = 0
	exitFailed      = 1
	exitUsage       = 2
	exitInterrupted = 130
)

// commands is the command table, in the order that help lists it.
func commands() []command {
	return []command{
		designCommand(),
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

// A command is one row of the command table.
type command struct {
	name     string
	args     string // what follows the flags in the usage line
	summary  string
	details  string
	examples []string // each without the leading "sfpugen "
	// setup declares the flags, and returns what runs once they are parsed.
	setup func(flags *flag.FlagSet) runner
}

// A runner does a command's work on the arguments that are not flags. It must
// load its kernels before it reads input, prints or writes anything: see session.load.
type runner func(ctx context.Context, s *session, args []string) error

// A session is one run of the command.
type session struct {
	stdout, stderr io.Writer
	// unwatched is stdout as it was given. A child process writes straight to it, which keeps its two streams in order.
	unwatched io.Writer
	args      []string
	// linked is set in the temporary program that holds a user's kernels.
	linked *loader.Linked
}

// Main runs the command that os.Args asks for, and exits.
func Main() { exit(&session{stdout: os.Stdout, stderr: os.Stderr, args: os.Args[1:]}) }

// MainLinked is Main for the temporary program that the command builds around a user's kernels.
func MainLinked(linked loader.Linked) {
	loader.Start()
	exit(&session{stdout: os.Stdout, stderr: os.Stderr, args: os.Args[1:], linked: &linked})
}

// Run runs one command and returns its exit status.
func Run(ctx context.Context, args []string, stdout, stderr io.Writer) int {
	return (&session{stdout: stdout, stderr: stderr, args: args}).run(ctx)
}

func exit(s *session) {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	// A kernel's own Go code may loop for ever, and never looks at the context.
	context.AfterFunc(ctx, func() {
		time.Sleep(loader.Grace)
		os.Exit(exitInterrupted)
	})
	status := s.run(ctx)
	stop()
	os.Exit(status)
}

// A usageError is a wrong call.
type usageError struct{ error }

func usagef(format string, args ...any) error { return usageError{fmt.Errorf(format, args...)} }

// An exitStatus ends a command that has already said why.
type exitStatus int

func (e exitStatus) Error() string { return fmt.Sprintf("exit status %d", int(e)) }

// errFailed ends a command that has reported a failed check.
var errFailed error = exitStatus(exitFailed)

// A watchedWriter remembers its first error, so that no command has to check each line that it prints.
type watchedWriter struct {
	io.Writer
	err error
}

func (w *watchedWriter) Write(text []byte) (n int, err error) {
	n, err = w.Writer.Write(text)
	w.err = cmp.Or(w.err, err)
	return n, err
}

func (s *session) run(ctx context.Context) int {
	stdout := &watchedWriter{Writer: s.stdout}
	s.unwatched, s.stdout = s.stdout, stdout
	err := s.dispatch(ctx)
	if stdout.err != nil && ctx.Err() == nil {
		err = fmt.Errorf("cannot write to standard output: %w", stdout.err)
	}
	if status, reported := errors.AsType[exitStatus](err); reported {
		return int(status)
	}
	switch {
	case err == nil:
		return exitOK
	case ctx.Err() != nil:
		fmt.Fprintln(s.stderr, "sfpugen: interrupted")
		return exitInterrupted
	}
	s.printFailures(s.failuresOf(err))
	if errors.As(err, new(usageError)) {
		return exitUsage
	}
	return exitFailed
}

func (s *session) dispatch(ctx context.Context) error {
	if len(s.args) == 0 {
		printOverview(s.stderr)
		return exitStatus(exitUsage)
	}
	name, args := s.args[0], s.args[1:]
	if slices.Contains([]string{"help", "-h", "-help", "--help"}, name) {
		if len(args) == 0 {
			printOverview(s.stdout)
			return nil
		}
		name, args = args[0], []string{"-help"}
	}
	c, err := commandNamed(name)
	if err != nil {
		return err
	}
	flags := flag.NewFlagSet(c.name, flag.ContinueOnError)
	run := c.setup(flags)
	args, err = parseFlags(flags, args)
	if errors.Is(err, flag.ErrHelp) {
		c.printHelp(s.stdout, flags)
		return nil
	} else if err != nil {
		return err
	}
	return run(ctx, s, args)
}

func commandNamed(name string) (command, error) {
	if hidden := snapshotCommand(); name == hidden.name {
		return hidden, nil
	}
	var names []string
	for _, c := range commands() {
		if c.name == name {
			return c, nil
		}
		names = append(names, c.name)
	}
	if strings.HasPrefix(name, "-") {
		return command{}, usagef("the command comes before %s: it is one of %s", name, strings.Join(names, ", "))
	}
	return command{}, usagef("unknown command %q: %s", name, suggest(name, names))
}

// print writes a command's result as JSON, or else its text.
func (s *session) print(asJSON bool, result any, text string) error {
	if asJSON {
		return s.printJSON(result)
	}
	_, err := io.WriteString(s.stdout, text)
	return err
}

func (s *session) printJSON(value any) error {
	encoder := json.NewEncoder(s.stdout)
	encoder.SetIndent("", "  ")
	encoder.SetEscapeHTML(false)
	return encoder.Encode(value)
}
