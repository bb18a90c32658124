package proc

import (
	"bytes"
	"fmt"
	"os"
	"strconv"
)

func processes() []process {
	entries, _ := os.ReadDir("/proc")
	var table []process
	for _, entry := range entries {
		if id, err := strconv.Atoi(entry.Name()); err == nil {
			if p, _, ok := stat(id); ok {
				table = append(table, p)
			}
		}
	}
	return table
}

func zombie(pid int) bool {
	_, state, ok := stat(pid)
	return ok && state == "Z"
}

// stat reads the fields that follow the program's name, which may itself hold brackets.
func stat(id int) (p process, state string, ok bool) {
	line, err := os.ReadFile("/proc/" + strconv.Itoa(id) + "/stat")
	if err != nil {
		return p, "", false
	}
	p.id = id
	_, err = fmt.Sscan(string(line[bytes.LastIndexByte(line, ')')+1:]), &state, &p.parent, &p.group)
	return p, state, err == nil
}
