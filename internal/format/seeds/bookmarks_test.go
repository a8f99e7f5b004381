package seeds

import (
	"errors"
	"io"
	"strings"
	"testing"
	"testing/iotest"
)

const bookmarksStart = "<!DOCTYPE NETSCAPE-Bookmark-file-1>\r\n<!-- <A HREF=\"http://no.org/\">\r\n-->\r\n<DL><p>\r\n"

func TestBookmarks(t *testing.T) {
	checkFiles(t, map[string]string{
		bookmarksStart + `<DT><H3>Folder</H3><DL><p><DT><A HREF="~a_(b),c?d&amp;e&copy=1#/f" ICON_URI="~no">~no</A>`: "5 ~a_(b),c?d&e&copy=1#/f",
		bookmarksStart + `<A ICON="` + strings.Repeat("x", 3*maxLineBytes) + "\" HREF=\"~a\">\n<a href=~b>":          "5 ~a|6 ~b",
		bookmarksStart + `<A HREF="place:sort=8"><A HREF="javascript:go('~')"><A HREF="ftps://a.org/"><A HREF="~a">`: "5 bad|5 ~a",
		"\ufeff\n<ul><li><a href='~a'>A</a><li><a href=near.html>B</a><img src=~no>":                                 "2 ~a",
	})
}

func TestBookmarksThatBreakOff(t *testing.T) {
	file := strings.NewReader(bookmarksStart + `<A HREF="http://a.org/"><A HREF="http://b.org/ha`)
	got, err := readAll(io.MultiReader(file, iotest.ErrReader(io.ErrUnexpectedEOF)))
	if !errors.Is(err, io.ErrUnexpectedEOF) || len(got) != 1 {
		t.Errorf("got %q, %v", got, err)
	}
}
