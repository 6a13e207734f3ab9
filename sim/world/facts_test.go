package world

import (
	"testing"
)

func TestCountServices(t *testing.T) {
	const day, hour, end = Day, Hour, 100 * Day
	running := func(submit Time) JobSpec {
		return JobSpec{Submit: submit, CutOff: true, Roles: []RoleSpec{{Replicas: 1, Duration: end - submit}}}
	}
	ended := func(submit Time) JobSpec {
		return JobSpec{Submit: submit, Roles: []RoleSpec{{Replicas: 1, Duration: hour}}}
	}
	for name, c := range map[string]struct {
		jobs []JobSpec
		want int
	}{
		"no jobs":                   {nil, 0},
		"services of several ages":  {[]JobSpec{running(0), running(0), running(50 * day), ended(99 * day)}, 3},
		"a recent job runs on":      {[]JobSpec{running(0), running(99 * day), ended(99*day + hour)}, 1},
		"only running pods":         {[]JobSpec{running(0), running(99 * day), running(99*day + hour)}, 1},
		"nothing would be left":     {[]JobSpec{running(0), running(40 * day), running(end)}, 1},
		"they start with the trace": {[]JobSpec{running(0), ended(hour), ended(50 * day)}, 0},
		"a quiet start":             {[]JobSpec{ended(0), running(day), ended(99 * day)}, 0},
	} {
		if got := CountServices(c.jobs); got != c.want {
			t.Errorf("%s: got %d, want %d", name, got, c.want)
		}
	}
}
