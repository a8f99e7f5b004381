package wacz

import (
	"bufio"
	"errors"
	"io"
	"slices"
	"strings"

	"github.com/copal-archive/copal/archive/internal/warc"
	"github.com/copal-archive/copal/internal/storage/store"
)

// description returns the descriptive fields of the newest file that has any.
func (e *exporter) description() (map[string]string, error) {
	fields := map[string]string{}
	for i := len(e.Files) - 1; i >= 0 && len(fields) == 0; i-- {
		err := e.Index.Locator.Use(e.Files[i], func(content *io.SectionReader) error { return e.readInfo(content, fields) })
		if errors.Is(err, store.ErrUnavailable) { // damage is reported where the file is indexed
			return nil, err
		}
	}
	return fields, nil
}

// readInfo adds the descriptive fields of a file's warcinfo record to fields.
func (e *exporter) readInfo(content *io.SectionReader, fields map[string]string) error {
	info, release, err := warc.At(content, 0)
	if err != nil {
		return err
	}
	defer release()
	if info.Type() != warc.TypeInfo {
		return nil
	}
	lines := bufio.NewScanner(info)
	for lines.Scan() {
		if name, value, _ := strings.Cut(lines.Text(), ": "); slices.Contains(e.InfoFields, name) {
			fields[name] = value
		}
	}
	return lines.Err()
}
