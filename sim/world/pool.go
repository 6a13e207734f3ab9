package world

// A Pool is a group of nodes that the autoscaler adds and removes. The world has all the nodes
// that it may ever have, and their [NodeSpec.Presence] says when each is to be had.
type Pool struct {
	Name string
	// Min is the fewest nodes that it keeps, and Initial how many of its first are there at the start.
	Min, Initial int
	// Scaling is the same for all pools.
	Scaling Scaling
}

// Scaling has the settings of Kubernetes' cluster-autoscaler, by the names of its flags.
type Scaling struct {
	// Boot is how long a node takes to join once it is asked for.
	Boot                              Time    `json:"boot_us,omitzero"`
	ScanInterval                      Time    `json:"scan_interval_us,omitzero"`
	NewPodScaleUpDelay                Time    `json:"new_pod_scale_up_delay_us,omitzero"`
	ScaleDownUnneededTime             Time    `json:"scale_down_unneeded_time_us,omitzero"`
	ScaleDownDelayAfterAdd            Time    `json:"scale_down_delay_after_add_us,omitzero"`
	ScaleDownUtilizationThreshold     float64 `json:"scale_down_utilization_threshold,omitzero"`
	ScaleDownGPUUtilizationThreshold  float64 `json:"scale_down_gpu_utilization_threshold,omitzero"`
	SkipNodesWithCustomControllerPods bool    `json:"skip_nodes_with_custom_controller_pods,omitzero"`
}

// DefaultScaling returns the cluster-autoscaler's defaults.
func DefaultScaling() Scaling {
	return Scaling{
		Boot: 3 * Minute, ScanInterval: 10 * Second, ScaleDownUnneededTime: 10 * Minute, ScaleDownDelayAfterAdd: 10 * Minute,
		ScaleDownUtilizationThreshold: 0.5, ScaleDownGPUUtilizationThreshold: 0.5, SkipNodesWithCustomControllerPods: true,
	}
}

// Presence returns the spans during which a node was in the fleet, in order. The last one ends
// at [Never] if the node stayed.
func (r *Record) Presence(node int) []Span {
	if spec := &r.World.Nodes[node]; spec.Pool == nil || r.Scaled == nil {
		return spec.Presence()
	}
	return r.Scaled[node]
}
