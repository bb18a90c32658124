package outline

import "github.com/spillway-hook/spillway/internal/txt"

// statementEnd returns the last token of the expression or statement that starts at i, in a
// language where a line break can end one. A closing semicolon is not included.
func (s *scanner) statementEnd(i int) int {
	for complete := false; ; {
		k := s.kind(i)
		if s.stops(i) || k == ';' || k == ',' || complete && s.fresh(i) && !s.continues(i) {
			return i - 1
		}
		if past := s.pastAngles(i); past > i && (s.touches(i) || !complete) {
			i, complete = past, true
			continue
		}
		complete = s.completes(i)
		i = s.next(i)
	}
}

// completes reports whether an expression can end with the token or group at i.
func (s *scanner) completes(i int) bool {
	switch k := s.kind(i); k {
	case tokWord:
		return s.kind(i-1) == '.' || !txt.Listed(s.lang.infixWords, s.text(i)) && !s.opensAnnotation(i-1)
	case '(':
		return s.kind(i-2) == '.' || !s.among(i-1, "if for while when catch") && !s.opensAnnotation(i-2)
	case '!', '?':
		return s.touches(i)
	case '+', '-':
		return s.touches(i) && s.kind(i-1) == k
	default:
		return k == tokNumber || k == tokLiteral || isOpener(k)
	}
}

// continues reports whether i, at the start of a line, carries on the line before.
func (s *scanner) continues(i int) bool {
	switch s.kind(i) {
	case '.', '?', ':', '=', '&', '|', '%', '/', '>', tokOperator, tokArrow, tokThin:
		return true
	case '+', '-', '*', '<':
		return !s.touches(i + 1)
	case '{':
		return s.kind(i-1) != '}'
	case tokWord:
		return txt.Listed(s.lang.infixWords, s.text(i)) && s.kind(i+1) != ':'
	}
	return false
}

// lineLast returns the last token before the next line break or semicolon outside brackets.
func (s *scanner) lineLast(i int) int {
	for i = s.next(i); !s.stops(i) && !s.fresh(i) && s.kind(i) != ';'; {
		i = s.next(i)
	}
	return i - 1
}

// logicalLineLast is lineLast without the stop at a semicolon.
func (s *scanner) logicalLineLast(i int) int {
	for i = s.next(i); i < len(s.toks) && !s.toks[i].fresh; {
		i = s.next(i)
	}
	return i - 1
}

// semicolon returns the one that ends the statement through i, or else the statement's last token.
func (s *scanner) semicolon(i int) int {
	for !s.stops(i) && s.kind(i) != ';' {
		i = s.next(i)
	}
	return s.skip(i, ';') - 1
}
