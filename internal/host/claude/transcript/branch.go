package transcript

import (
	"io"
	"strings"
	"unsafe"
)

// A branch says which lines of a transcript are the conversation as it stands. A rewind removes
// nothing from the file: the next prompt names an earlier record as its parent. Records also fork
// where calls ran side by side, and some name a parent that is missing, so only whole turns are dropped.
type branch struct {
	dropped []bool // by line number
	// attaches is set if the host records a message typed in mid-turn when it hands it to the model.
	attaches bool
}

func liveBranch(src io.Reader) (b branch, err error) {
	const repeated = -1
	parents := []int{0} // of each turn; turn 0 is what precedes the first prompt
	turns := []int{0}   // of each line
	turnOf := map[string]int{}
	isJSON := false
	err = eachLine(src, func(number int, _ int64, text []byte) bool {
		line := JSON(unsafe.String(unsafe.SliceData(text), len(text))) // not kept
		var id, parent string
		user, result := false, false
		isJSON = line.members(func(key string, value JSON) {
			switch key {
			case "uuid":
				id = value.text()
			case "parentUuid":
				parent = value.text()
			case "type":
				user = value.text() == User
			case "toolUseResult":
				result = true
			case "attachment":
				b.attaches = b.attaches || value.Get("type").Str == "queued_command"
			}
		}) || isJSON
		for len(turns) <= number {
			turns = append(turns, len(parents)-1)
		}
		if _, seen := turnOf[id]; seen && id != "" {
			turns[number] = repeated
			return true
		}
		if user && !result {
			if r, _ := parse(line); r.IsPrompt() && !r.Sidechain {
				from, known := turnOf[parent]
				if !known || parent == "" {
					from = turns[number]
				}
				turns[number], parents = len(parents), append(parents, from)
			}
		}
		turnOf[strings.Clone(id)] = turns[number]
		return true
	})
	if err == nil && !isJSON && len(turns) > 2 {
		err = ErrNoSteps
	}
	live := map[int]bool{0: true}
	for turn := len(parents) - 1; turn > 0; turn = parents[turn] {
		live[turn] = true
	}
	for _, turn := range turns {
		b.dropped = append(b.dropped, !live[turn])
	}
	return b, err
}
