package docker

import (
	"cmp"
	"net"
	"net/netip"
	"slices"
)

// Network is what this machine can tell of a container's. It is zero on a remote engine.
type Network struct {
	Addresses []netip.Addr // on the engine's own networks
	// Ports are those that can be reached from here, the published ones first.
	Ports []Port
	// Connections are its open TCP connections, if Seen is set.
	Connections []Connection
	Seen        bool
}

// Port is one of a container's, and an address that leads to it.
type Port struct {
	Inside uint16
	At     netip.AddrPort
	// Fleeting is set for the container's own address, which may change when it restarts.
	Fleeting bool
}

// Connection has the addresses that the container sees.
type Connection struct {
	Local, Remote netip.AddrPort
	// ToHost is set where it leads to this machine, and so perhaps to a published port.
	ToHost bool
}

// networked is an entry in an engine's list of containers, with what only [Runtime.Discover] needs.
type networked struct {
	summary
	HostConfig struct{ NetworkMode string }
	Ports      []struct {
		IP, Type                string
		PrivatePort, PublicPort uint16
	}
	NetworkSettings struct {
		Networks map[string]struct{ IPAddress, Gateway string }
	}
}

var loopback = netip.AddrFrom4([4]byte{127, 0, 0, 1})

// network takes the container's processes, where they can be seen, and this machine's addresses.
func (c networked) network(own processes, here []netip.Addr) (n Network) {
	hostNetwork := c.HostConfig.NetworkMode == "host"
	var listening []netip.AddrPort
	listening, n.Connections, n.Seen = own.sockets(hostNetwork)
	for i, open := range n.Connections {
		to := open.Remote.Addr()
		n.Connections[i].ToHost = slices.Contains(here, to) && (hostNetwork || !to.IsLoopback())
	}
	if hostNetwork { // where only its own sockets show that a port is not some other program's
		for _, at := range listening {
			n.Ports = append(n.Ports, Port{Inside: at.Port(), At: dialable(at.Addr(), at.Port())})
		}
		n.Ports = sorted(n.Ports)
		return n
	}
	var published, direct []Port
	var routed netip.Addr
	for _, network := range c.NetworkSettings.Networks {
		address, err := netip.ParseAddr(network.IPAddress)
		if err != nil {
			continue
		}
		n.Addresses = append(n.Addresses, address)
		// If the engine is in a virtual machine, the same address may be a stranger's here.
		if gateway, _ := netip.ParseAddr(network.Gateway); slices.Contains(here, gateway) && (!routed.IsValid() || address.Less(routed)) {
			routed = address
		}
	}
	for _, p := range c.Ports {
		if on, _ := netip.ParseAddr(p.IP); p.Type == "tcp" && p.PublicPort != 0 {
			published = append(published, Port{Inside: p.PrivatePort, At: dialable(on, p.PublicPort)})
		}
		if p.Type == "tcp" {
			listening = append(listening, netip.AddrPortFrom(netip.IPv4Unspecified(), p.PrivatePort))
		}
	}
	for _, at := range listening {
		if routed.IsValid() && !at.Addr().IsLoopback() {
			direct = append(direct, Port{Inside: at.Port(), At: netip.AddrPortFrom(routed, at.Port()), Fleeting: true})
		}
	}
	n.Ports = slices.Concat(sorted(published), sorted(direct))
	return n
}

func dialable(address netip.Addr, port uint16) netip.AddrPort {
	if !address.IsValid() || address.IsUnspecified() {
		address = loopback
	}
	return netip.AddrPortFrom(address, port)
}

func sorted(ports []Port) []Port {
	slices.SortFunc(ports, func(a, b Port) int { return cmp.Or(cmp.Compare(a.Inside, b.Inside), a.At.Compare(b.At)) })
	return slices.Compact(ports)
}

// ownAddresses are those of this machine's interfaces.
func ownAddresses() (addresses []netip.Addr) {
	all, _ := net.InterfaceAddrs() // without them, only published ports are offered
	for _, one := range all {
		if prefix, err := netip.ParsePrefix(one.String()); err == nil {
			addresses = append(addresses, prefix.Addr())
		}
	}
	return addresses
}
