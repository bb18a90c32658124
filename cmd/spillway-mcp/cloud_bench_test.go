package main

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/spillway-hook/spillway/internal/cloud/agy/agytest"
	"github.com/spillway-hook/spillway/internal/testbed"
)

// BenchmarkSecondResearch compares a whole research call on 20,000 files, the fake's own run
// included, with git status. They take turns, and the medians are reported.
func BenchmarkSecondResearch(b *testing.B) {
	u := &cloudUser{Bed: testbed.New(b), fake: agytest.New(b, agytest.Script{Replies: []agytest.Reply{{Text: "See pkg1/part1/file1.go:1"}}})}
	u.Setenv("AGY_BIN_PATH", u.fake.Path)
	u.Write(".claude/settings.json", `{"permissions":{"deny":["Read(./private/**)","Read(**/*.sqlite)"]}}`)
	u.Write(".env", "KEY=1\n")
	for i := range 20_000 {
		u.Write(fmt.Sprintf("pkg%d/part%d/file%d.go", i/400, i/20%20, i%20), strings.Repeat(fmt.Sprintf("// line of file %d\n", i), 50))
	}
	u.commitAll()
	timed := func(do func()) float64 {
		start := time.Now()
		do()
		return time.Since(start).Seconds() * 1000
	}
	status := func() { u.Run("", "git", "status") }
	research := func() {
		if r := u.client().Call(researchTool, prompted("Where?")); r.IsError || strings.Contains(r.Text, "[spillway]") {
			b.Fatal(r.Text)
		}
	}
	time.Sleep(time.Second) // so that git can settle its index
	status()
	first := timed(research)
	var statuses, calls []float64
	for b.Loop() {
		u.Write("pkg0/part0/file0.go", fmt.Sprint("// edit ", len(calls)))
		statuses, calls = append(statuses, timed(status)), append(calls, timed(research))
	}
	median := func(times []float64) float64 { return slices.Sorted(slices.Values(times))[len(times)/2] }
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(first, "first-ms")
	b.ReportMetric(calls[0], "second-ms")
	b.ReportMetric(median(calls), "later-ms")
	b.ReportMetric(median(statuses), "git-status-ms")
	b.ReportMetric(median(calls)/median(statuses), "x-git-status")
}
