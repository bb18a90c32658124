package triage

import "slices"

// A penalty is what a block's lines lose for its uncertainty, or for repeating another.
type penalty struct {
	head, core, rest worth
}

// dropped is a loss that no line survives.
const dropped worth = 1000

// uncertainty is what every line of a block loses because it may not be the failure.
func (r *ranking) uncertainty(b *block) worth {
	head := &r.lines[b.first]
	var loss worth
	switch {
	case r.survived(b):
		loss = 520
	case b.kind == named, b.kind == reported && r.failed:
	case b.kind == reported:
		loss = 100
	case b.kind == found && (head.indent == 0 || (r.best >= found || b.first > r.lastPass)):
		loss = 40
	case b.kind == relayed:
		loss = 60
	case b.kind == logged && r.failed && r.best >= logged:
		loss = 60
	case b.kind == logged && (b.first > r.lastPass || head.has(fatal) && b.familyTotal <= 3):
		loss = 150
	case b.kind == logged && (r.roles[passed]+r.roles[tally] == 0 || r.fetched && r.roles[stepFailed] == 0):
		loss = 250
	case b.kind == warned && r.fromLogger(head) && r.roles[passed] > 0:
		loss = 700
	case b.kind == warned && r.failed && r.best >= logged:
		loss = 100
	case b.kind == warned && !r.failed:
		loss = 140
	case b.kind == warned:
		loss = 520
	case b.kind == hinted && r.failed && r.best > found:
		loss = 400
	case b.kind == hinted && r.roles[passed]+r.roles[tally] > 0 && r.best <= reported:
		loss = 640
	default:
		loss = 520
	}
	if b.kind == warned && head.has(serious) {
		loss -= 60
	}
	if head.has(elsewhere) {
		loss = max(loss+200, 620)
	}
	if b.kind >= logged { // the later, the likelier
		loss += worth(40 * (r.end - min(b.first, r.end)) / max(1, r.end))
	}
	return loss
}

// survived reports whether b is an error that keeps coming while tests go on passing.
func (r *ranking) survived(b *block) bool {
	return b.kind == reported && b.familyTotal >= 3 && b.first < r.lastPass && r.best == named && !r.lines[b.first].has(located)
}

func (r *ranking) penaltyOf(b *block) penalty {
	loss := r.uncertainty(b)
	nth := worth(min(b.sameFamily, 40))
	switch {
	case b.echo, b.sameFamily > 0 && loss >= 500 && b.kind != hinted, r.lines[b.first].has(elsewhere) && r.beside(b):
		return penalty{dropped, dropped, dropped}
	case b.cause == 0 && b.sameFamily >= 3 && r.titles[0] > 8 && r.titles[1]*2 >= r.titles[0]: // a list of names shown elsewhere
		return penalty{loss + 510 + nth, dropped, dropped}
	case r.margins && nth > variations && (b.kind != named || b.cause == 0 || nth > 2*variations) && (b.cause == 0 || b.sameCause == 0 || b.causeTotal <= 4):
		return penalty{loss + 400 + nth*6, loss + 400 + nth*6, dropped}
	case b.cause == 0:
		return penalty{loss + 100 + nth, loss + 100 + nth*5, loss + nth*20}
	case b.sameFamily == 0: // the more failures there are, the less room for the details of each
		return penalty{loss, loss, loss + worth(min(max(0, r.titles[1]-4)*15, 100))}
	case b.kind > found && (!r.failed || r.best < logged):
		if b.sameCause > 0 && !r.lines[b.first].has(located) {
			return penalty{dropped, dropped, dropped}
		}
		return penalty{loss + 300 + nth*10, loss + 300 + nth*10, dropped}
	case b.sameCause == 0 || b.causeTotal <= 4:
		return penalty{loss + nth*3, loss + nth*3, loss + min(nth*45, 300)}
	}
	r.repeats++
	nth = worth(min(b.sameCause, 40))
	if b.kind == named {
		return penalty{loss + 420 + nth*6, loss + 440 + nth*15, dropped}
	}
	return penalty{loss + 430 + nth*15, loss + 430 + nth*15, dropped}
}

// lateness is what a failure loses for the number before it, so that at the cap the first few are whole
// and not all in part. The last loses nothing, as it may be what ended the run. Those with a place in the
// project are counted apart, since a runner may first list them all with none.
func (r *ranking) lateness(b *block) worth {
	if b.kind != named || b.cause == 0 || b.first == r.lastFailure {
		return 0
	}
	earlier := &r.failures[0]
	if slices.ContainsFunc(r.lines[b.first:b.last+1], func(l line) bool { return l.inProject() }) {
		earlier = &r.failures[1]
	}
	*earlier++
	return min(*earlier-1, 12) * 8
}
