package outline

// annotationBefore returns the "@" of the decorator or annotation that ends just before i, or -1.
func (s *scanner) annotationBefore(i int) int {
	i = s.prev(i)
	if s.kind(i) == '(' {
		i--
	}
	if s.kind(i) == '>' {
		i = s.anglesStart(i) - 1
	}
	for s.kind(i) == tokWord && (s.kind(i-1) == '.' || s.kind(i-1) == ':' && s.kind(i-3) == '@' && s.touches(i)) {
		i = s.prev(i - 1)
	}
	if s.kind(i) == tokWord && s.kind(i-1) == '@' {
		return i - 1
	}
	return -1
}

// pastAnnotation steps over the decorator or annotation whose "@" is at.
func (s *scanner) pastAnnotation(at int) int {
	for at += 2; s.kind(at) == '.' || s.kind(at) == ':' && s.touches(at) && s.touches(at+1); {
		at += 2
	}
	return s.skip(s.pastAngles(at), '(')
}

// opensAnnotation tells the "@" of an annotation from that of a label, as in return@outer.
func (s *scanner) opensAnnotation(i int) bool {
	return s.kind(i) == '@' && (!s.touches(i) || s.kind(i-1) != tokWord)
}
