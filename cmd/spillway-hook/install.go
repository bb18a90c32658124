package main

func installCommands() []command { return nil }
