package view

// weights are fitted to real Reads and the edits that followed them, by TestFit in fit_test.go.
// Fit them again after changing a signal or the size of a piece.
var weights = signals{
	sigIdentifier: 0.98, 0.76, 1.51, 0.89, 0.26, // aboutFile, fromUser, fromModel, inSearch, inResult
	sigStem: 0.82, 0.25, 0.35, // aboutFile, fromUser, fromModel
	sigPhrase: 0.75,
	sigNear:   1.31, 0.43, 0.25, // bySpeech, byFailure, bySearch

	sigPointed:  1.14,
	sigNamed:    1.19,
	sigSearched: 0.79,
	sigNameSaid: 0.92,
	sigImports:  0.53,
	sigLast:     0.59,
	sigLastTest: 1.05,
	sigOpens:    -0.21,
	sigSize:     -0.31,
}
