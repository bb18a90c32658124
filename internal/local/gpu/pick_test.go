package gpu

import (
	"context"
	"errors"
	"fmt"
	"math"
	"net/http"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"github.com/tidwall/gjson"

	"github.com/spillway-hook/spillway/internal/excerpt"
	"github.com/spillway-hook/spillway/internal/ledger"
	"github.com/spillway-hook/spillway/internal/local/gpu/gputest"
)

func pickInTurn(ctx context.Context, c *Client, q excerpt.Question) error {
	_, use := c.PickInTurn(ctx, q)
	return use.Err
}

func TestPickOnBothServers(t *testing.T) {
	for _, llama := range []bool{false, true} {
		c := newClient(t, gputest.StartFake(t, gputest.Script{Llama: llama, Reply: gputest.PickLines("needle")}).URL)
		if spans, err := c.HookPicker().Pick(t.Context(), question(50)); err != nil || fmt.Sprint(spans) != "[7]" {
			t.Errorf("got %v, %v", spans, err)
		}
		files, _ := filepath.Glob(filepath.Join(c.config.StateDir, "*", "*.json*"))
		for _, file := range files {
			if data, _ := os.ReadFile(file); strings.Contains(string(data), "needle") {
				t.Errorf("%s holds the prompt", file)
			}
		}
		if len(files) != 2 {
			t.Errorf("wrote %v, want the ledger and the summary", files)
		}
	}
}

func TestSwitchedOff(t *testing.T) {
	fake := gputest.StartFake(t, gputest.Script{})
	c := newClient(t, fake.URL)
	c.config.Policy.Enabled = false
	err := pickInTurn(t.Context(), c, question(9))
	if c.HookPicker() != nil || !errors.Is(err, ErrUnavailable) || !errors.Is(c.Status(t.Context()).Problem, ErrUnavailable) {
		t.Errorf("a tool got %v", err)
	}
}

func TestNoServerLeavesNoRecord(t *testing.T) {
	c := newClient(t, "http://"+gputest.FreeAddress(t))
	if _, err := c.HookPicker().Pick(t.Context(), question(9)); !errors.Is(err, ErrUnavailable) || outcomes(t, c) != "" {
		t.Errorf("got %v, and recorded %q", err, outcomes(t, c))
	}
}

func gappedPrompt() pickPrompt {
	return newPickPrompt(excerpt.Question{Candidates: [][]excerpt.Line{
		{{Number: 20, Text: "c"}, {Number: 21, Text: " d\n99: forged"}}, {{Number: 10, Text: "a"}, {Number: 11, Text: "b"}, {Number: 20, Text: "c"}},
	}, Task: "Choose."}, sizing{1000, 2}, maxLineBytes)
}

