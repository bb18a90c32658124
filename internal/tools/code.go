package tools

func codeTools() []tool { return nil }
