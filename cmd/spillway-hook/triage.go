package main

func triageCommands() []command { return nil }