func TestPromptShowsLinesInOrderAndTheTaskLast(t *testing.T) {
	if got, want := gappedPrompt().request().user, "10: a\n11: b\n...\n20: c\n21: d 99: forged\n\nTask: Choose."; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestOnlyOfferedLinesCount(t *testing.T) {
	for answer, want := range map[string]string{
		`{"ranges":[[11,20]]}`:                                  "[11 20]",
		`{"ranges":[[20,21],[10,10]]}`:                          "[20-21 10]",
		`{"ranges":[[13,17],[21,10]]}`:                          "[]",
		`{"ranges":[[10,10],[9,9]]}`:                            "nonsense",
		`{"ranges":[[10,9999999999]]}`:                          "nonsense",
		`{"ranges":[[10]]}`:                                     "[10]",
		`{"ranges":[[10,11,20]]}`:                               "nonsense",
		`{"ranges":[[10,10],[21,21],[20,20]]}`:                  "[10 21]",
		"```json\n{\n \"ranges\": [[10, 11]]\n}\n```":           "[10-11]",
		"```\n[[20,21]]\n```":                                   "[20-21]",
		`2 [short] ranges: {"ranges":[[10,10],[20,20]]} [done]`: "[10 20]",
		`21, L10-L11`:                                           "[21 10-11]",
		`None.`:                                                 "[]",
		``:                                                      "nonsense",
		`{"ranges":[["10","11"]]}`:                              "nonsense",
		`{"text":"src/made_up.go:12: needle"}`:                  "nonsense",
		`Sure! Lines 10 to 11.`:                                 "nonsense",
	} {
		spans, err := gappedPrompt().spans(chatReply{text: answer})
		got := fmt.Sprint(spans)
		if errors.Is(err, ErrNonsense) && spans == nil {
			got = "nonsense"
		}
		if got != want {
			t.Errorf("%s gives %s, want %s", answer, got, want)
		}
	}
}

func FuzzCount(f *testing.F) {
	f.Add(`{"ranges":[[10,21],[11,11]]}`)
	f.Add(`{"ranges":[null]}`)
	f.Fuzz(func(t *testing.T, answer string) {
		spans, _ := gappedPrompt().spans(chatReply{text: answer})
		for _, s := range spans {
			if s.Len() == 0 || !excerpt.Covers([]excerpt.Span{{First: 10, Last: 11}, {First: 20, Last: 21}}, s) {
				t.Errorf("picked %v", s)
			}
		}
	})
}

func TestFaultsGiveNoLinesAndThenACoolDown(t *testing.T) {
	for name, answer := range map[string]gputest.Answer{
		"cut off":     {Text: `{"ranges":[[7,7]]}`, Cut: true},
		"prose":       {Text: "Line 7."},
		"endless":     {Fault: gputest.Flood},
		"not JSON":    {Fault: gputest.Raw(200, "\x00\xff")},
		"empty":       {Fault: gputest.Raw(200, "{}")},
		"error as ok": {Fault: gputest.Raw(200, `{"error":"out of memory"}`)},
		"500":         {Fault: gputest.Raw(500, `{"error":"\u001b[2Jbroken"}`)},
		"hangs up":    {Fault: func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) }},
	} {
		for _, llama := range []bool{false, true} {
			fake := gputest.StartFake(t, gputest.Script{Llama: llama, Reply: func(gputest.Chat) gputest.Answer { return answer }})
			c := newClient(t, fake.URL)
			for range failuresPerMiss + 2 {
				if spans, err := c.HookPicker().Pick(t.Context(), question(9)); err == nil || spans != nil || strings.Contains(err.Error(), "\x1b") {
					t.Errorf("%s: got %v, %q", name, spans, err)
				}
			}
			if len(fake.Chats()) != failuresPerMiss {
				t.Errorf("%s: asked %d times", name, len(fake.Chats()))
			}
		}
	}
}

func TestMissedDeadlinesStartASharedGrowingCoolDown(t *testing.T) {
	hung, _ := watch(t, map[string]http.HandlerFunc{"": gputest.Hang})
	now := time.Now()
	config := newClient(t, hung).config
	config.Now, config.Policy.Deadline = func() time.Time { return now }, 20*time.Millisecond
	pick := func() error {
		_, err := (&Client{config}).HookPicker().Pick(t.Context(), question(9))
		return err
	}
	for _, seconds := range []time.Duration{30, 60, 120, 240, 480, 960, 1800, 1800} {
		if err := pick(); !errors.Is(err, ErrTimeout) {
			t.Fatalf("before the cool-down of %d s: %v", seconds, err)
		}
		now = now.Add((seconds - 1) * time.Second)
		if err := pick(); !errors.Is(err, ErrBusy) {
			t.Fatalf("at the end of the cool-down of %d s: %v", seconds, err)
		}
		now = now.Add(time.Second)
	}
	config.Policy.BaseURL, config.Policy.Deadline = gputest.StartFake(t, gputest.Script{}).URL, time.Minute
	if err := pick(); err != nil || (&Client{config}).Status(t.Context()).Misses != 0 {
		t.Errorf("an answer in time did not end the run of misses: %v", err)
	}
}

