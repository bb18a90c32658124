package replay

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync"

	"github.com/spillway-hook/spillway/internal/disk"
	"github.com/spillway-hook/spillway/internal/host/claude/transcript"
	"github.com/spillway-hook/spillway/policy"
)

// mostWorkers bounds memory: each holds a line, which can be megabytes long.
const mostWorkers = 4

// ErrNoTranscripts is the error of [Run] for folders that hold none. The report is then empty.
var ErrNoTranscripts = errors.New("no transcripts")

// Run runs the hooks over transcripts, and over the *.jsonl files below folders. It writes
// nothing, asks no model and opens no other file. budget is one to simulate beside the usual ones,
// or 0. progress is told the bytes read so far, by one goroutine at a time.
func Run(paths []string, p policy.Policy, budget int64, progress func(done, total int64)) (Report, error) {
	all := newReplayer(p)
	sizes, err := all.gather(paths)
	if err != nil {
		return Report{}, err
	}
	var done, total int64
	queue := make(chan string, len(sizes))
	for path, size := range sizes {
		total += size
		queue <- path
	}
	close(queue)

	var mu sync.Mutex
	advance := func(bytes int64) {
		mu.Lock()
		defer mu.Unlock()
		done += bytes
		progress(done, total)
	}
	var workers sync.WaitGroup
	for range min(runtime.GOMAXPROCS(0), mostWorkers) {
		workers.Go(func() {
			part := newReplayer(p)
			for path := range queue {
				if err := part.replayFile(path, advance); err != nil {
					part.skip(path, err)
				}
			}
			mu.Lock()
			defer mu.Unlock()
			all.merge(part)
		})
	}
	workers.Wait()

	all.price(budget)
	r := all.finish()
	switch {
	case r.Transcripts > 0:
		return r, nil
	case len(r.Skipped) == 0:
		return r, fmt.Errorf("%w (*%s) under %q", ErrNoTranscripts, transcript.Extension, strings.Join(paths, ", "))
	}
	return r, fmt.Errorf("%q: %w", r.Skipped[0].Path, r.Skipped[0].cause)
}

// gather returns the size of each transcript. One that is named twice counts once.
func (r *replayer) gather(paths []string) (map[string]int64, error) {
	sizes := map[string]int64{}
	for _, given := range paths {
		root, err := filepath.EvalSymlinks(given)
		if err != nil {
			return nil, fmt.Errorf("%q: %w; give a transcript or a folder of them", given, cause(err))
		}
		_ = filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
			if err == nil && !entry.IsDir() && (path == root || strings.HasSuffix(path, transcript.Extension)) {
				err = addFile(sizes, path)
			}
			if err != nil {
				r.skip(path, err)
			}
			return nil
		})
	}
	return sizes, nil
}

func addFile(sizes map[string]int64, path string) error {
	path, err := filepath.EvalSymlinks(path)
	if err != nil {
		return err
	}
	info, err := os.Stat(path)
	if err == nil {
		sizes[path] = info.Size()
	}
	return err
}

func (r *replayer) skip(path string, err error) {
	r.Skipped = append(r.Skipped, Skipped{path, cause(err).Error(), cause(err)})
}

// cause drops the path from a file's error.
func cause(err error) error {
	if inner := errors.Unwrap(err); inner != nil {
		return inner
	}
	return err
}

func (r *replayer) replayFile(path string, progress func(bytes int64)) error {
	f, info, err := disk.Open(path)
	if err != nil {
		return err
	}
	defer f.Close()
	var read int64
	offers := transcript.Offers(io.NewSectionReader(f, 0, info.Size()))
	agents, seen := map[string]*agent{}, map[string]bool{}
	err = transcript.Each(f, func(s *transcript.Step) bool {
		progress(s.End - read)
		read = s.End
		if s.UUID != "" && seen[s.UUID] { // a resumed conversation can repeat its history
			return true
		}
		seen[strings.Clone(s.UUID)] = true
		id := agentID(&s.Record)
		if agents[id] == nil {
			id = strings.Clone(id)
			agents[id] = r.newAgent(id, f)
		}
		a := agents[id]
		for ; len(offers) > 0 && offers[0].End < s.End; offers = offers[1:] {
			a.offers = append(a.offers, offer{offers[0], len(a.calls)})
		}
		a.read(s)
		return true
	})
	progress(info.Size() - read)
	if len(agents) == 0 {
		return cmp.Or(err, transcript.ErrNoSteps)
	}
	r.Transcripts++
	for _, a := range agents {
		r.SavedBest, r.SavedWorst = r.SavedBest+a.best.chars, r.SavedWorst+a.worst.chars
		if len(a.calls) > 0 {
			a.path, r.timelines = path, append(r.timelines, a.timeline)
		}
	}
	return err
}

// agentID is "" for the main agent. Older hosts marked a subagent's records but gave it no id.
func agentID(r *transcript.Record) string {
	if !r.Sidechain {
		return ""
	}
	return cmp.Or(r.AgentID, "subagent")
}
