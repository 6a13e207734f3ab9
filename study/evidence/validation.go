package evidence

// A Validation is all that "scoria validate" finds out. Package validate makes it.
type Validation struct {
	Fit
	Use        Use         `json:"use"`
	Placements *Placements `json:"placements,omitempty"`
	// Trials are the likely causes that were tried, if the fit is not good, the best first.
	Trials []Trial `json:"trials,omitempty"`
	// Cause is the one of them that helps most, or nil if none does.
	Cause *Trial `json:"cause,omitempty"`
	// Caveats are those on the inputs, any of which may be a cause too.
	Caveats []Caveat `json:"caveats,omitempty"`
}

// Use is the mean share of the busiest resource that was allocated, in equal stretches of time.
type Use struct {
	Resource string `json:"resource"`
	// Start and Step are in seconds. Start is a Unix time if Dated.
	Start    float64   `json:"start"`
	Step     float64   `json:"step"`
	Dated    bool      `json:"dated"`
	Recorded []float64 `json:"recorded"`
	Replayed []float64 `json:"replayed"`
}

// Placements says how often the scheduler's scores explain where pods really went.
type Placements struct {
	// Pods counts those that were scored and had a choice, and Best those whose real node was among the best.
	Pods int `json:"pods"`
	Best int `json:"best"`
	// Chance is the share that a node drawn at random would have reached.
	Chance float64 `json:"chance"`
}

// A Trial is a replay that is changed as one cause of a misfit would have it.
type Trial struct {
	// Kind is "fleet", "queues", "scheduler", "absences" or "holds".
	Kind string `json:"kind"`
	// Change is a phrase for what was tried, Finding a sentence on what its fit would mean, and Remedy one on what to do.
	Change  string  `json:"change"`
	Finding string  `json:"finding"`
	Remedy  string  `json:"remedy"`
	Verdict Verdict `json:"verdict"`
	Miss    float64 `json:"miss"`
	// Waits has all the jobs' figures.
	Waits FitGroup `json:"waits"`
}