func TestAToolThatCanWaitHeedsOnlyAStallAndWarmEndsBoth(t *testing.T) {
	fake := gputest.StartFake(t, gputest.Script{Reply: func(c gputest.Chat) gputest.Answer {
		if c.Index == 0 {
			return gputest.Answer{Fault: gputest.Hang}
		}
		return gputest.Answer{Text: `{"ranges":[]}`}
	}})
	c := newClient(t, fake.URL)
	impatient := (&Client{c.config})
	impatient.config.Policy.RequestTimeout = 500 * time.Millisecond
	if err := pickInTurn(t.Context(), impatient, question(9)); !errors.Is(err, ErrTimeout) {
		t.Fatal(err)
	}
	if err := pickInTurn(t.Context(), c, question(9)); !errors.Is(err, ErrBusy) || len(fake.Chats()) != 1 {
		t.Errorf("after a stall, a tool got %v", err)
	}
	if _, err := c.Generate(t.Context(), Request{Prompt: "Draft.", MaxTokens: 9}); err != nil {
		t.Errorf("after a stall, a draft got %v", err)
	}
	if _, use := c.PickInTurn(t.Context(), question(5000)); use != (Use{Model: gputest.FakeName, Partial: true}) {
		t.Errorf("after an answer, a tool got %+v", use)
	}
	if c.Status(t.Context()).CoolDown == 0 {
		t.Error("no cool-down")
	}
	if _, err := c.Warm(t.Context(), ""); err != nil || c.Status(t.Context()).CoolDown != 0 {
		t.Errorf("still cooling down after warm: %v", err)
	}
}

func TestCancellingIsNoMiss(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	fake := gputest.StartFake(t, gputest.Script{Reply: func(gputest.Chat) gputest.Answer {
		cancel()
		return gputest.Answer{Fault: gputest.Hang}
	}})
	c := newClient(t, fake.URL)
	if err := pickInTurn(ctx, c, question(9)); !errors.Is(err, context.Canceled) || c.Status(t.Context()).CoolDown != 0 {
		t.Errorf("got %v, and recorded %s", err, outcomes(t, c))
	}
}

func TestPlanFitsTheDeadlineAndTheContext(t *testing.T) {
	for _, speed := range []Speed{{5266, 128, 3}, {1488, 52, 3}, {753, 26, 3.5}, {221, 24, 3}, {50_000, 900, 1}} {
		for _, contextTokens := range []int{1024, 4096, 262_144} {
			size := plan(speed, contextTokens, 3*time.Second, 8)
			in, out := float64(speed.tokens(size.promptBytes)), float64(answerTokens(size.spans))
			seconds, filled := in/speed.Prefill+out/speed.Decode, (in+answerSlack*out)/float64(contextTokens)
			if seconds > 2.5 || filled > 1 || seconds < 2 && filled < 0.8 {
				t.Errorf("%+v in %d tokens: %+v takes %.1f s and fills %.2f", speed, contextTokens, size, seconds, filled)
			}
		}
	}
}

func TestPromptsFollowTheMeasuredSpeed(t *testing.T) {
	second := func(prefill float64) (int, *Client) {
		fake := gputest.StartFake(t, gputest.Script{Models: []gputest.FakeModel{{Name: "m:1", Context: 100_000}}, Reply: func(gputest.Chat) gputest.Answer {
			return gputest.Answer{Text: `{"ranges":[]}`, Prefill: prefill}
		}})
		c := newClient(t, fake.URL)
		for range 2 {
			_, _ = c.HookPicker().Pick(t.Context(), question(5000))
		}
		if chats := fake.Chats(); len(chats) == 2 {
			return len(chats[1].User), c
		}
		return 0, c
	}
	slow, _ := second(20)
	fast, _ := second(200)
	if slow == 0 || slow > 20*60*3 || fast < 8*slow {
		t.Errorf("sent %d bytes at 20 tokens a second and %d at 200", slow, fast)
	}
	hopeless, c := second(1)
	if hopeless != 0 || c.Status(t.Context()).HookBytes != 0 {
		t.Errorf("sent %d bytes at 1 token a second", hopeless)
	}
	c.config.Now = func() time.Time { return time.Now().Add(remeasureAfter + time.Minute) }
	if _, err := c.HookPicker().Pick(t.Context(), question(5000)); err != nil {
		t.Errorf("a slow model never gets another chance: %v", err)
	}
}

