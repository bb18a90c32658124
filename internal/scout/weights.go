package scout

// weights are fitted to real Reads and the edits that followed them, by TestFit in fit_test.go.
// Fit them again after changing a signal or the size of a piece.
var weights = signals{
	// Shared terms, as identifiers, stems and phrases.
	0.56, 0.63, 0.25, // aboutFile
	0.78, 0.25, 0.25, // fromUser
	1.56, 0.53, 0.25, // fromModel
	0.48, 0.25, 0.25, // inSearch
	0.25, 0.25, 0.25, // inOtherFile
	0.25, 0.25, 0.25, // inResult

	sigNamed: 1.05, 0.56, 0.30, 0.48, 0.25, 0.25, // by voice, as above

	sigPointed: 0.66, 0.25, 0.25, 0.25, // bySpeech, byFailure, bySearch, byRead
	sigNear: 1.20, 0.27, 0.25, 0.25,

	sigSameDecl: 0.25,
	sigNameSaid: 1.05,
	sigImports:  0.84,
	sigLast:     0.85,
	sigLastTest: 0.79,
	sigOpens:    -0.19,
	sigConflict: 1.29,
	sigSize:     -0.34,
}
