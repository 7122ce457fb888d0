//go:build unix

package main

import (
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
)

const repositoryRoot = "../.."

var (
	fencedBlock      = regexp.MustCompile("(?ms)^```(\\w*)\n(.*?)^```$")
	codeSpan         = regexp.MustCompile("`[^`\n]*`")
	link             = regexp.MustCompile(`\]\(([^)#\s]*)(?:#([^)\s]*))?\)`)
	heading          = regexp.MustCompile(`(?m)^#+ (.*)$`)
	notInAnchor      = regexp.MustCompile(`[^\pL\pN _-]`)
	commandAndOutput = regexp.MustCompile(`(?s)^([^\n]*<<EOF\n.*?\nEOF|[^\n]*)(.*)$`)
	invocation       = regexp.MustCompile(`(?m)(?:^|[$|] |-u waybill )waybill ((?:[^#|&;<>\n\\]|\\\n)+)`)
)

// manualPages returns the text of every Markdown file, by path.
func manualPages(t *testing.T) map[string]string {
	pages := map[string]string{}
	err := filepath.WalkDir(repositoryRoot, func(path string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
		case slices.Contains([]string{".git", "dist", "target"}, entry.Name()) && entry.IsDir():
			return fs.SkipDir
		case filepath.Ext(path) == ".md":
			var text []byte
			text, err = os.ReadFile(path)
			pages[path] = strings.ReplaceAll(string(text), "\r\n", "\n")
		}
		return err
	})
	if err != nil || len(pages) == 0 {
		t.Fatalf("found %d pages: %v", len(pages), err)
	}
	return pages
}

func prose(page string) string { return fencedBlock.ReplaceAllString(page, "") }

func hasAnchor(page, anchor string) bool {
	return slices.ContainsFunc(heading.FindAllStringSubmatch(prose(page), -1), func(title []string) bool {
		return anchor == strings.ReplaceAll(notInAnchor.ReplaceAllString(strings.ToLower(title[1]), ""), " ", "-")
	})
}

func TestManualLinksResolve(t *testing.T) {
	pages := manualPages(t)
	linked := map[string]bool{}
	for path, page := range pages {
		for _, match := range link.FindAllStringSubmatch(codeSpan.ReplaceAllString(prose(page), ""), -1) {
			file, anchor, target := match[1], match[2], path
			if strings.Contains(file, "://") {
				continue
			} else if file != "" {
				target = filepath.Join(filepath.Dir(path), file)
				linked[target] = true
			}
			if _, err := os.Stat(target); err != nil {
				t.Errorf("%s: %v", path, err)
			} else if anchor != "" && !hasAnchor(pages[target], anchor) {
				t.Errorf("%s: %s has no heading #%s", path, target, anchor)
			}
		}
	}
	for path := range pages {
		if strings.HasPrefix(path, filepath.Join(repositoryRoot, "docs")) && !linked[path] {
			t.Errorf("no page links to %s", path)
		}
	}
}

// Most "sh" blocks need another machine or a particular state, so only their spelling is checked.
func TestManualNamesRealCommandsAndFlags(t *testing.T) {
	for path, page := range manualPages(t) {
		for _, block := range fencedBlock.FindAllStringSubmatch(page, -1) {
			if block[1] != "sh" {
				continue
			}
			for _, call := range invocation.FindAllStringSubmatch(block[2], -1) {
				cmd, args, err := new(app).rootCommand().Find(strings.Fields(call[1]))
				if err != nil {
					t.Errorf("%s: %v", path, err)
					continue
				}
				cmd.InitDefaultHelpFlag()
				cmd.InitDefaultVersionFlag()
				for _, arg := range args {
					flag, isFlag := strings.CutPrefix(arg, "--")
					if name, _, _ := strings.Cut(flag, "="); isFlag && !cmd.DisableFlagParsing && cmd.Flag(name) == nil {
						t.Errorf("%s: %s has no flag --%s", path, cmd.CommandPath(), name)
					}
				}
			}
		}
	}
}

// Each page with "console" blocks starts with a new QM1, unless it goes on from another.
func TestManualSessionsRunAsShown(t *testing.T) {
	pages := manualPages(t)
	first, sequel := filepath.Join(repositoryRoot, "docs", "channels.md"), filepath.Join(repositoryRoot, "docs", "sequence-errors.md")
	pages[first] += pages[sequel]
	delete(pages, sequel)
	for path, page := range pages {
		if strings.Contains(page, "```console\n") {
			t.Run(filepath.Base(path), func(t *testing.T) {
				s := newSites(t, "QM1", "QM2")
				s.serve("QM1")
				s.replay(strings.ReplaceAll(page, "1415", s.ports["QM2"]))
			})
		}
	}
}

// replay runs each "$ " line of a page's console blocks, and expects the text below it.
func (s *sites) replay(page string) {
	for _, block := range fencedBlock.FindAllStringSubmatch(page, -1) {
		if block[1] != "console" {
			continue
		}
		for _, step := range strings.Split("\n"+block[2], "\n$ ")[1:] {
			parts := commandAndOutput.FindStringSubmatch(step)
			switch line, want := parts[1], parts[2]; {
			case strings.HasPrefix(line, "waybill serve "):
				s.serve(strings.Fields(line)[2])
			case strings.Contains(line, "doctor") || strings.Contains(line, "DISPLAY"):
				s.prints(line, want)
			default:
				out := s.run(line)
				s.await(func() string { return out }, want)
			}
		}
	}
}
