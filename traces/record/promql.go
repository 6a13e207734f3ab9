package record

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/scoria-sim/scoria/sim"
)

// errTooMuch is a query's error if a shorter time may help.
var errTooMuch = errors.New("the query is past Prometheus's limits")

// maxAnswerBytes bounds what one query may return.
const maxAnswerBytes = 256 << 20

// A series is one result of a query: a value, or some.
type series struct {
	Metric map[string]string `json:"metric"`
	Value  sample            `json:"value"`
	Values []sample          `json:"values"`
}

// label allows for the prefix that Prometheus adds where a target has a label of the same name.
func (s *series) label(name string) string {
	if value, renamed := s.Metric["exported_"+name]; renamed {
		return value
	}
	return s.Metric[name]
}

type sample struct{ at, value float64 }

func (s *sample) UnmarshalJSON(text []byte) (err error) {
	at, value, _ := strings.Cut(strings.Trim(string(text), "[] \n"), ",")
	if s.at, err = strconv.ParseFloat(strings.TrimSpace(at), 64); err == nil {
		s.value, err = strconv.ParseFloat(strings.Trim(value, "\" \n"), 64)
	}
	return err
}

// unix converts a time in seconds. What cannot be one becomes 0.
func unix(seconds float64) sim.Time {
	if !(seconds > 0 && seconds < 1e10) {
		return 0
	}
	return instant(time.UnixMilli(int64(math.Round(seconds * 1000))))
}

func promDuration(t sim.Time) string { return strconv.FormatInt(int64(t/(sim.Second/1000)), 10) + "ms" }

// query evaluates an expression at an instant. It tries again if the server is busy or away.
func (p Prometheus) query(ctx context.Context, expression string, at sim.Time) (results []series, err error) {
	for pause := 250 * time.Millisecond; ; pause *= 4 {
		var passing bool
		results, passing, err = p.ask(ctx, expression, at)
		if !passing || pause > 5*time.Second {
			return results, err
		}
		select {
		case <-time.After(pause):
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	}
}

func (p Prometheus) ask(ctx context.Context, expression string, at sim.Time) (_ []series, passing bool, err error) {
	ctx, cancel := context.WithTimeout(ctx, 5*time.Minute)
	defer cancel()
	address := p.URL.JoinPath("api/v1/query")
	parameters := address.Query()
	parameters.Set("query", expression)
	parameters.Set("time", strconv.FormatFloat(at.Seconds(), 'f', 3, 64))
	address.RawQuery = parameters.Encode()
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, address.String(), nil)
	if err != nil {
		return nil, false, err
	}
	if p.Token != "" {
		request.Header.Set("Authorization", "Bearer "+p.Token)
	}
	// A redirect would lead to an address that the user has not given.
	client := http.Client{CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}
	response, err := client.Do(request)
	if failed, ok := errors.AsType[*url.Error](err); ok {
		return nil, true, failed.Err // without the address, which has the whole query
	}
	defer func() { _ = response.Body.Close() }()
	var answer struct {
		Status string `json:"status"`
		Type   string `json:"errorType"`
		Error  string `json:"error"`
		Data   struct {
			Result []series `json:"result"`
		} `json:"data"`
	}
	body := &io.LimitedReader{R: response.Body, N: maxAnswerBytes}
	err = json.UnmarshalRead(body, &answer)
	switch code := response.StatusCode; {
	case err == nil && answer.Status == "success":
		return answer.Data.Result, false, nil
	case body.N == 0, answer.Type == "execution", answer.Type == "timeout", code == http.StatusGatewayTimeout:
		return nil, false, fmt.Errorf("%w (%s %.200s)", errTooMuch, response.Status, answer.Error)
	case code == http.StatusUnauthorized || code == http.StatusForbidden:
		return nil, false, fmt.Errorf("it answers %s; give a token that it takes, in --token-file or %s", response.Status, TokenVariable)
	case code/100 == 3:
		return nil, false, fmt.Errorf("it redirects to %.200q; if that is Prometheus, give that address", response.Header.Get("Location"))
	case answer.Error != "":
		return nil, code >= 500, fmt.Errorf("it answers %s: %.200s", response.Status, answer.Error)
	default:
		return nil, code >= 500 || code == http.StatusTooManyRequests, fmt.Errorf("it answers %s, but not as Prometheus's API does", response.Status)
	}
}
