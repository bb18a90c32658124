package tools

func contextTools() []tool { return nil }

func contextPrompts() []prompt { return nil }
