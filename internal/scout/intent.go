package scout

import "github.com/spillway-hook/spillway/internal/transcript"

func wantsWhole(target, []transcript.Record) bool { return false }
