package text

import (
	"math"
	"testing"
)

func TestFormats(t *testing.T) {
	for _, c := range [][2]string{
		{Safe("naïve 作业"), "naïve 作业"},
		{Safe("a\x1b[2J\n\u009b\u202eb\xff"), `a\x1b[2J\n\u009b\u202eb` + "\uFFFD"},
		{SafeLines("a\r\nb"), "a\\r\nb"},
		{Plural(1, "job"), "1 job"}, {Plural(1234567, "job"), "1,234,567 jobs"},
		{Number(0.12345), "0.123"}, {Number(99.96), "100"}, {Number(-1234.5), "-1,234"}, {Number(math.NaN()), "-"},
		{Percent(0.6789), "67.9%"}, {Percent(1e-6), "<0.1%"}, {Percent(0), "0.0%"},
		{Duration(0), "0s"}, {Duration(13.333), "13.3s"}, {Duration(59.99), "1m"}, {Duration(90), "1m30s"},
		{Duration(3599.9), "1h"}, {Duration(5400), "1h30m"}, {Duration(86399), "1d"}, {Duration(149.3 * 86400), "149d7h"},
		{Bar(0.5, 4), "██░░"}, {Bar(7, 2), "██"}, {Bar(math.NaN(), 2), "░░"},
	} {
		if c[0] != c[1] {
			t.Errorf("got %q, want %q", c[0], c[1])
		}
	}
}

func TestGridAlignsWideAndUnsafeText(t *testing.T) {
	grid := NewGrid("name", ">n")
	grid.Add("作业", "10")
	grid.Add("a\tb")
	if got, want := grid.String(), "name   n\n作业  10\na\\tb\n"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}
