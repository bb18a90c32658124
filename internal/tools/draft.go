package tools

func draftTools() []tool { return nil }
