package host

// StandsFor lists the host's own tools whose work one of Spillway's MCP tools does. The user's
// hooks on those do not see that work.
func StandsFor(mcpTool string) []string {
	switch mcpTool {
	case "local_file_scout", "agy_delegate_research", "agy_spawn_swarm", "code_contract_check", "code_schema":
		return []string{"Read"}
	case "local_exec_and_triage", "code_build":
		return []string{"Bash"}
	case "agy_delegate_edit", "agy_session_followup":
		return []string{"Read", "Edit", "Write"}
	case "local_draft_leaf_code", "code_fix":
		return []string{"Read", "Edit", "Write", "Bash"}
	}
	return nil
}
