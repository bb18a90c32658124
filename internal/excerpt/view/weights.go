package view

// weights are fitted to real Reads and the edits that followed them, by TestFit in fit_test.go.
// Fit them again after changing a signal or the size of a piece.
var weights = signals{
	// Shared terms, as identifiers, stems and phrases.
	0.78, 0.37, 0.25, // aboutFile
	0.68, 0.25, 0.25, // fromUser
	1.49, 0.53, 0.25, // fromModel
	0.41, 0.25, 0.25, // inSearch
	0.25, 0.25, 0.25, // inOtherFile
	0.25, 0.25, 0.25, // inResult

	sigNamed: 1.05, 0.48, 0.25, 0.52, 0.25, 0.25, // by cueSource, as above

	sigPointed: 0.67, 0.25, 0.25, 0.25, // bySpeech, byFailure, bySearch, byRead
	sigNear: 1.22, 0.28, 0.26, 0.25,

	sigNameSaid: 1.03,
	sigImports:  0.82,
	sigLast:     0.84,
	sigLastTest: 0.79,
	sigOpens:    -0.18,
	sigConflict: 1.21,
	sigSize:     -0.32,
}
