//go:build real

package report

import (
	"fmt"
	"html"
	"net/http"
	"net/http/httptest"
	"os"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/spillway-hook/spillway/internal/testbed"
	"github.com/spillway-hook/spillway/internal/txt"
)

// inspector frames the page, which may run no script of its own, and reports how it was laid out.
const inspector = `<!doctype html><pre id="found"></pre>
<iframe src="/page" width="1000" height="900"></iframe><iframe src="/page" width="360" height="900"></iframe>
<script>onload = () => {
  const page = frames[0].document, phone = frames[1].document.documentElement
  const all = selector => [...page.querySelectorAll(selector)]
  const box = e => e.getBoundingClientRect()
  found.textContent = JSON.stringify({
    names: all("tbody th").map(e => e.textContent),
    foreign: all("script, img, link, a, iframe").length,
    hostBars: all(".plot i.host").map(e => box(e).height).filter(h => h > 0),
    lossEnd: box(all("table")[2].querySelector("i.loss")).right,
    gainStart: box(all("table")[2].querySelector("i.gain")).left,
    narrowestName: Math.min(...[...phone.querySelectorAll("tbody th")].map(e => box(e).width)),
    overflow: phone.scrollWidth - phone.clientWidth,
  })
}</script>`

func TestPageInABrowser(t *testing.T) {
	var page strings.Builder
	if err := sum(t, sampleState(t, hostile), Filter{}).WriteHTML(&page); err != nil {
		t.Fatal(err)
	}
	var others sync.Map
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch r.URL.Path {
		case "/":
			fmt.Fprint(w, inspector)
		case "/page":
			fmt.Fprint(w, page.String())
		case "/favicon.ico":
		default:
			others.Store(r.URL.Path, true)
		}
	}))
	defer server.Close()

	bed := testbed.New(t)
	args := []string{
		"--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking",
		"--disable-component-update", "--disable-sync", "--user-data-dir=" + bed.Path("profile"), "--dump-dom", server.URL,
	}
	if os.Geteuid() == 0 {
		args = append(args, "--no-sandbox") // Chromium does not start as root without it
	}
	run := bed.Run("", testbed.Need(t, "chromium"), args...)
	match := regexp.MustCompile(`<pre id="found">(.+)</pre>`).FindStringSubmatch(run.Stdout)
	if match == nil {
		t.Fatalf("%+v", run)
	}
	found := gjson.Parse(html.UnescapeString(match[1]))

	shownAsText := slices.ContainsFunc(found.Get("names").Array(), func(name gjson.Result) bool { return name.Str == txt.Printable(hostile) })
	if !shownAsText || found.Get("foreign").Int() != 0 {
		t.Errorf("a project's name did not stay text: %s", found)
	}
	if ratio := found.Get("hostBars.1").Float() / found.Get("hostBars.0").Float(); !(ratio > 2.95 && ratio < 3.05) {
		t.Errorf("the bars for 10,000 and 30,000 are not to scale: %s", found)
	}
	if gap := found.Get("gainStart").Float() - found.Get("lossEnd").Float(); gap < -1 || gap > 1 {
		t.Errorf("a loss and a gain do not meet at zero: %s", found)
	}
	if found.Get("overflow").Int() > 0 {
		t.Errorf("the page is wider than a phone: %s", found)
	}
	if found.Get("narrowestName").Float() < 200 {
		t.Errorf("names are squeezed on a phone: %s", found)
	}
	for path := range others.Range {
		t.Errorf("the page loaded %s", path)
	}
}
