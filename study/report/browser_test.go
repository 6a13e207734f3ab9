package report

import (
	"bufio"
	"bytes"
	"encoding/json"
	"encoding/xml"
	"fmt"
	"image/png"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/scoria-sim/scoria/internal/folder"
	"github.com/scoria-sim/scoria/policies/builtin"
	"github.com/scoria-sim/scoria/study/experiment"
	"github.com/scoria-sim/scoria/study/scenario"
)

const hostile = `</text></svg></script><img src=x onerror="window.broken=1">&amp;{{.}}`

// A browser is a tab of a headless Chromium, driven by the DevTools protocol over
// a pipe. Any script error, logged complaint or request for more than the page fails the test.
type browser struct {
	*testing.T
	to      *os.File
	from    *bufio.Reader
	session string
	calls   int
}

type object = map[string]any

type message struct {
	ID            int
	Method        string
	Error, Params json.RawMessage
	Result        struct {
		TargetID, SessionID string
		Result              struct{ Value any }
		ExceptionDetails    json.RawMessage
	}
}

func openBrowser(t *testing.T, downloads string) *browser {
	chromium, err := exec.LookPath("chromium")
	if err != nil || runtime.GOOS == "windows" {
		t.Skip("the page is tested in a browser only where chromium is on PATH, and not on Windows")
	}
	profile, err := os.MkdirTemp("", "chromium")
	check(t, err)
	flags := []string{
		"--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking", "--disable-component-update",
		"--disable-sync", "--hide-scrollbars", "--host-resolver-rules=MAP * ~NOTFOUND", "--remote-debugging-pipe", "--user-data-dir=" + profile,
	}
	if os.Geteuid() == 0 {
		flags = append(flags, "--no-sandbox")
	}
	commands, to, err := os.Pipe()
	check(t, err)
	from, answers, err := os.Pipe()
	check(t, err)
	cmd := exec.CommandContext(t.Context(), chromium, flags...)
	cmd.ExtraFiles = []*os.File{commands, answers}
	cmd.Cancel, cmd.WaitDelay = to.Close, 10*time.Second // it ends when its pipe does
	check(t, cmd.Start())
	t.Cleanup(func() { _, _ = cmd.Wait(), os.RemoveAll(profile) })
	check(t, answers.Close())
	check(t, from.SetReadDeadline(time.Now().Add(3*time.Minute)))
	b := &browser{T: t, to: to, from: bufio.NewReader(from)}
	b.call("Browser.setDownloadBehavior", object{"behavior": "allow", "downloadPath": downloads, "eventsEnabled": true})
	target := b.call("Target.createTarget", object{"url": "about:blank"}).Result.TargetID
	b.session = b.call("Target.attachToTarget", object{"targetId": target, "flatten": true}).Result.SessionID
	for _, domain := range []string{"Page", "Runtime", "Log", "Network"} {
		b.call(domain+".enable", object{})
	}
	return b
}

func (b *browser) send(method string, params object) {
	b.calls++
	request, err := json.Marshal(object{"id": b.calls, "method": method, "params": params, "sessionId": b.session})
	check(b.T, err)
	_, err = b.to.Write(append(request, 0))
	check(b.T, err)
}

func (b *browser) call(method string, params object) message {
	b.send(method, params)
	return b.await(func(m message) bool { return m.ID == b.calls })
}

func (b *browser) await(wanted func(message) bool) message {
	for {
		data, err := b.from.ReadBytes(0)
		check(b.T, err)
		var m message
		check(b.T, json.Unmarshal(data[:len(data)-1], &m))
		var sent struct{ Request struct{ URL string } }
		if m.Method == "Network.requestWillBeSent" {
			check(b.T, json.Unmarshal(m.Params, &sent))
		}
		address := sent.Request.URL
		if m.Error != nil || m.Result.ExceptionDetails != nil || m.Method == "Runtime.exceptionThrown" || m.Method == "Log.entryAdded" ||
			address != "" && !strings.HasPrefix(address, "data:") && !strings.HasSuffix(address, folder.Report) {
			b.Fatalf("the browser says %s", data)
		}
		if wanted(m) {
			return m
		}
	}
}

func (b *browser) visit(f *folder.Folder) {
	page := written(b.T, build(b.T, f))
	check(b.T, os.WriteFile(filepath.Join(f.Path, folder.Report), []byte(page), 0o666))
	b.send("Page.navigate", object{"url": (&url.URL{Scheme: "file", Path: filepath.Join(f.Path, folder.Report)}).String()})
	b.await(func(m message) bool { return m.Method == "Page.loadEventFired" })
}

func (b *browser) want(expression string) {
	b.Helper()
	if got := b.call("Runtime.evaluate", object{"expression": expression}).Result.Result.Value; got != true {
		b.Errorf("%s is %v", expression, got)
	}
}

