package process

import "golang.org/x/sys/unix"

const getModes, setModes = unix.TIOCGETA, unix.TIOCSETA

func childrenByParent() map[int][]int {
	children := map[int][]int{}
	all, _ := unix.SysctlKinfoProcSlice("kern.proc.all") // without it, only the program itself can be signalled
	for _, one := range all {
		parent := int(one.Eproc.Ppid)
		children[parent] = append(children[parent], int(one.Proc.P_pid))
	}
	return children
}
