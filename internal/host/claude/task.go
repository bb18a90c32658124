package claude

import (
	"path/filepath"
	"strconv"
	"strings"

	"github.com/spillway-hook/spillway/internal/disk"
	"github.com/spillway-hook/spillway/internal/host"
	"github.com/spillway-hook/spillway/internal/state"
)

const tasks = "tasks/" // the area of the state with the command of each background task

// TaskID returns the id of the task whose output file this is, or "". The host keeps those at
// <tmp>/claude[-<uid>]/<project>/<session>/tasks/<id>.output.
func TaskID(path string) string {
	id, ok := strings.CutSuffix(filepath.Base(path), ".output")
	if !ok || filepath.Base(filepath.Dir(path)) != "tasks" {
		return ""
	}
	if name := filepath.Base(taskRoot(path)); name != "claude" && !strings.HasPrefix(name, "claude-") {
		return ""
	}
	return id
}

// taskRoot returns the host's temp folder, given a task's output file.
func taskRoot(path string) string { return filepath.Join(path, "..", "..", "..", "..") }

// TaskEnd reads the line with which the host ends a finished task's output.
func TaskEnd(output string) (status int, ended bool) {
	output = strings.TrimSpace(output)
	last := output[strings.LastIndexByte(output, '\n')+1:]
	if code, ok := strings.CutPrefix(last, "[exited with code "); ok {
		status, _ = strconv.Atoi(strings.TrimSuffix(code, "]"))
		return status, true
	}
	return 0, last == "[killed]"
}

// task describes the task whose output is at path, or returns nil.
func (a *adapter) task(path string) *host.Task {
	const lastLineBytes, noticeWithin = 40, 4 << 20
	id := TaskID(path)
	if id == "" {
		return nil
	}
	status, ended := TaskEnd(endOf(path, lastLineBytes))
	// The kind of record that holds the notice of a task's end varies, so the raw text is searched.
	ended = ended || strings.Contains(endOf(a.transcript(), noticeWithin), "<task-id>"+id+"</task-id>")
	return &host.Task{ID: id, Command: string(a.engine.State.Store.Get(tasks + state.FileName(id))), Running: !ended, Status: status}
}

// endOf returns up to the last n bytes of a file, or "".
func endOf(path string, n int64) string {
	data, _ := disk.Tail(path, n)
	return string(data)
}
