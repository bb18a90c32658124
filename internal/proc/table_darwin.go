package proc

import "golang.org/x/sys/unix"

func processes() []process {
	rows, _ := unix.SysctlKinfoProcSlice("kern.proc.all")
	table := make([]process, len(rows))
	for i := range rows {
		table[i] = process{id: int(rows[i].Proc.P_pid), parent: int(rows[i].Eproc.Ppid), group: int(rows[i].Eproc.Pgid)}
	}
	return table
}

func zombie(pid int) bool {
	const stateZombie = 5 // SZOMB in <sys/proc.h>
	row, err := unix.SysctlKinfoProc("kern.proc.pid", pid)
	return err == nil && row.Proc.P_stat == stateZombie
}
