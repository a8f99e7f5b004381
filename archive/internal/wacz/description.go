package wacz

import (
	"bufio"
	"io"
	"slices"
	"strings"

	"github.com/copal-archive/copal/archive/internal/warc"
)

// description returns the descriptive fields of the newest file that has any.
func (e *exporter) description() map[string]string {
	fields := map[string]string{}
	for i := len(e.Files) - 1; i >= 0 && len(fields) == 0; i-- {
		_ = e.Index.Locator.Use(e.Files[i], func(content *io.SectionReader) error { // damage is reported where the file is indexed
			info, release, err := warc.At(content, 0)
			if err != nil {
				return err
			}
			defer release()
			for lines := bufio.NewScanner(info); info.Type() == warc.TypeInfo && lines.Scan(); {
				if name, value, _ := strings.Cut(lines.Text(), ": "); slices.Contains(e.InfoFields, name) {
					fields[name] = value
				}
			}
			return nil
		})
	}
	return fields
}
