package main

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/waybillmq/waybill"
)

// linkKeys presents a container's pki folder as an SSLKEYR folder. It makes
// links, so that no key is copied to the volume and REFRESH SECURITY finds renewed files.
//
//	keys/LABEL/NAME.key, NAME.crt   become LABEL.key and LABEL.crt
//	keys/LABEL/*.crt, the others    go in trust/
//	trust/INDEX/*.crt               go in trust/
//
// It empties repository first. The result is nil if there is no pki folder, and was none at the last start.
func linkKeys(pki, repository string) (*waybill.Keys, error) {
	pki, err := filepath.Abs(pki)
	if err != nil {
		return nil, err
	}
	links, label, err := planKeyLinks(pki)
	if err != nil {
		return nil, fmt.Errorf("read %s: %w", pki, err)
	}
	_, noneBefore := os.Stat(repository)
	if err := os.RemoveAll(repository); err != nil {
		return nil, err
	}
	if len(links) == 0 && noneBefore != nil {
		return nil, nil
	} else if len(links) == 0 {
		return &waybill.Keys{}, nil
	}
	if err := os.MkdirAll(filepath.Join(repository, "trust"), 0o700); err != nil {
		return nil, err
	}
	for link, file := range links {
		if err := os.Symlink(filepath.Join(pki, file), filepath.Join(repository, link)); err != nil {
			return nil, err
		}
	}
	return &waybill.Keys{Repository: repository, Label: label}, nil
}

// planKeyLinks returns the file in pki for each link, and the first label.
func planKeyLinks(pki string) (links map[string]string, firstLabel string, err error) {
	links = map[string]string{}
	for _, kind := range []string{"keys", "trust"} {
		folders, err := visibleNames(filepath.Join(pki, kind))
		if err != nil {
			return nil, "", err
		}
		for _, folder := range folders {
			names, err := visibleNames(filepath.Join(pki, kind, folder))
			if err != nil {
				return nil, "", err
			}
			own := ""
			if kind == "keys" {
				if own, err = keyStem(names); err != nil {
					return nil, "", fmt.Errorf("keys/%s %w", folder, err)
				}
				links[folder+".key"] = path.Join(kind, folder, own+".key")
				links[folder+".crt"] = path.Join(kind, folder, own+".crt")
				firstLabel = cmp.Or(firstLabel, folder)
			}
			for _, name := range names {
				if path.Ext(name) == ".crt" && name != own+".crt" {
					links[fmt.Sprintf("trust/%d.crt", len(links))] = path.Join(kind, folder, name)
				}
			}
		}
	}
	return links, firstLabel, nil
}

// keyStem returns the name that a key shares with its certificate.
func keyStem(names []string) (string, error) {
	for _, name := range names {
		if stem, isKey := strings.CutSuffix(name, ".key"); isKey && slices.Contains(names, stem+".crt") {
			return stem, nil
		}
	}
	return "", errors.New("needs a key and a certificate of one name, such as tls.key and tls.crt")
}

// visibleNames lists a folder, which may be missing, without the hidden entries that Kubernetes adds.
func visibleNames(dir string) (names []string, err error) {
	entries, err := os.ReadDir(dir)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	for _, entry := range entries {
		if !strings.HasPrefix(entry.Name(), ".") {
			names = append(names, entry.Name())
		}
	}
	return names, err
}
