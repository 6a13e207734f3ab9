package filter

import (
	"cmp"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/scoria-sim/scoria/policies/internal/census"
	"github.com/scoria-sim/scoria/sim"
)

// A binding is a host port on one address or, with none, on whichever.
type binding struct {
	address  string
	protocol corev1.Protocol
	port     int32
}

const allAddresses = "0.0.0.0"

// HostPorts keeps pods apart that want the same host port.
func HostPorts(s *sim.Session, hooks *sim.Hooks) sim.Filter {
	groups := map[binding]*census.Group{}
	holders := func(address string, port corev1.ContainerPort) *census.Group {
		b := binding{address, cmp.Or(port.Protocol, corev1.ProtocolTCP), port.HostPort}
		if groups[b] == nil {
			groups[b] = &census.Group{}
		}
		return groups[b]
	}
	// A pod's rules are the groups that it clashes with.
	c := census.New(s, hooks, census.Plan[[]*census.Group]{
		Releasing: true,
		Uses:      func(c *sim.Constraints) bool { return len(c.HostPorts) > 0 },
		Declare: func(_ *census.Index, c *sim.Constraints, k *census.Kind[[]*census.Group]) {
			for _, port := range c.HostPorts {
				address := cmp.Or(port.HostIP, allAddresses)
				k.Join(holders(address, port), 1)
				k.Join(holders("", port), 1)
				if address == allAddresses {
					k.Rules = append(k.Rules, holders("", port))
				} else {
					k.Rules = append(k.Rules, holders(address, port), holders(allAddresses, port))
				}
			}
		},
	})
	return sim.Filter{
		Name: "nodeports", Reads: sim.ReadsUsage, Resolvable: true,
		Applies: func(shape *sim.Shape) bool { return len(shape.Constraints.HostPorts) > 0 },
		Check: func(pod *sim.Pod, node *sim.Node) string {
			for _, group := range c.Of(pod.Shape).Rules {
				if group.Nodes[node.Index] > 0 {
					return "has a host port in use"
				}
			}
			return ""
		},
	}
}

// PortsClash reports whether two pods could not share a node for their host ports.
func PortsClash(a, b *sim.Constraints) bool {
	return slices.ContainsFunc(a.HostPorts, func(x corev1.ContainerPort) bool {
		return slices.ContainsFunc(b.HostPorts, func(y corev1.ContainerPort) bool {
			here, there := cmp.Or(x.HostIP, allAddresses), cmp.Or(y.HostIP, allAddresses)
			return x.HostPort == y.HostPort && cmp.Or(x.Protocol, corev1.ProtocolTCP) == cmp.Or(y.Protocol, corev1.ProtocolTCP) &&
				(here == there || here == allAddresses || there == allAddresses)
		})
	})
}