func (b *browser) download(chart, format string) {
	click := fmt.Sprintf(`document.querySelector('figure[aria-label=%q] button[value=%s]').click()`, chart, format)
	b.send("Runtime.evaluate", object{"expression": click, "userGesture": true})
	b.await(func(m message) bool {
		return m.Method == "Browser.downloadProgress" && bytes.Contains(m.Params, []byte(`"completed"`))
	})
}

func (b *browser) resize(width int) {
	b.call("Emulation.setDeviceMetricsOverride", object{"width": width, "height": 800, "deviceScaleFactor": 1, "mobile": false})
}

// aim scrolls to a chart, and returns the place in the window that lies some parts of the way across and down its data.
func (b *browser) aim(chart string, across, down float64) object {
	place := fmt.Sprintf(`{
		const drawing = [...document.querySelectorAll('figure[aria-label=%q] .drawing')].find(d => d.clientWidth);
		drawing.scrollIntoView({block: "center"});
		const [left, top, right, bottom] = JSON.parse(drawing.lastChild.textContent).area;
		const {x, y} = new DOMPoint(left + %g * (right - left), top + %g * (bottom - top)).matrixTransform(drawing.firstChild.getScreenCTM());
		({x, y})
	}`, chart, across, down)
	return b.call("Runtime.evaluate", object{"expression": place, "returnByValue": true}).Result.Result.Value.(object)
}

func (b *browser) hover(at object) {
	b.call("Input.dispatchMouseEvent", object{"type": "mouseMoved", "x": at["x"], "y": at["y"]})
}

func (b *browser) tap(at object) {
	b.call("Input.dispatchTouchEvent", object{"type": "touchStart", "touchPoints": []object{at}})
	b.call("Input.dispatchTouchEvent", object{"type": "touchEnd", "touchPoints": []object{}})
}

func (b *browser) wantText(selector, want string) {
	b.Helper()
	expression := fmt.Sprintf(`{ const e = document.querySelector(%q); e.checkVisibility() ? e.innerText.trim() : "" }`, selector)
	if got := b.call("Runtime.evaluate", object{"expression": expression}).Result.Result.Value; got != want {
		b.Errorf("%s reads %q, want %q", selector, got, want)
	}
}

// TestInABrowser is one test, since a browser is slow to start.
func TestInABrowser(t *testing.T) {
	t.Parallel()
	downloads := t.TempDir()
	b := openBrowser(t, downloads)
	for _, part := range []struct {
		name string
		test func(*browser)
	}{
		{"values on hover and tap", (*browser).testTips},
		{"every node is found", (*browser).testLookUp},
		{"it reads on a phone", (*browser).testPhone},
		{"names stay text", (*browser).testNames},
		{"charts are saved", func(b *browser) { b.testSaving(downloads) }},
	} {
		t.Run(part.name, func(t *testing.T) {
			b.T = t
			b.resize(1000)
			part.test(b)
		})
	}
}

func (b *browser) testTips() {
	b.visit(saveRun(b.T, scenario.Run{Workload: quietQuarter(b.T), Config: plain()}))
	b.hover(b.aim("Utilization over time", 45.25/90, 0.5))
	b.wantText("#tip", "Thu 15 Feb 2024 00:00, for 12h\nCPUs: 31.2%, at most 100.0%\nmemory: 13.5%, at most 25.0%")
	b.want(`["8 Jan", "5 Feb", "4 Mar"].every(date => [...document.querySelectorAll("svg text")].some(e => e.textContent === date))`)
	b.hover(object{"x": 1, "y": 1})
	b.wantText("#tip", "")

	b.resize(390)
	b.visit(saveRun(b.T, onPaper(b.T)))
	b.tap(b.aim("Use of CPUs by node", 0.755, 0.25))
	b.wantText("#tip", "n0\nAt 2m30s, for 2s\n50% in use")
	b.tap(b.aim("Waits by cause, in each queue", 0.99, 0.5))
	b.wantText("#tip", "red: a mean wait of 40s\n100.0%: too little was free in the whole fleet")
	b.want(`document.getElementById("tip").getBoundingClientRect().right <= innerWidth`)
	b.tap(object{"x": 3, "y": 3})
	b.wantText("#tip", "")
}

func (b *browser) testLookUp() {
	nodes := rows(300, func(i int) string { return fmt.Sprintf("node-%d|4", i) })
	b.visit(saveRun(b.T, scenario.Run{Workload: load(b.T, nodes, [][]string{{"a", "q", "0", "60", "3"}}), Config: plain()}))
	b.want(`document.querySelector('input[aria-label="Find any node"]').focus(), true`)
	b.call("Input.insertText", object{"text": "NODE-0"})
	b.wantText(".table:has(input) tbody", "node-0\t75.0% of 4\t0.1% of 1Ti")
	b.want(`document.querySelector("input").select(), true`)
	b.call("Input.insertText", object{"text": "node-2"})
	b.wantText(".table:has(input) td", "node-2")
	b.wantText(".table:has(input) output", "The first 12 of 111 found.")
	b.want(`document.querySelector(".table button").click(), document.querySelectorAll(".table:has(input) tbody tr").length === 111`)
}

