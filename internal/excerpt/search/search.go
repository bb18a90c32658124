// Package search answers a question about code with citations. It needs no index: a quick pass over
// every file counts the question's terms, and the most promising files are then outlined and their
// declarations ranked.
//
// Call [Find], then [Result.Rerank] if there is an embedding model, then [Result.Answer]. The
// package opens no file itself, and every line it quotes is copied from the text it was given.
package search

import (
	"cmp"
	"context"
	"fmt"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/spillway-hook/spillway/internal/excerpt"
	"github.com/spillway-hook/spillway/internal/excerpt/outline"
	"github.com/spillway-hook/spillway/internal/txt"
)

const (
	// outlinedBytes of the most promising files are ranked place by place, and more if they were named.
	outlinedBytes, namedBytes = 6 << 20, 32 << 20
	// unmatchedBytes is how far files that share no word with the question are outlined, for a model to pick from.
	unmatchedBytes = 1 << 20
)

// A File is one of the files that a question is about.
type File struct {
	Path  string // as it is to be cited, with forward slashes
	Named bool   // it is searched even if it is generated
	// Read may be called more than once, and at the same time as that of other files.
	Read func() (source []byte, ok bool)
}

// A Citation is a declaration, or some lines outside any.
type Citation struct {
	Path string
	Span excerpt.Span
}

// A Result is the places that match a question, best first.
type Result struct {
	ranker
	ranking
	missing []string // the symbols that are in no searched file
	notes   []string
	partial bool // some files that match were not outlined
}

// Find searches the whole of each file. The caller leaves out those that may not be shown.
func Find(ctx context.Context, question string, files []File) (*Result, error) {
	r := &Result{ranker: ranker{query: parseQuery(question)}}
	if r.size() == 0 {
		r.note("The query has nothing to search for; name a symbol or describe the code.")
		return r, nil
	}
	scans := make([]fileScan, len(files))
	err := inParallel(ctx, len(files), func(i int) { scans[i] = r.scanFile(files[i]) })
	if err == nil && !slices.ContainsFunc(scans, func(s fileScan) bool { return s.searched() }) {
		// A folder that holds only generated code was named for that code.
		err = inParallel(ctx, len(files), func(i int) {
			if f := files[i]; scans[i].generated() {
				f.Named = true
				scans[i] = r.scanFile(f)
			}
		})
	}
	if err != nil {
		return nil, err
	}
	r.rarity = r.rarities(scans)
	best := r.mostPromising(r.takeStock(scans))
	var merging sync.Mutex
	err = inParallel(ctx, len(best), func(i int) {
		k := r.rankFile(&best[i])
		merging.Lock()
		defer merging.Unlock()
		r.holders += k.holders
		for _, p := range k.places {
			r.add(p)
		}
	})
	if err != nil {
		return nil, err
	}
	r.sort()
	seen := map[Citation]bool{} // declarations can share a line
	r.places = slices.DeleteFunc(r.places, func(p place) bool {
		repeat := seen[p.Citation]
		seen[p.Citation] = true
		return repeat
	})
	return r, nil
}

func (r *Result) note(text string) { r.notes = append(r.notes, excerpt.Header+" "+text) }

// takeStock notes what is missing or was skipped, and returns the files that are worth ranking.
func (r *Result) takeStock(scans []fileScan) (searched []fileScan) {
	var holds, exact terms
	var binary []string
	allNamed := true
	for _, s := range scans {
		if allNamed = allNamed && s.Named; s.searched() {
			searched, holds, exact = append(searched, s), holds|s.holds, exact|s.exact
		} else if s.Named && s.class == outline.Binary {
			binary = append(binary, s.Path)
		}
	}
	if len(binary) > 0 {
		r.note("Skipped (binary): " + txt.OneLine(txt.Some(binary), 200))
	}
	if len(searched) == 0 {
		r.note("No file was searched.")
		return nil
	}
	for _, s := range r.symbols {
		if s.literals&^holds == 0 {
			if r.names.add(s.name); s.certain && !exact.has(s.name) {
				r.note("Nothing is spelt exactly " + txt.OneLine(r.literals[s.name].text, 60) + ".")
			}
		} else if s.certain {
			r.missing = append(r.missing, s.text)
		}
	}
	if !allNamed && (len(r.missing) > 0 || holds == 0) {
		r.note("Searched " + txt.Plural(len(searched), "file") + ". Ignored, generated and vendored code is searched only when named.")
	}
	if len(r.missing) > 0 && r.names == 0 && r.isLookup() {
		return nil
	}
	if holds == 0 {
		r.note("No word of the query is in the searched files.")
	}
	return searched
}

func (r *Result) mostPromising(files []fileScan) []fileScan {
	for i := range files {
		files[i].promise = r.promise(&files[i])
	}
	slices.SortStableFunc(files, func(a, b fileScan) int { return cmp.Compare(b.promise, a.promise) })
	size := 0
	for i, s := range files {
		if size > namedBytes || size > outlinedBytes && !s.Named || size > unmatchedBytes && s.promise == 0 {
			r.partial = slices.ContainsFunc(files[i:], func(s fileScan) bool { return s.holds&r.names != 0 })
			return files[:i]
		}
		size += s.size
	}
	return files
}

// inParallel calls do for 0 to n-1, until ctx ends. A panic there, which would end a whole server,
// becomes an error.
func inParallel(ctx context.Context, n int, do func(i int)) error {
	const maxWorkers = 4 // each holds a file in memory
	ctx, fail := context.WithCancelCause(ctx)
	defer fail(nil)
	var next atomic.Int64
	var workers sync.WaitGroup
	for range min(runtime.GOMAXPROCS(0), maxWorkers) {
		workers.Go(func() {
			defer func() {
				if fault := recover(); fault != nil {
					fail(fmt.Errorf("the search met a bug in Spillway (%v); use grep for this", fault))
				}
			}()
			for i := int(next.Add(1)) - 1; i < n && ctx.Err() == nil; i = int(next.Add(1)) - 1 {
				do(i)
			}
		})
	}
	workers.Wait()
	return context.Cause(ctx)
}
