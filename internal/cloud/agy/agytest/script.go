package agytest

import "time"

// The files in the folder of a fake's executable.
const (
	ScriptFile = "script.json"
	CallsFile  = "calls.jsonl"
	UsedFolder = "used" // an entry for each reply that has been given
)

// A Script says how the fake behaves. Its zero value is a signed-in account with Argon and Flash
// that answers "OK".
type Script struct {
	Version   string   // default 1.5.4
	Models    []string // default DefaultModels
	SignedOut bool
	// Left is the remaining fraction by bucket id in the usage report, 1 where absent. The ids are
	// gemini-5h, gemini-weekly and gemini-argon-wtu-weekly.
	Left map[string]float64
	// APIKey empties the usage report.
	APIKey bool
	// Exhausted lists the families ("flash", "argon") for which every model gives a quota error.
	Exhausted []string
	// Replies are used in order, one for each turn, and the last one repeats. One with When is
	// instead used for every prompt that contains that text.
	Replies []Reply
}

// A Reply is what one turn does, in the order of its fields, and how it ends.
type Reply struct {
	When string

	Read  []string          // files whose content, or the error, is added to the answer
	Write map[string]string // path to content, in any mode; {dir} in a path is the working folder
	Erase []string
	Run   [][]string // commands whose output is added to the answer, in any mode
	Child bool       // leave a process behind; its id is in Call.Child
	Await string     // a file to wait for
	Sleep time.Duration

	Text    string // {dir} is the working folder, and {prompt} the prompt as it arrived
	Context int    // the input tokens of the turn's response step; default 13000
	ResetIn string // in a quota error; default 2h26m13s
	Ending  Ending
}

// An Ending is one of the ways in which agy is known to finish a turn.
type Ending string

// The endings. A signed-out account, an unknown model or conversation, a bad flag, a bad line of
// input and a signal need none: the fake meets them as agy does.
const (
	Success      Ending = ""
	Denied       Ending = "denied"        // exit 0, SUCCESS, denied_actions
	OldTimeout   Ending = "old-timeout"   // 1.1.28 to 1.4.10: exit 0, SUCCESS, and a line on stderr
	QuietTimeout Ending = "quiet-timeout" // 1.4.11: the same with finished_reason
	Timeout      Ending = "timeout"       // 1.5.0: exit 3
	Quota        Ending = "quota"         // exit 3
	OldQuota     Ending = "old-quota"     // 1.2.2: exit 0 and the timeout line
	StaleQuota   Ending = "stale-quota"   // a whole answer, with the status and error of an earlier turn
	NoCredits    Ending = "no-credits"    // a quota error that states no reset
	NoCapacity   Ending = "no-capacity"
	ModelError   Ending = "model-error"
	Retried      Ending = "retried" // success, after a 429 on stderr
	Hang         Ending = "hang"    // success, then it never exits
	Silent       Ending = "silent"  // exit 0 and no output
	Crash        Ending = "crash"   // exit 1 and no result
)

// A Call is the record of one turn, or of one run that took none.
type Call struct {
	Args         []string
	Dir          string
	Env          []string
	Stdin        string
	Prompt       string // empty for a run that took no turn
	Model        string
	Conversation string // the one asked for
	Pid, Child   int
	Overlapped   bool // another turn of this fake was in progress
}

// DefaultModels is an account with Argon, and with older and foreign models to be passed over.
func DefaultModels() []string {
	return append(FlashModels(), "gemini-4-argon-low", "gemini-4-argon-medium", "gemini-4-argon-high")
}

// FlashModels is an account without Argon.
func FlashModels() []string {
	return []string{
		"gemini-3.7-flash-low", "gemini-3.7-flash-medium", "gemini-3.7-flash-high",
		"gemini-3.8-flash-low", "gemini-3.8-flash-medium", "gemini-3.8-flash-high",
		"claude-sonnet-5-5-medium", "gpt-oss-120b-medium",
	}
}
