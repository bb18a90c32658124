package main

import (
	"net/http"
	"net/http/httptest"
	"slices"
	"testing"

	"github.com/spillway-hook/spillway/internal/cloud/agy/agytest"
	"github.com/spillway-hook/spillway/internal/local/gpu/gputest"
	"github.com/spillway-hook/spillway/internal/testbed"
	"github.com/spillway-hook/spillway/internal/tools/toolstest"
)

// bareBed has the model server at url, and no agy.
func bareBed(t *testing.T, url string) *testbed.Bed {
	bed := testbed.New(t)
	bed.Setenv("SPILLWAY_LOCAL_ENABLED", "true")
	bed.Setenv("SPILLWAY_LOCAL_BASE_URL", url)
	bed.Setenv("AGY_BIN_PATH", bed.Path("no-agy"))
	return bed
}

func TestInstructionsDescribeOnlyWhatCanRun(t *testing.T) {
	t.Parallel()
	hung := httptest.NewServer(http.HandlerFunc(gputest.Hang))
	defer hung.Close()
	serving := func(m gputest.FakeModel) string {
		return gputest.StartFake(t, gputest.Script{Models: []gputest.FakeModel{m}}).URL
	}
	none, cloudTools := "http://"+gputest.FreeAddress(t), theNine[1:5]
	for name, test := range map[string]struct {
		url            string
		agy, spillover bool
		absent         []string
	}{
		"nothing":        {url: none, spillover: true, absent: append([]string{"local_draft_leaf_code"}, cloudTools...)},
		"a cold model":   {url: serving(gputest.FakeModel{Name: "m:1", Unloaded: true}), absent: cloudTools},
		"a slow server":  {url: hung.URL, absent: cloudTools},
		"agy":            {url: none, agy: true, absent: []string{"local_draft_leaf_code"}},
		"agy that helps": {url: none, agy: true, spillover: true},
	} {
		bed := bareBed(t, test.url)
		if test.agy {
			bed.Setenv("AGY_BIN_PATH", agytest.New(t, agytest.Script{}).Path)
		}
		if test.spillover {
			bed.Setenv("SPILLWAY_CLOUD_SPILLOVER", "true")
		}
		text := toolstest.Serve(bed).Hello.Get("instructions").Str
		for _, tool := range theNine {
			if slices.Contains(test.absent, tool) {
				tool = "!" + tool
			}
			expect(t, toolstest.Result{Text: name + ": " + text}, false, tool)
		}
	}
}

func TestNoResultPointsAtWhatCannotRun(t *testing.T) {
	t.Parallel()
	bed := bareBed(t, "http://"+gputest.FreeAddress(t))
	bed.Write("a.go", "package a\n\nfunc openFile() {}\n\nfunc closeFile() {}\n")
	client := toolstest.Serve(bed)
	for tool, args := range map[string]toolstest.Args{
		"local_file_scout":      {"file_paths": []string{"a.go"}, "query": "who shreds the oldest file of a tenant"},
		"local_draft_leaf_code": {"target_file": "a.txt", "spec": "Write."},
		"agy_delegate_research": {"prompt": "Why?"},
		"agy_delegate_edit":     {"prompt": "Do."},
		"agy_session_followup":  {"prompt": "More.", "conversation_id": "latest"},
		"agy_status":            nil,
	} {
		got := client.Call(tool, args)
		expect(t, got, got.IsError, "TELEMETRY", "!quota", "!budget", "!--cloud", "!agy_delegate", "!local_draft")
	}
}
