package main

func scoutCommands() []command { return nil }
