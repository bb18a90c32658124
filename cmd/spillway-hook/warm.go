package main

func warmCommands() []command { return nil }
