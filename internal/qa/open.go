package qa

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/copal-archive/copal/archive"
	"github.com/copal-archive/copal/capture"
)

// defaultDir takes the results for other tools' files, whose own directory may be read-only.
const defaultDir = "copal-qa"

// Open prepares a Config for paths. Patches, and the results under qa/, go to out, which
// is read too if it is a collection. With no out, that is the one collection among paths.
// The caller must call closeAll.
func Open(
	ctx context.Context, paths []string, out string, options capture.Options, read archive.ReadOptions,
) (cfg Config, closeAll func() error, err error) {
	return OpenSharingBrowser(ctx, new(capture.Capturer), paths, out, options, read)
}

// OpenSharingBrowser is like Open, but shares the Chrome of browser, if it has one.
func OpenSharingBrowser(
	ctx context.Context, browser *capture.Capturer, paths []string, out string, options capture.Options, read archive.ReadOptions,
) (cfg Config, closeAll func() error, err error) {
	cfg = Config{Patch: options.Archive.Patch, Dir: defaultDir}
	if out == "" {
		out = onlyCollection(paths)
	}
	if out != "" {
		cfg.Dir = filepath.Join(out, "qa")
	}
	patchDir := ""
	if cfg.Patch {
		if err := checkPatchDir(out); err != nil {
			return cfg, nil, err
		}
		patchDir = out
	}
	if cfg.Name, cfg.Source, err = describe(paths, options.Mode); err != nil {
		return cfg, nil, err
	}
	if cfg.Capturer, err = browser.OpenSharingBrowser(ctx, patchDir, options); err != nil {
		return cfg, nil, err
	}
	if isCollection(out) && !slices.ContainsFunc(paths, func(path string) bool { return sameFile(path, out) }) {
		paths = append(slices.Clone(paths), out)
	}
	if cfg.Archive, err = archive.ReadAll(ctx, paths, read); err != nil {
		return cfg, nil, errors.Join(err, cfg.Capturer.Close())
	}
	closeAll = func() error { return errors.Join(cfg.Archive.Close(), cfg.Capturer.Close()) }
	if _, err := cfg.Archive.Audit(ctx); err != nil { // so that a damaged record is a gap
		return cfg, nil, errors.Join(err, closeAll())
	}
	return cfg, closeAll, nil
}

// onlyCollection returns the collection among paths, or "" if there are none or several.
func onlyCollection(paths []string) string {
	collections := slices.DeleteFunc(slices.Clone(paths), func(path string) bool { return !isCollection(path) })
	if len(collections) != 1 {
		return ""
	}
	return collections[0]
}

func checkPatchDir(dir string) error {
	if dir == "" {
		return errors.New("say with -o DIR where the patches are to go: the originals are never touched")
	}
	files, err := os.ReadDir(filepath.Join(dir, "archive"))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	if len(files) > 0 && !isCollection(dir) {
		return fmt.Errorf("%s holds another tool's archive: name a new directory with -o", dir)
	}
	return nil
}

// describe returns a Config's Name and Source.
func describe(paths []string, mode capture.Mode) (name, source string, err error) {
	for _, path := range paths {
		if _, err := os.Stat(path); err != nil {
			return "", "", err
		}
		absolute, err := filepath.Abs(path)
		if err != nil {
			return "", "", err
		}
		source += absolute + " "
		if name == "" {
			name = filepath.Base(absolute)
		}
	}
	if len(paths) > 1 {
		name += fmt.Sprintf(" and %d more", len(paths)-1)
	}
	return name, source + "mode=" + string(mode), nil
}

// isCollection is false for Browsertrix's and pywb's directories, which have an archive/ too.
func isCollection(path string) bool { return path != "" && archive.IsCollection(path) }

func sameFile(a, b string) bool {
	first, errA := os.Stat(a)
	second, errB := os.Stat(b)
	return errA == nil && errB == nil && os.SameFile(first, second)
}
