package memory

import (
	"fmt"
	"os"
	"sync"

	"github.com/KimMachineGun/automemlimit/memlimit"
	"golang.org/x/sys/unix"
)

// ceilings lists the limits that can be read. One that cannot is taken not to be set.
var ceilings = sync.OnceValue(func() (found []ceiling) {
	var machine unix.Sysinfo_t
	if unix.Sysinfo(&machine) == nil {
		found = append(found, ceiling{uint64(machine.Totalram+machine.Totalswap) * uint64(machine.Unit), "this machine"}) //nolint:unconvert // they are narrower on 32 bits
	}
	if bytes, err := memlimit.FromCgroup(); err == nil {
		found = append(found, ceiling{bytes, "the cgroup of its container or batch job"})
	}
	var data, addresses unix.Rlimit
	if unix.Getrlimit(unix.RLIMIT_DATA, &data) == nil {
		found = append(found, ceiling{data.Cur, "ulimit -d"})
	}
	if unix.Getrlimit(unix.RLIMIT_AS, &addresses) == nil {
		found = append(found, ceiling{addresses.Cur - min(addresses.Cur, reservedAddresses()), "what is left of ulimit -v"})
	}
	return found
})

// reservedAddresses returns the address space that holds no data, of which Go
// takes over a gigabyte as it starts.
func reservedAddresses() uint64 {
	statm, _ := os.ReadFile("/proc/self/statm")
	var size, other, data uint64
	if _, err := fmt.Sscan(string(statm), &size, &other, &other, &other, &other, &data); err != nil {
		return 0
	}
	return (size - data) * uint64(os.Getpagesize())
}
