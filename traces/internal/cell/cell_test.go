package cell

import (
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/scoria-sim/scoria/sim"
	"github.com/scoria-sim/scoria/traces/internal/limit"
)

const refused = -1

func TestInstant(t *testing.T) {
	const noon = 1741953600 * sim.Second // 2025-03-14
	for text, want := range map[string]sim.Time{
		"90": 90 * sim.Second, "1.000001": sim.Second + 1, "1e3": 1000 * sim.Second, "90s": 90 * sim.Second, "250ms": sim.Second / 4,
		"1h30m": 90 * sim.Minute, "1H 30 min": 90 * sim.Minute, "1.5d": 36 * sim.Hour, "2w": 14 * sim.Day,
		"01:30:00": 90 * sim.Minute, "1-02:00:00": 26 * sim.Hour, "1 days 02:00:00": 26 * sim.Hour,
		"2025-03-14T12:00:00Z": noon, "2025-03-14 12:00": noon, "2025-03-14 07:00:00-05:00": noon, "2025-03-14 12:00:00.5 UTC": noon + sim.Second/2,
		"2025/3/14 12:00:00": noon, "14.03.2025 12:00": noon, "14/03/2025 12:00": noon, "3/14/2025 12:00 PM": noon,
		"14 Mar 2025 12:00": noon, "March 14, 2025": noon - 12*sim.Hour,
		"": refused, "-1": refused, "-1h": refused, "inf": refused, "1e999": refused, "0x10": refused, "1h30": refused, "30:00": refused,
		"1y": refused, "04/03/2025": refused, "2025-02-30": refused, "1969-12-31": refused, "2025-03-14 12:00 PST": refused,
	} {
		if got, _, err := new(Clock).Instant(text); err == nil && got != want || err != nil && want != refused {
			t.Errorf("%q is %d, %v; want %d", text, got, err, want)
		}
	}
}

func TestQuantity(t *testing.T) {
	for text, want := range map[string]int64{
		"cpu 2": 2000, "cpu 500m": 500, "cpu .5": 500, "cpu 0.0001": 1, "nvidia.com/gpu 1": 1000,
		"memory 1.5Gi": 3 << 29, "memory 16 GiB": 16 << 30, "memory 1G": 1e9, "memory 1e6": 1e6, "memory 1500m": 2,
		"memory 16GB": refused, "memory Gi": refused, "memory 9Pi": refused, "memory 99999999999999Gi": refused, "cpu -1": refused, "cpu 1 2": refused,
	} {
		name, quantity, _ := strings.Cut(text, " ")
		if got, err := Quantity(quantity, name); err == nil && got != want || err != nil && want != refused {
			t.Errorf("%q is %d, %v; want %d", text, got, err, want)
		}
	}
}

func TestPlain(t *testing.T) {
	for text, want := range map[string][2]string{ // with a decimal point, and with a decimal comma; "" if ambiguous
		"1,5Gi": {"1.5Gi", "1.5Gi"}, "0,125": {"0.125", "0.125"}, "1,500": {"", "1.500"}, "1.500": {"1.500", ""},
		"1,234,567.5": {"1234567.5", "1234567.5"}, "1.234,5": {"1234.5", "1234.5"}, "12 000": {"12000", "12000"},
		"Mar 14, 2025": {"Mar 14, 2025", "Mar 14, 2025"}, "1.3.2025, 9:00:00": {"1.3.2025, 9:00:00", "1.3.2025, 9:00:00"},
	} {
		for i, decimalComma := range []bool{false, true} {
			if got, _ := Plain(text, decimalComma); got != want[i] {
				t.Errorf("%q with decimal comma %v is %q, want %q", text, decimalComma, got, want[i])
			}
		}
	}
}

func FuzzQuantity(f *testing.F) {
	for _, text := range []string{"2", "500m", "16Gi", "1e3", "1.5 MiB"} {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		for _, name := range []string{"cpu", "memory"} {
			got, err := Quantity(text, name)
			if err != nil {
				continue
			}
			if again, err := Quantity(FormatQuantity(sim.Amount{Resource: name, Value: got}), name); again != got {
				t.Errorf("%q is %d, which reads back as %d, %v", text, got, again, err)
			}
			if quantity, err := resource.ParseQuantity(text); err == nil {
				if want, _ := Amount(quantity, name); got != want {
					t.Errorf("%q is %d, but to Kubernetes %d", text, got, want)
				}
			}
		}
	})
}

func FuzzInstant(f *testing.F) {
	for _, text := range []string{"1.5", "1h30m", "1-02:03:04", "2025-03-14T12:00:00.000001Z"} {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		got, _, err := new(Clock).Instant(text)
		if err != nil {
			return
		}
		if again, err := Duration(FormatSeconds(got)); got < 0 || got > limit.Time || again != got {
			t.Errorf("%q is %d, which reads back as %d, %v", text, got, again, err)
		}
	})
}