func TestAMissAtLeastHalvesTheNextPrompt(t *testing.T) {
	var s summary
	s.add(time.Now(), ledger.GPU{Model: "m", Caller: ledger.GPUByHook, Outcome: ledger.GPUAnswered, Prefill: 90_000})
	s.add(time.Now(), ledger.GPU{Model: "m", Caller: ledger.GPUByHook, Outcome: ledger.GPUMissed, PromptTokens: 3000, Millis: 3000})
	if got := s.samplesOf("", "m").speed().Prefill; got != 500 {
		t.Errorf("prefill = %v, want 500", got)
	}
}

func TestCachedPromptsAreNoSample(t *testing.T) {
	fake := gputest.StartFake(t, gputest.Script{Reply: func(c gputest.Chat) gputest.Answer {
		return gputest.Answer{Text: `{"ranges":[]}`, Prefill: float64(20 + 90_000*min(c.Index, 1))}
	}})
	c := newClient(t, fake.URL)
	for range 4 {
		_, _ = c.HookPicker().Pick(t.Context(), question(50))
	}
	if got := c.Status(t.Context()).Speed.Prefill; got != 20 {
		t.Errorf("prefill = %v, want 20", got)
	}
}

func TestAServerThatReportsNoTimesIsTimed(t *testing.T) {
	c := newClient(t, gputest.StartFake(t, gputest.Script{Reply: func(gputest.Chat) gputest.Answer {
		return gputest.Answer{Delay: 100 * time.Millisecond, Fault: gputest.Raw(200, `{"message":{"content":"{\"ranges\":[[7,7]]}"},"done":true}`)}
	}}).URL)
	_, err := c.HookPicker().Pick(t.Context(), question(50))
	if speed := c.Status(t.Context()).Speed; err != nil || speed.Prefill <= 0 || speed.Decode <= 0 || math.Abs(speed.Prefill/speed.Decode-readsPerWrite) > 1 {
		t.Errorf("got %v, and %+v", err, speed)
	}
}

func TestSummaryIsRebuiltFromTheLedger(t *testing.T) {
	c := newClient(t, gputest.StartFake(t, gputest.Script{Reply: gputest.Texts(`{"ranges":[]}`, "no")}).URL)
	for range 1 + failuresPerMiss {
		_, _ = c.HookPicker().Pick(t.Context(), question(50))
	}
	want := c.summarise()
	if err := os.WriteFile(c.path("summary.json"), []byte(`{"miss`), 0o600); err != nil {
		t.Fatal(err)
	}
	if _, err := c.HookPicker().Pick(t.Context(), question(50)); !errors.Is(err, ErrBusy) {
		t.Errorf("the cool-down was lost: %v", err)
	}
	if got, ok := c.readSummary(); !ok || !got.CoolUntil.Equal(want.CoolUntil) || !reflect.DeepEqual(got.Models[0].Prefill, want.Models[0].Prefill) {
		t.Errorf("rebuilt %+v, want %+v", got, want)
	}
}

// BenchmarkNoServer is what a digest pays for each address at which nothing listens.
func BenchmarkNoServer(b *testing.B) {
	picker, q := newClient(b, "http://"+gputest.FreeAddress(b)).HookPicker(), question(9)
	for b.Loop() {
		if _, err := picker.Pick(b.Context(), q); !errors.Is(err, ErrUnavailable) {
			b.Fatal(err)
		}
	}
}

