package triage

import (
	"strings"

	"github.com/spillway-hook/spillway/internal/txt"
)

func (r *ranking) rankBlock(b *block) {
	s := r.penaltyOf(b)
	if s.head >= dropped {
		return
	}
	if late := r.lateness(b); s.rest < dropped {
		s.head, s.core = s.head+late, s.core+late
	}
	head := &r.lines[b.first]
	if head.has(opening) {
		r.raise(b.first, detail-s.rest-s.head)
	} else {
		r.raise(b.first, essential-s.head)
	}
	r.rankParent(b.first, s.head)
	r.rankLocations(b, s)
	r.rankBody(b, s)
	r.rankInnermost(b, s)
	if s.rest < dropped {
		r.rankBefore(b, s.rest)
		r.rankBanner(b, s.rest)
	}
}

// rankParent keeps the line under which an indented message is listed: its file, or its suite.
func (r *ranking) rankParent(at int, loss worth) {
	child := &r.lines[at]
	for i := at - 1; i >= max(0, at-300) && r.follows(i+1) && (child.indent > 0 || child.has(underHeading)); i-- {
		switch l := &r.lines[i]; {
		case child.has(underHeading):
			if l.has(fileHeading) {
				r.raise(i, essential-loss-1)
				return
			}
		case l.role != blank && !r.fromLogger(l) && l.indent < child.indent:
			if l.has(fileHeading) || child.has(located) && txt.IsDigit(child.body[0]) {
				r.raise(i, essential-loss-1)
			} else if !l.role.routine() {
				r.raise(i, detail-90-loss)
			}
			return
		}
	}
}

// rankBanner keeps the heading of the step in which an error came, such as "TASK [deploy] *****".
func (r *ranking) rankBanner(b *block, loss worth) {
	for i := b.first - 1; i >= max(0, b.first-30) && r.follows(i+1) && r.lines[i].role != passed; i-- {
		if l := &r.lines[i]; !l.has(wordless) && isBanner(l.body) {
			r.raise(i, detail-60-loss)
			return
		}
	}
}

func isBanner(body string) bool {
	return strings.HasPrefix(body, "==> ") || strings.HasSuffix(body, "****") || strings.HasSuffix(body, "===")
}

// rankLocations keeps a block's places in the project. Stacks run either way, so both ends count most.
func (r *ranking) rankLocations(b *block, s penalty) {
	var places []int
	for i := b.first + 1; i <= b.last; i++ {
		if l := &r.lines[i]; l.inProject() && l.role != advice {
			places = append(places, i)
		}
	}
	own := r.lines[b.first].inProject()
	if !own && b.kind != named && (len(places) == 0 || places[0] > b.first+2) {
		r.rankLocationAbove(b.first, essential-s.core)
	}
	for n, i := range places {
		fromEnd := worth(min(n, len(places)-1-n, 20))
		switch {
		case b.kind == relayed:
		case b.kind > found && n > 0:
			r.raise(i, detail-s.rest-worth(min(n, 20))*30)
		case !own && (n == 0 || fromEnd == 0 && s.rest < dropped):
			r.raise(i, essential-s.core)
		default:
			r.raise(i, evidence-s.rest-fromEnd*30)
		}
	}
}

// rankInnermost keeps the frame in which an error arose, when that is in a library. It is the only
// place to look when no frame is the project's.
func (r *ranking) rankInnermost(b *block, s penalty) {
	at, w := 0, essential-s.core-30
	for i := b.first + 1; i <= b.last && b.kind <= reported && s.rest < dropped; i++ {
		l := &r.lines[i]
		if l.inProject() {
			w = detail - s.rest - 60
		}
		if l.has(located) && (l.role == frame || l.has(library)) && (at == 0 || strings.Contains(l.body, ".py")) { // Python puts it last
			at = i
		}
	}
	if at == 0 || !r.lines[at].has(library) || r.lines[b.first].inProject() {
		return
	}
	r.raise(at, w)
	for i := at + 1; i <= min(at+2, b.last) && r.lines[i].indent > r.lines[at].indent && !r.lines[i].has(located); i++ {
		r.raise(i, w-10) // its code
	}
}

