package scout

// weights are fitted to real Reads and the edits that followed them, by TestFit in fit_test.go.
// Fit them again after changing a signal or the size of a piece.
var weights = signals{
	// Shared terms, as identifiers, stems and phrases.
	0.57, 0.68, 0.25, // aboutFile
	0.83, 0.25, 0.25, // fromUser
	1.53, 0.56, 0.25, // fromModel
	0.48, 0.25, 0.25, // inSearch
	0.25, 0.26, 0.25, // inEdit
	0.25, 0.25, 0.25, // inResult

	sigNamed: 1.05, 0.55, 0.40, 0.49, 0.25, 0.25, // by voice, as above

	sigPointed: 0.65, 0.25, 0.25, 0.25, // bySpeech, byFailure, bySearch, byRead
	sigNear: 1.21, 0.26, 0.28, 0.25,

	sigSameDecl: 0.25,
	sigNameSaid: 1.05,
	sigImports:  0.94,
	sigLast:     0.84,
	sigLastTest: 0.80,
	sigOpens:    -0.17,
	sigConflict: 1.31,
	sigSize:     -0.27,
}
