package testenv

import (
	"bytes"
	"errors"
	"os/exec"
	"regexp"
	"strings"
	"sync"
	"syscall"
	"testing"
)

// Result is what a command printed, and how it ended.
type Result struct {
	Output   string // This has both streams without colours and boxes, and each paragraph of a diagnostic on one line.
	Stdout   string // This is exactly as printed, for commands with -json.
	ExitCode int

	t testing.TB
}

// Expect fails the test unless the output has each of the texts.
func (r Result) Expect(texts ...string) Result {
	r.t.Helper()
	for _, text := range texts {
		if !strings.Contains(r.Output, text) {
			r.t.Fatalf("want %q in:\n%s", text, r.Output)
		}
	}
	return r
}

// ExpectNo fails the test if the output has any of the texts.
func (r Result) ExpectNo(texts ...string) Result {
	r.t.Helper()
	for _, text := range texts {
		if strings.Contains(r.Output, text) {
			r.t.Fatalf("want no %q in:\n%s", text, r.Output)
		}
	}
	return r
}

// Process is a running command.
type Process struct {
	t              testing.TB
	cmd            *exec.Cmd
	wait           func() error
	stdout, stderr bytes.Buffer
}

// Start starts a command, which ends with the test at the latest.
func (w *Workspace) Start(args ...string) *Process {
	w.t.Helper()
	p := &Process{t: w.t, cmd: w.Command(w.t.Context(), args...)}
	p.cmd.Stdout, p.cmd.Stderr = &p.stdout, &p.stderr
	p.cmd.Cancel = func() error { return p.signal(syscall.SIGKILL) }
	must(w.t, p.cmd.Start())
	p.wait = sync.OnceValue(p.cmd.Wait)
	w.t.Cleanup(func() { _ = p.wait() })
	return p
}

// signal reaches the CLI's whole process group, as one from a terminal does.
func (p *Process) signal(signal syscall.Signal) error {
	return syscall.Kill(-p.cmd.Process.Pid, signal)
}

// Interrupt presses Ctrl-C once. Any goroutine may call it.
func (p *Process) Interrupt() { p.report(p.signal(syscall.SIGINT)) }

// Kill ends the CLI and its providers as kill -9 does. Any goroutine may call it.
func (p *Process) Kill() { p.report(p.signal(syscall.SIGKILL)) }

func (p *Process) report(err error) {
	if err != nil {
		p.t.Errorf("signalling %s: %v", p.cmd, err)
	}
}

// Wait returns the result once the command has ended.
func (p *Process) Wait() Result {
	p.t.Helper()
	var exit *exec.ExitError
	if err := p.wait(); !errors.As(err, &exit) {
		must(p.t, err)
	}
	return Result{
		Output:   plainText(p.stdout.String() + p.stderr.String()),
		Stdout:   p.stdout.String(),
		ExitCode: p.cmd.ProcessState.ExitCode(),
		t:        p.t,
	}
}

var colourCode = regexp.MustCompile("\x1b\\[[0-9;]*m")

// wrapWidth is where the CLIs wrap a diagnostic: a word that would make a line this long starts a new one.
const wrapWidth = 75

// plainText undoes the CLIs' decoration of diagnostics.
func plainText(printed string) string {
	var text strings.Builder
	previous := "" // This is the line before, if it may have been wrapped.
	for line := range strings.SplitSeq(colourCode.ReplaceAllString(printed, ""), "\n") {
		line, boxed := strings.CutPrefix(line, "│")
		if boxed {
			line = strings.TrimPrefix(line, " ")
		} else if line == "╷" || line == "╵" {
			line = ""
		}
		word, _, _ := strings.Cut(line, " ")
		if boxed && previous != "" && word != "" && len(previous)+len(" ")+len(word) >= wrapWidth {
			text.WriteString(" ")
		} else {
			text.WriteString("\n")
		}
		text.WriteString(line)
		previous = ""
		if boxed && !strings.HasPrefix(line, " ") {
			previous = line
		}
	}
	return strings.TrimPrefix(text.String(), "\n")
}
