package web_test

import (
	"context"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"testing"
	"time"

	"github.com/chromedp/chromedp"
)

var screenshots = flag.String("screenshots", "", "save a picture of each console page, light and dark, in this `folder`")

// tab is a page in headless Chromium. A script error or a breach of the content policy fails the test.
type tab struct {
	t   *testing.T
	ctx context.Context
}

func openTab(t *testing.T, url string) *tab {
	t.Helper()
	program, err := exec.LookPath("chromium")
	if err != nil && os.Getenv("WAYBILL_REQUIRE_CHROMIUM") != "" {
		t.Fatal(err)
	} else if err != nil {
		t.Skip("skipped the console's tests: they need chromium on the PATH (on Debian: apt-get install chromium)")
	}
	// Chromium has no sandbox for root, and here it loads only our own pages.
	options := append(chromedp.DefaultExecAllocatorOptions[:], chromedp.ExecPath(program), chromedp.NoSandbox, chromedp.WindowSize(1280, 900))
	ctx, giveUp := context.WithTimeout(context.Background(), 5*time.Minute)
	ctx, endBrowser := chromedp.NewExecAllocator(ctx, options...)
	ctx, closeTab := chromedp.NewContext(ctx)
	p := &tab{t, ctx}
	t.Cleanup(func() { closeTab(); endBrowser(); giveUp() })
	p.do(chromedp.EmulateViewport(1280, 900))

	messages, watched := chromedp.Console(ctx), make(chan struct{})
	go func() {
		defer close(watched)
		for m, err := range messages {
			if err == nil && m.Source != "network" && (m.IsException() || m.Type == "error") {
				t.Errorf("the browser reports: %s", m)
			}
		}
	}()
	t.Cleanup(func() { closeTab(); <-watched })
	p.do(chromedp.Navigate(url))
	return p
}

func (p *tab) do(steps ...chromedp.Action[chromedp.Void]) {
	p.t.Helper()
	if err := chromedp.Do(p.ctx, steps...); err != nil {
		p.t.Fatal(err)
	}
}

func (p *tab) eval(expression string) string {
	p.t.Helper()
	text, err := chromedp.Run(p.ctx, chromedp.Evaluate[string]("String("+expression+")"))
	if err != nil {
		p.t.Fatal(err)
	}
	return text
}

func (p *tab) until(expression string) {
	p.t.Helper()
	for deadline := time.Now().Add(30 * time.Second); p.eval("Boolean("+expression+")") != "true"; time.Sleep(20 * time.Millisecond) {
		if time.Now().After(deadline) {
			p.t.Fatalf("never true: %s\nThe page says:\n%s", expression, p.eval("document.body.innerText"))
		}
	}
}

// sees waits until each text is on the page.
func (p *tab) sees(texts ...string) {
	p.t.Helper()
	for _, text := range texts {
		p.until("document.body.innerText.includes(" + strconv.Quote(text) + ")")
	}
}

func (p *tab) types(keys string) {
	p.t.Helper()
	p.do(chromedp.KeyEvent(keys))
}

// presses gives the keyboard's focus to the link or button with that text, in any open dialog, and presses Enter.
func (p *tab) presses(text string) {
	p.t.Helper()
	control := fmt.Sprintf(`[...(document.querySelector('dialog[open]') ?? document).querySelectorAll('a, button')].find((e) => e.innerText.startsWith(%q))`, text)
	p.until(control)
	p.eval(control + ".focus()")
	p.types("\r")
}

func (p *tab) picture(name string) {
	if *screenshots == "" {
		return
	}
	for _, theme := range []string{"dark", "light"} {
		p.eval("document.documentElement.dataset.theme = '" + theme + "'")
		if err := os.WriteFile(filepath.Join(*screenshots, name+"-"+theme+".png"), must(chromedp.Run(p.ctx, chromedp.CaptureScreenshot())), 0o600); err != nil {
			p.t.Fatal(err)
		}
	}
}
