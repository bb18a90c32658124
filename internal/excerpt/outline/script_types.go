package outline

// pastType steps over the TypeScript type that starts at i, and marks its brackets as type syntax.
func (s *scanner) pastType(i int) int {
	conditions := 0 // "extends" seen, less the ":" that answer them
	for {
		operand := s.typeOperand(i)
		if k := s.kind(operand); s.stops(operand) || k != tokWord && k != tokLiteral && k != tokNumber && !isOpener(k) {
			return operand
		}
		s.setScope(operand, scopeType)
		i = s.pastTypeSuffixes(operand)
		switch k := s.kind(i); {
		case k == '|', k == '&', k == '.', k == '?' && conditions > 0, s.text(i) == "is" && !s.fresh(i):
		case k == tokArrow && s.isParameters(operand):
		case s.text(i) == "extends" && s.kind(i+1) != ':' && s.kind(i+1) != '?':
			conditions++
		case k == ':' && conditions > 0:
			conditions--
		default:
			return i
		}
		i++
	}
}

// typeOperand steps over the prefixes of a type.
func (s *scanner) typeOperand(i int) int {
	for {
		switch k := s.kind(i); {
		case k == '|', k == '&', k == '-', k == '?', s.among(i, "keyof typeof readonly new abstract asserts infer unique"):
			i = s.next(i)
		case s.pastAngles(i) > i:
			i = s.pastTypeArguments(i)
		default:
			return i
		}
	}
}

func (s *scanner) pastTypeSuffixes(operand int) int {
	i := s.next(operand)
	for !s.fresh(i) {
		switch {
		case s.kind(i) == '[', s.kind(i) == '(' && s.text(i-1) == "import":
			i = s.next(i)
		case s.pastAngles(i) > i:
			i = s.pastTypeArguments(i)
		default:
			return i
		}
	}
	return i
}

// pastTypeArguments is pastAngles that also marks the brackets within as type syntax.
func (s *scanner) pastTypeArguments(i int) int {
	end := s.pastAngles(i)
	for ; i < end; i = s.next(i) {
		s.setScope(i, scopeType)
	}
	return end
}

// isParameters tells the parameters of a function type from a type in parentheses.
func (s *scanner) isParameters(i int) bool {
	if s.kind(i) != '(' {
		return false
	}
	first, second := s.kind(i+1), s.kind(s.next(i+1))
	return first == ')' || first == '.' || second == ':' || second == ',' || second == '?' || second == ')' && first == tokWord
}

// pastSignature steps over type parameters, parameters and a return type. It returns -1 when i
// starts no signature.
func (s *scanner) pastSignature(i int) int {
	if i = s.pastTypeArguments(i); s.kind(i) != '(' {
		return -1
	}
	if i = s.next(i); s.kind(i) == ':' {
		return s.pastType(i + 1)
	}
	return i
}

// opensTypeLiteral reports whether the brace at i, inside the bracket in, can only be a type.
func (s *scanner) opensTypeLiteral(i, in int) bool {
	switch s.kind(i - 1) {
	case '<', '|', '&':
		return true
	case tokWord:
		return s.among(i-1, "as satisfies")
	case ':':
		name := s.prev(i - 1)
		if s.kind(name) == '?' {
			return true
		}
		return s.kind(in) == '(' && (name-1 == in || s.kind(name-1) == ',') ||
			s.kind(name) == '(' && s.kind(s.next(i)) == tokArrow
	}
	return false
}
