package view

// weights are fitted to real Reads and the edits that followed them, by TestFit in fit_test.go.
// Fit them again after changing a signal or the size of a piece.
var weights = signals{
	sigIdentifier: 1.01, 0.47, 1.57, 0.68, 0.42, // aboutFile, fromUser, fromModel, inSearch, inResult
	sigStem: 0.87, 0.25, 0.32, // aboutFile, fromUser, fromModel
	sigPhrase: 0.48,
	sigNear:   1.42, 0.64, 0.49, // bySpeech, byFailure, bySearch

	sigPointed:  0.82,
	sigNamed:    1.05,
	sigSearched: 0.62,
	sigNameSaid: 0.98,
	sigImports:  0.73,
	sigLast:     0.83,
	sigLastTest: 0.69,
	sigOpens:    -0.16,
	sigSize:     -0.25,
}
