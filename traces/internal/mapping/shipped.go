package mapping

import "github.com/scoria-sim/scoria/sim"

func (m Mapping) of(columns map[string]string) Mapping {
	for field, column := range columns {
		m.Sources[field] = Source{Column: column}
	}
	return m
}

// Philly maps the tables that schedulers' authors derive from Microsoft's Philly
// log, in which "user" is the virtual cluster.
func Philly() Mapping {
	return ForJobs().of(map[string]string{
		"job": "job_id", "submit": "submit_time", "duration": "duration", sim.GPU: "num_gpu", "queue": "user", "user": "user",
	})
}

// PhillyMachines maps Philly's list of machines.
func PhillyMachines() Mapping {
	return ForNodes().of(map[string]string{"name": "machineId", sim.GPU: "number of GPUs"})
}

// Helios maps SenseTime's cluster_log.csv, in which "queue" is a waiting time.
func Helios() Mapping {
	return ForJobs().of(map[string]string{
		"job": "job_id", "submit": "submit_time", "start": "start_time", "end": "end_time",
		"nodes": "node_num", "cpu": "cpu_num", sim.GPU: "gpu_num", "queue": "vc", "user": "user",
	})
}

// Acme maps Shanghai AI Lab's traces, which have types of work in place of
// virtual clusters. Their "duration" is passed over, since in Kalos it includes the wait.
func Acme() Mapping { return Helios().of(map[string]string{"queue": "type"}) }
