package web

import (
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"testing"
	"time"
)

func TestPlainHTTPBeyondLoopbackServesOnlyProbes(t *testing.T) {
	s := &Server{routes: http.NewServeMux()}
	s.routes.HandleFunc("/", func(http.ResponseWriter, *http.Request) {})
	for url, want := range map[string]int{
		"http://mq/ibmmq/rest/v2/login": 403, "http://mq/console/api/login": 403, "http://mq/metrics": 403, "http://mq/console/": 307,
		"http://mq/healthz": 200, "http://mq/readyz": 200, "https://mq/ibmmq/rest/v2/login": 200,
	} {
		w := httptest.NewRecorder()
		s.serveHTTP(w, httptest.NewRequest(http.MethodGet, url, nil)) // it comes from 192.0.2.1
		if w.Code != want {
			t.Errorf("%s: status %d, want %d", url, w.Code, want)
		}
	}
}

func TestOwnCertificateLastsUntilItIsDue(t *testing.T) {
	dir, now := t.TempDir(), time.Now()
	serial := func(at time.Time) string {
		certificate, err := ownCertificate(dir, "QM1", at)
		if err != nil {
			t.Fatal(err)
		}
		return certificate.Leaf.SerialNumber.String()
	}
	first := serial(now)
	if serial(now.AddDate(1, 0, 0)) != first || serial(now.AddDate(2, 0, 0)) == first {
		t.Error("want the same certificate after one year, and a new one after two")
	}
	for content, usable := range map[string]bool{"": true, "someone's own": false} {
		if err := os.WriteFile(filepath.Join(dir, "web.key"), []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
		if _, err := ownCertificate(dir, "QM1", now); (err == nil) != usable {
			t.Errorf("with the key %q: %v", content, err)
		}
	}
}

func TestOneUserCannotEndAnothersSessions(t *testing.T) {
	var s sessions
	ann, oldest := s.begin("ann", credentials{}, loggedIn), s.begin("bob", credentials{}, loggedIn)
	for range maxSessions {
		s.begin("bob", credentials{}, loggedIn)
	}
	_, annLives := s.find(ann, loggedIn)
	if _, oldestLives := s.find(oldest, loggedIn); !annLives || oldestLives {
		t.Errorf("ann's session lives: %v; bob's oldest lives: %v", annLives, oldestLives)
	}
}

func FuzzProperties(f *testing.F) {
	for _, seed := range []string{`a;"b\"\\";string,n;5;integer`, `"a b" ; c`, `x;NaN;float,y;true;boolean,`, `a;"`} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, header string) {
		properties, err := parseProperties(header)
		if err != nil {
			return
		}
		written := formatProperties(properties)
		if again, err := parseProperties(written); err != nil || formatProperties(again) != written {
			t.Errorf("%q was written as %q, and read back as %v, %v", header, written, again, err)
		}
	})
}
