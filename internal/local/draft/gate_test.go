package draft

import "testing"

func TestMentions(t *testing.T) {
	for output, want := range map[string]bool{
		"src/web/index.ts(3,1): error":    true,
		`  File "./index.ts", line 3`:     true,
		`vet: ..\web\index.ts:3`:          true,
		"/my app/src/web/index.ts:3:1":    true,
		"src/api/index.ts(3,1): error":    false,
		"src/web/old_index.ts(3,1): oops": false,
		"no such toolchain":               false,
	} {
		if got := mentions(output, "/my app/src/web/index.ts"); got != want {
			t.Errorf("%q gives %v", output, got)
		}
	}
}