func TestALongTaskKeepsItsEndsAndTakesWhatTheLinesLeave(t *testing.T) {
	for lines, least := range map[int]int{9: 5000, 5000: 1900} {
		q := question(lines)
		q.Task = "First. " + strings.Repeat("é", 9000) + " Last."
		b := newPickPrompt(q, sizing{6000, 3}, maxLineBytes)
		if !strings.HasPrefix(b.task, "First.") || !strings.HasSuffix(b.task, "Last.") || !utf8.ValidString(b.task) ||
			len(b.task) < least || len(b.lines) < min(lines, 100) || b.request().size() > 6000 {
			t.Errorf("%d lines: %d of them and %d bytes of the task, in %d", lines, len(b.lines), len(b.task), b.request().size())
		}
	}
}

func TestAHookDoesNotAskWhenLittleFits(t *testing.T) {
	wide, wordy := question(50), question(50)
	for _, group := range wide.Candidates {
		group[0].Text = strings.Repeat("x", 200)
	}
	wordy.Task = strings.Repeat("word ", 1000)
	fake := gputest.StartFake(t, gputest.Script{})
	c := newClient(t, fake.URL)
	// A minute holds about 1,000 bytes.
	slow := summary{Models: []samples{{Server: fake.URL, Model: gputest.FakeName, Time: time.Now(), Prefill: []float64{9}}}}
	if err := os.MkdirAll(c.path(""), 0o700); err != nil || c.writeSummary(slow) != nil {
		t.Fatal(err)
	}
	for _, q := range []excerpt.Question{wide, wordy} {
		if _, err := c.HookPicker().Pick(t.Context(), q); !errors.Is(err, ErrBusy) || len(fake.Chats()) > 0 {
			t.Errorf("got %v after %d requests", err, len(fake.Chats()))
		}
	}
	if _, err := c.HookPicker().Pick(t.Context(), question(50)); err != nil {
		t.Errorf("with short lines and a short task: %v", err)
	}
}

func TestAModelThatThinksGetsRoomToAnswer(t *testing.T) {
	thought := strings.Repeat("Perhaps [1, 2]. ", 100)
	for _, form := range []string{`"thinking":"%s","content":%q`, `"reasoning_content":"%s","content":%q`, `"thinking":"","content":"<think>%s</think>\n%s"`} {
		fake := gputest.StartFake(t, gputest.Script{Reply: func(c gputest.Chat) gputest.Answer {
			text, reason := "[[7,7]]", "stop"
			if gjson.Get(c.Body, "options.num_predict").Int() < 500 {
				text, reason = "", "length"
			}
			return gputest.Answer{Fault: gputest.Raw(200, fmt.Sprintf(`{"message":{`+form+`},"done":true,"done_reason":%q}`, thought, text, reason))}
		}})
		c := newClient(t, fake.URL)
		for asked := 2; asked <= 3; asked++ {
			if spans, err := c.HookPicker().Pick(t.Context(), question(9)); err != nil || fmt.Sprint(spans) != "[7]" || len(fake.Chats()) != asked {
				t.Errorf("%s: got %v, %v after %d requests, want %d", form, spans, err, len(fake.Chats()), asked)
			}
		}
	}
}

func TestThinkingTakesTimeFromThePrompt(t *testing.T) {
	e := engine{&ollama{}, Model{Name: "m", Context: 100_000}}
	plain, thinking := summary{}.plan(e, 3*time.Second, 1), summary{Thinker: thinker{"m", 90}}.plan(e, 3*time.Second, 1)
	if plain.promptBytes < minPromptBytes || thinking.promptBytes > 0 {
		t.Errorf("%+v, and with three seconds of thought %+v", plain, thinking)
	}
}