func (b *browser) testPhone() {
	w := busy(b.T, "-of-the-research-team")
	base := scenario.Run{Workload: w, Config: recipe(b.T, "")}
	keys := keysOf(b.T, base, "binpack.weight=0,50", "leastrequested.weight=1,9")
	b.resize(390)
	for _, f := range []*folder.Folder{
		saveRun(b.T, base),
		saveStudy(b.T, w, experiment.Design{Kind: experiment.Compare, Seeds: 3}, base.Config, recipe(b.T, "binpack")),
		saveStudy(b.T, w, experiment.Design{Kind: experiment.Sweep, Seeds: 2, Keys: keys, Goals: []experiment.Goal{{Metric: "wait.mean"}}}, base.Config),
	} {
		b.visit(f)
		b.want(`document.documentElement.scrollWidth <= innerWidth`)
		b.want(`[...document.querySelectorAll("td, svg")].every(e => e.getBoundingClientRect().right <= innerWidth)`)
		const shown = `[...document.querySelectorAll("svg text")].filter(e => e.closest("svg").clientWidth)`
		b.want(shown + `.every(e => parseFloat(getComputedStyle(e).fontSize) * e.closest("svg").getScreenCTM().a >= 10.5)`)
		b.want(shown + `.every(e => { const text = e.getBoundingClientRect(), svg = e.closest("svg").getBoundingClientRect(); return text.left >= svg.left - 1 && text.right <= svg.right + 1 })`)
		// A name is on one line.
		b.want(`[...document.querySelectorAll("td:first-child")].filter(e => e.textContent.endsWith("-team")).every(e => e.clientHeight < 30)`)
	}
}

func (b *browser) testNames() {
	w := busy(b.T, hostile+"\uFFFF")
	named := builtin.Formats.Parse(hostile, []byte("# "+hostile+"\n"+recipe(b.T, "binpack").Text), builtin.Registry())
	nodes := rows(20, func(i int) string { return fmt.Sprintf("n%d%s|4", i, hostile) })
	for _, f := range []*folder.Folder{
		saveRun(b.T, scenario.Run{Workload: load(b.T, nodes, [][]string{{"a", "q", "0", "60", "3"}}), Config: named}),
		saveStudy(b.T, w, experiment.Design{Kind: experiment.Compare, Seeds: 2}, recipe(b.T, ""), named),
		saveRun(b.T, scenario.Run{Workload: w, Config: named}),
	} {
		b.visit(f)
		b.want(`document.querySelectorAll(".table button").forEach(more => more.click()), true`)
		b.want(`[...document.querySelectorAll(".drawing")].filter(d => d.clientWidth).every(d => d.dispatchEvent(new PointerEvent("pointermove")))`)
		b.want(`window.broken === undefined && document.images.length === 0 && document.querySelectorAll("script:not([type])").length === 1`)
		for _, element := range []string{"td", "pre"} {
			b.want(fmt.Sprintf(`[...document.querySelectorAll(%q)].some(e => e.textContent.includes(%q))`, element, hostile))
		}
		b.want(`[...document.querySelectorAll("svg text")].some(e => e.textContent.includes("</text>"))`)
		b.want(`document.documentElement.scrollWidth <= innerWidth`)
	}
	b.hover(b.aim("Use of CPUs by node", 0.5, 0.1))
	b.want(fmt.Sprintf(`document.getElementById("tip").textContent.startsWith(%q)`, "n0"+hostile))
}

func (b *browser) testSaving(downloads string) {
	t := b.T
	b.visit(saveRun(t, scenario.Run{Workload: busy(t, "\uFFFF"), Config: plain()}))
	b.download("Use of CPUs by node", "svg")
	data, err := os.ReadFile(filepath.Join(downloads, "use-of-cpus-by-node.svg"))
	check(t, err)
	var svg struct {
		XMLName xml.Name `xml:"http://www.w3.org/2000/svg svg"`
		Texts   []string `xml:"g>text"`
	}
	if check(t, xml.Unmarshal(data, &svg)); len(svg.Texts) == 0 || svg.Texts[0] != "Use of CPUs by node" {
		t.Errorf("the saved SVG has the texts %q", svg.Texts)
	}
	b.download("Use of CPUs by node", "png")
	data, err = os.ReadFile(filepath.Join(downloads, "use-of-cpus-by-node.png"))
	check(t, err)
	picture, err := png.Decode(bytes.NewReader(data))
	check(t, err)
	middle := picture.Bounds().Size().Div(2)
	if red, _, blue, alpha := picture.At(middle.X, middle.Y).RGBA(); middle.X < 500 || blue <= red || alpha != 0xFFFF {
		t.Errorf("the saved PNG is %v, and is %v in the middle, where the map is blue", picture.Bounds(), picture.At(middle.X, middle.Y))
	}
}
