// Package draft has a model write one file, and keeps the file only if it passes every check.
//
// A reply first meets the guards, which look at its text, and then the gates: the language's own
// checker, the contract, the check for lost content and the test command. A failure goes back to the
// model a bounded number of times. Until a draft has passed, the target stays as it was.
package draft

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/spillway-hook/spillway/internal/local/runner"
)

// A Prompt is one request for the file.
type Prompt struct {
	System, User string
	// ExpectedBytes is about how long the file should come out, or 0 for a new one.
	ExpectedBytes int
	Repair        bool // an earlier reply has failed
}

// A Reply is what a model wrote.
type Reply struct {
	Text string
	Cut  bool // a token limit ended it
}

// A Generator is a model.
type Generator func(ctx context.Context, p Prompt) (Reply, error)

// A File is a text file, named as results name it.
type File struct{ Name, Text string }

// A Task is one file to write.
type Task struct {
	Target     string // a result of the workspace's Writable
	Spec       string
	References []File
	Contract   Contract
	Test       *runner.Command // nil for none
}

// A Config is what drafting needs of its surroundings.
type Config struct {
	Runner   runner.Runner
	StateDir string
	// Digest shortens what a command printed, and redacts it.
	Digest func(ctx context.Context, c runner.Command, r runner.Result) string
	// Self is a program that calls Watch when it is given WatchFlag.
	Self string
	// Keep saves a file that data is about to replace, and returns the command that brings it back.
	Keep func(path string, data []byte) (undo string, err error)
}

// A Failure is why a draft was not kept.
type Failure struct {
	Check  string // the guard or gate
	Detail string
}

// An Outcome is how a run ended. With neither a Receipt nor a Question, the attempts ran out.
type Outcome struct {
	Receipt  *Receipt
	Question string
	Failure  *Failure // the last one, if there was any
	Attempts int
}

// A Job is a Task in progress. Several generators may take their turns at it.
type Job struct {
	config Config
	task   Task
	name   string // the target, as results name it
	target snapshot
	// Notes tell of things that the caller should pass on, whatever the outcome.
	Notes []string

	lastDraft string // the latest that reached the gates
	lastFault *Failure
}

// Begin reads the target. Every later step compares it with what it was now.
func Begin(ctx context.Context, config Config, task Task) (*Job, error) {
	j := &Job{config: config, task: task, name: config.Runner.Workspace.Name(task.Target)}
	unlock, err := j.lock(ctx)
	if err != nil {
		return nil, err
	}
	defer unlock()
	if j.target, err = readSnapshot(task.Target); err != nil {
		return nil, fmt.Errorf("%s %w", j.name, err)
	}
	return j, nil
}

// Target is the path of the file.
func (j *Job) Target() string { return j.task.Target }

// Original is the text of the target when the job began, and whether there was such a file.
func (j *Job) Original() (text string, existed bool) { return j.target.text, j.target.exists }

// Diagnose puts the target through the gates as it is. The first prompt then holds what failed.
func (j *Job) Diagnose(ctx context.Context) (Verdict, error) {
	verdict, err := j.judge(ctx, j.target.text)
	j.lastDraft, j.lastFault = j.target.text, verdict.Failure
	return verdict, err
}

// Run asks for the file once, and again for each repair that is needed and allowed. It writes the
// first draft that passes. After an error from the generator, another may carry on.
func (j *Job) Run(ctx context.Context, generate Generator, repairs int) (Outcome, error) {
	outcome := Outcome{Failure: j.lastFault}
	var rejected *Failure // by a guard, which leaves the last draft and its fault in force
	for outcome.Attempts <= repairs {
		prompt := j.prompt(rejected)
		reply, err := generate(ctx, prompt)
		if err != nil {
			return outcome, &ModelError{err}
		}
		outcome.Attempts++
		read := j.read(reply, prompt)
		if outcome.Question = read.question; read.question != "" {
			return outcome, nil
		}
		if rejected = read.rejection; rejected != nil {
			outcome.Failure = rejected
			continue
		}
		if outcome.Receipt, err = j.try(ctx, read.code); outcome.Receipt != nil || err != nil {
			return outcome, err
		}
		outcome.Failure = j.lastFault
	}
	return outcome, nil
}

// try writes a draft if it passes the gates, and otherwise keeps its fault.
func (j *Job) try(ctx context.Context, code string) (*Receipt, error) {
	if code == j.lastDraft && j.lastFault != nil {
		return nil, nil
	}
	verdict, err := j.judge(ctx, code)
	if err != nil {
		return nil, err
	}
	if verdict.Failure != nil {
		j.lastDraft, j.lastFault = code, verdict.Failure
		return nil, nil
	}
	undo, err := j.commit(ctx, code)
	if err != nil {
		return nil, err
	}
	return j.receipt(ctx, code, verdict, undo), nil
}

// A ModelError is a Generator's error, as opposed to one from the disk or a gate.
type ModelError struct{ Err error }

func (e *ModelError) Error() string { return e.Err.Error() }
func (e *ModelError) Unwrap() error { return e.Err }

// ErrChanged means that someone else wrote the target while the job ran.
var ErrChanged = errors.New("changed while the draft was being made, so it was not overwritten; read it and try again")

func (j *Job) note(format string, args ...any) {
	j.Notes = append(j.Notes, fmt.Sprintf(format, args...))
}

func countLines(text string) int {
	if text == "" {
		return 0
	}
	return strings.Count(strings.TrimSuffix(text, "\n"), "\n") + 1
}