// rankShared keeps, once, what nearly every failure says. Its very frequency would make it routine.
func (r *ranking) rankShared() {
	type use struct{ first, blocks, last int }
	uses, failures := map[string]*use{}, 0
	for _, b := range r.blocks {
		if b.kind > reported || r.lines[b.first].has(elsewhere) {
			continue
		}
		failures++
		for i := max(0, b.first-3); i <= b.last; i++ {
			l := &r.lines[i]
			if l.role != plain || l.has(muted|library|wordless|listed) || !l.has(troubled) && strings.Count(l.body, " ") < 2 || i < b.first && r.owner[i] <= reported {
				continue
			}
			if u := uses[l.body]; u == nil {
				uses[l.body] = &use{i, 1, b.first}
			} else if u.last != b.first {
				u.blocks, u.last = u.blocks+1, b.first
			}
		}
	}
	for _, u := range uses {
		switch {
		case u.blocks < max(3, failures/4):
		case r.lines[u.first].has(troubled):
			r.raise(u.first, essential)
		case r.lines[u.first].indent <= r.lines[u.last].indent:
			r.raise(u.first, summary)
		}
	}
}

// rankLocationAbove keeps a location that stands just above its message, with the code between them.
func (r *ranking) rankLocationAbove(at int, w worth) {
	for i := at - 1; i >= max(0, at-8) && r.follows(i+1); i-- {
		switch l := &r.lines[i]; {
		case l.role.routine() || l.role >= title && l.role <= finding:
			return
		case l.inProject() && (l.has(terse) || l.role == frame):
			r.raise(i, w)
			for i++; i < at; i++ {
				r.raise(i, w-(essential-needed)+20)
			}
			return
		}
	}
}

// rankBody gives the lines after a head a worth that falls with their distance from the last line
// that said what went wrong.
func (r *ranking) rankBody(b *block, s penalty) {
	head := &r.lines[b.first]
	var distance, statements, values, frames worth
	seen, alike := map[uint32]bool{}, templateCounts{}
	told := b.kind != named && !head.has(terse) || head.ruled() && b.cause != 0 // whether the message has been met
	for i := b.first + 1; i <= b.last && s.core < dropped; i++ {
		l := &r.lines[i]
		if l.role == blank || l.has(muted) {
			continue
		}
		text := hashText(l.body)
		repeated := seen[text]
		seen[text] = true
		switch {
		case l.role == title:
			r.raise(i, essential-s.head)
		case repeated && !l.changed() && len(l.body) > 30:
			r.worths[i] = min(r.worths[i], filler)
		case r.margins && (l.role == problem || l.level == errorLevel && b.kind != named) && alike.add(l.shape) > variations:
			r.worths[i] = min(r.worths[i], optional)
		case l.role.routine() || r.fromLogger(l) && l.level != errorLevel:
			if l.indent > head.indent || !r.recognised() {
				r.raise(i, optional-s.rest-distance)
			}
			distance += 25
		case l.has(library) && l.role != problem:
			if frames++; frames <= 2 && l.has(located) {
				r.raise(i, optional-s.rest)
			}
		case strings.HasPrefix(l.body, ">   "):
			r.raise(i, evidence-s.rest-40)
			r.rankLeadIn(b, i, s.rest)
		case l.legend():
			r.raise(i, evidence-s.rest)
		case r.states(l) && (statements < 8 || l.role != plain || l.changed() || l.has(compares)):
			w := evidence - s.rest - statements*5
			if l.role == problem || statements < 3 && s.rest < dropped {
				w = essential - s.core - 20 - statements*10
			}
			if (l.isValue() || l.changed() && b.kind == named) && values < 2 {
				w, values = essential-s.core-15, values+1
			}
			if s.rest < dropped {
				r.raise(i, w)
				r.rankLeadIn(b, i, s.rest)
			}
			statements, distance, told = min(statements+1, 100), min(distance, 20+statements*2), true
		case !told && l.role == plain && !l.has(wordless) && s.rest < dropped:
			r.raise(i, essential-s.core-40)
			told = true
		case l.body[0] == '>':
			r.raise(i, evidence-s.rest-40)
		default:
			r.raise(i, r.detailWorth(b, l)-s.rest-distance)
			distance += r.stride(b, l)
		}
		if s.rest <= 100 && !l.role.routine() && !r.fromLogger(l) && !repeated && (r.roles[stepFailed] > 0 || !l.has(library) && !r.common(l)) {
			r.raise(i, optional-100-worth(i-b.first))
		}
	}
}

