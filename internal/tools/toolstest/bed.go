package toolstest

import "github.com/spillway-hook/spillway/internal/testbed"

// Serve starts the built server in a test bed's project, with the bed's environment as it is now.
func Serve(bed *testbed.Bed) *Client {
	bed.T.Helper()
	cmd := bed.Command(testbed.Build(bed.T, "cmd/spillway-mcp"))
	cmd.Cancel = nil // the client closes it, so that it can clean up
	return Start(bed.T, cmd)
}
