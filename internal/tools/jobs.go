package tools

func jobTools() []tool { return nil }
