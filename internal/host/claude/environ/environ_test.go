package environ

import "testing"

func TestProjectSlug(t *testing.T) {
	if got := ProjectSlug("/src/my app_é.v2"); got != "-src-my-app---v2" {
		t.Error(got)
	}
}
