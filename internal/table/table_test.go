package table

import (
	"bytes"
	"encoding/json"
	"math"
	"strconv"
	"strings"
	"testing"
)

func printed(t *testing.T, table Table, format Format) string {
	t.Helper()
	var out strings.Builder
	if err := table.Print(&out, format); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

func stored(t *testing.T, table Table) Table {
	t.Helper()
	var file bytes.Buffer
	if err := table.WriteArrow(t.Context(), &file); err != nil {
		t.Fatal(err)
	}
	read, err := ReadArrow(table.Name, bytes.NewReader(file.Bytes()))
	if err != nil {
		t.Fatal(err)
	}
	return read
}

func sample(rows int) Table {
	return Table{Rows: rows, Columns: []Column{
		Text("text", func(i int) string { return strings.Repeat(strconv.Itoa(i), i%3) }),
		Float("float", func(i int) float64 { return []float64{1e21, math.NaN(), -1.0 / 3, 1700000000.000001, 1e-7}[i%5] }),
		Int("int", func(i int) int64 { return math.MaxInt64 - int64(i) }),
		Bool("bool", func(i int) bool { return i%7 == 0 }),
	}}
}

func TestArrowKeepsEveryCell(t *testing.T) {
	for _, rows := range []int{0, 1, batchRows, 2*batchRows + 3} {
		if printed(t, stored(t, sample(rows)), JSON) != printed(t, sample(rows), JSON) {
			t.Errorf("a table of %d rows changed", rows)
		}
	}
}

func TestFormats(t *testing.T) {
	for format, want := range map[Format]string{
		CSV: `text,float,int,bool
,1000000000000000000000,9223372036854775807,true
1,,9223372036854775806,false
22,-0.3333333333333333,9223372036854775805,false
`,
		JSON: `[
{"text":null,"float":1000000000000000000000,"int":9223372036854775807,"bool":true},
{"text":"1","float":null,"int":9223372036854775806,"bool":false},
{"text":"22","float":-0.3333333333333333,"int":9223372036854775805,"bool":false}
]
`,
		Aligned: `text                   float                  int   bool
-     1000000000000000000000  9223372036854775807   true
1                          -  9223372036854775806  false
22                   -0.3333  9223372036854775805  false
`,
	} {
		if got := printed(t, sample(3), format); got != want {
			t.Errorf("%s:\n%s", format, got)
		}
	}
	if got := printed(t, sample(0), JSON); got != "[\n]\n" {
		t.Errorf("no rows: %q", got)
	}
}

func TestNamesStayText(t *testing.T) {
	names := []string{"=1+1", "+a", "-a", "@a", " =a", "\t=a", "a,\"b\"\\", "\x1b[2J\u009b", "caf\xe9"}
	table := stored(t, Table{Rows: len(names), Columns: []Column{Text("=name", func(i int) string { return names[i] })}})
	want := "'=name\n'=1+1\n'+a\n'-a\n'@a\n' =a\n\\t=a\n\"a,\"\"b\"\"\\\"\n\\x1b[2J\\u009b\ncaf\uFFFD\n"
	if got := printed(t, table, CSV); got != want {
		t.Errorf("got %q, want %q", got, want)
	}
	for _, format := range []Format{Aligned, JSON} {
		if got := printed(t, table, format); strings.ContainsAny(got, "\x1b\u009b\t") {
			t.Errorf("%s has a control character: %q", format, got)
		}
	}
	var rows []map[string]string
	if err := json.Unmarshal([]byte(printed(t, table, JSON)), &rows); err != nil {
		t.Fatal(err)
	}
	for i, row := range rows {
		if want := strings.ToValidUTF8(names[i], "\uFFFD"); row["=name"] != want {
			t.Errorf("JSON has %q, want %q", row["=name"], want)
		}
	}
}