// rankLeadIn keeps the lines just before a statement: the code that raised it, or a diff's context.
func (r *ranking) rankLeadIn(b *block, at int, loss worth) {
	for i, w := at-1, detail-80; i > b.first && i >= at-2; i, w = i-1, w-40 {
		if l := &r.lines[i]; (l.role == plain || l.role == source && r.lines[at].body[0] == '>') && !l.has(library|wordless) {
			r.raise(i, w-loss)
		}
	}
}

func (r *ranking) detailWorth(b *block, l *line) worth {
	switch {
	case l.has(wordless) && l.role != source && len(l.body) > 4:
		return optional - 100
	case l.role == source && b.kind == named:
		return optional
	case l.indent <= r.lines[b.first].indent && r.common(l) && b.kind != named && l.role == plain:
		return optional - 100
	case l.has(troubled) && l.role == plain:
		return detail + 40
	}
	return detail
}

// stride is how much further from the failure a line takes those after it.
func (r *ranking) stride(b *block, l *line) worth {
	switch head := &r.lines[b.first]; {
	case l.role == source || l.role == frame:
		return 8
	case l.indent > head.indent || b.kind == named:
		return 7
	case r.common(l):
		return 40
	}
	return 15
}

// rankBefore keeps what led up to a block. That is where the cause is when the block has no
// message of its own: a bare verdict, a crash, or a wrapper's report.
func (r *ranking) rankBefore(b *block, loss worth) {
	head := &r.lines[b.first]
	w, fall := needed+40, worth(25)
	switch {
	case b.kind == relayed:
		w, fall = detail+60, 10
	case b.cause == 0 && r.titles[1] == 0:
		w, fall = detail, 12
	case b.kind == named && head.said > 0: // the test's name is above its location
		w, fall = needed+60, 20
	case head.said > 0:
		w, fall = needed-10, 60
	case b.kind == named:
		w, fall = needed, 50
	}
	for i := b.first - 1; i >= 0 && w > filler && r.follows(i+1); i-- {
		l := &r.lines[i]
		switch {
		case l.role == started && b.kind != named:
			r.raise(i, max(w, detail)-loss)
			return
		case l.role == passed && r.roles[passed] < 20:
		case l.role == passed || l.role == started || l.role == step || l.role == subtotal || l.has(muted) || l.has(listed) && b.kind == named:
			return
		case r.owner[i] <= found && (b.kind != relayed || r.worths[i] >= evidence):
			return
		case r.owner[i] == warned && r.best < warned && l.role != plain:
			w -= fall * 2
		case l.role == note && b.first-i == 1:
			r.raise(i, detail-loss)
		case l.role == blank || l.has(wordless):
			w -= fall / 4
			continue
		case l.inProject() && l.role != advice && b.first-i <= 8:
			r.raise(i, max(w, detail)-loss)
		case l.role.routine() || l.has(library) || (r.common(l) || r.fromLogger(l)) && b.kind != relayed && b.cause != 0:
		default:
			r.raise(i, w-loss)
		}
		w -= fall
	}
}
