package docker

import (
	"encoding/binary"
	"encoding/hex"
	"net/netip"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
)

// processes are the folders in /proc of one container's.
type processes []string

var idInCgroup = regexp.MustCompile(`[/-]([0-9a-f]{64})\b`)

// processesByContainer finds none where the engine runs under another kernel.
func processesByContainer(root string) map[string]processes {
	found := map[string]processes{}
	files, _ := filepath.Glob(filepath.Join(root, "proc", "[0-9]*", "cgroup")) // the pattern is sound
	for _, file := range files {
		cgroups, _ := os.ReadFile(file) // the process may have ended
		// The last is the innermost, where the engine itself is in a container.
		if ids := idInCgroup.FindAllSubmatch(cgroups, -1); ids != nil && !strings.Contains(string(cgroups), "conmon") {
			id := string(ids[len(ids)-1][1])
			found[id] = append(found[id], filepath.Dir(file))
		}
	}
	return found
}

// sockets reads the container's TCP tables. Where it shares those with the machine,
// its own are told by its open files, which as a rule only root may list.
func (p processes) sockets(shared bool) (listening []netip.AddrPort, open []Connection, seen bool) {
	const established, listens = "01", "0A"
	if len(p) == 0 {
		return nil, nil, false
	}
	var own map[string]bool
	if shared {
		if own = p.openFiles(); len(own) == 0 {
			return nil, nil, false
		}
	}
	for _, table := range []string{"tcp", "tcp6"} {
		text, err := os.ReadFile(filepath.Join(p[0], "net", table))
		seen = seen || err == nil
		for line := range strings.Lines(string(text)) {
			const local, remote, state, inode = 1, 2, 3, 9
			switch fields := strings.Fields(line); {
			case len(fields) <= inode || (shared && !own["socket:["+fields[inode]+"]"]):
			case fields[state] == listens:
				listening = append(listening, socketAddress(fields[local]))
			case fields[state] == established:
				open = append(open, Connection{Local: socketAddress(fields[local]), Remote: socketAddress(fields[remote])})
			}
		}
	}
	return listening, open, seen
}

// openFiles is empty unless the processes are on this one's network, which an engine's "host" need not be.
func (p processes) openFiles() map[string]bool {
	theirs, err := os.Readlink(filepath.Join(p[0], "ns", "net"))
	if ours, _ := os.Readlink(filepath.Join(p[0], "..", "self", "ns", "net")); err != nil || ours != theirs {
		return nil
	}
	files := map[string]bool{}
	for _, process := range p {
		links, _ := filepath.Glob(filepath.Join(process, "fd", "*"))
		for _, link := range links {
			if target, err := os.Readlink(link); err == nil {
				files[target] = true
			}
		}
	}
	return files
}

// socketAddress reads "0100007F:1F90", in which the address is words in the machine's order.
func socketAddress(text string) netip.AddrPort {
	words, port, _ := strings.Cut(text, ":")
	raw, _ := hex.DecodeString(words) // the kernel wrote it
	for i := 0; i+4 <= len(raw); i += 4 {
		binary.NativeEndian.PutUint32(raw[i:], binary.BigEndian.Uint32(raw[i:]))
	}
	address, _ := netip.AddrFromSlice(raw)
	number, _ := strconv.ParseUint(port, 16, 16)
	return netip.AddrPortFrom(address.Unmap(), uint16(number))
}
