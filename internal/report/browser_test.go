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

	"github.com/scoria-sim/scoria/internal/config"
	"github.com/scoria-sim/scoria/internal/folder"
	"github.com/scoria-sim/scoria/internal/scenario"
	"github.com/scoria-sim/scoria/internal/studies"
	"github.com/scoria-sim/scoria/policies/builtin"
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
		"--disable-sync", "--host-resolver-rules=MAP * ~NOTFOUND", "--remote-debugging-pipe", "--user-data-dir=" + profile,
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
	check(b.T, f.WriteReport(build(b.T, f).Write))
	b.send("Page.navigate", object{"url": (&url.URL{Scheme: "file", Path: filepath.Join(f.Path, folder.Report)}).String()})
	b.await(func(m message) bool { return m.Method == "Page.loadEventFired" })
}

func (b *browser) want(expression string) {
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

func TestInABrowser(t *testing.T) {
	t.Parallel()
	downloads := t.TempDir()
	b, w := openBrowser(t, downloads), busy(t, hostile+"\uFFFF")
	named := config.Parse(hostile, []byte("# "+hostile+"\n"+recipe(t, "binpack").Text), builtin.Registry())
	for _, f := range []*folder.Folder{
		saveStudy(t, w, studies.Design{Kind: studies.Compare, Seeds: 2}, recipe(t, ""), named),
		saveRun(t, scenario.Run{Workload: w, Config: named}),
	} {
		b.visit(f)
		b.want(`window.broken === undefined && document.images.length === 0 && document.scripts.length === 1`)
		for _, element := range []string{"td", "pre"} {
			b.want(fmt.Sprintf(`[...document.querySelectorAll(%q)].some(e => e.textContent.includes(%q))`, element, hostile))
		}
		b.want(`[...document.querySelectorAll("svg text")].some(e => e.textContent.includes("</text>"))`)
		b.want(`document.documentElement.scrollWidth <= innerWidth`)
	}

	b.download("cpu by node", "svg")
	data, err := os.ReadFile(filepath.Join(downloads, "cpu-by-node.svg"))
	check(t, err)
	var svg struct {
		XMLName xml.Name `xml:"http://www.w3.org/2000/svg svg"`
		Texts   []string `xml:"g>text"`
	}
	if check(t, xml.Unmarshal(data, &svg)); len(svg.Texts) == 0 || svg.Texts[0] != "cpu by node" {
		t.Errorf("the saved SVG has the texts %q", svg.Texts)
	}
	b.download("cpu by node", "png")
	data, err = os.ReadFile(filepath.Join(downloads, "cpu-by-node.png"))
	check(t, err)
	picture, err := png.Decode(bytes.NewReader(data))
	check(t, err)
	middle := picture.Bounds().Size().Div(2)
	if red, _, blue, alpha := picture.At(middle.X, middle.Y).RGBA(); middle.X < 500 || blue <= red || alpha != 0xFFFF {
		t.Errorf("the saved PNG is %v, and is %v in the middle, where the map is blue", picture.Bounds(), picture.At(middle.X, middle.Y))
	}
}
