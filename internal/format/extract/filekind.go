package extract

import "github.com/copal-archive/copal/internal/net/weburl"

// FileKind reports whether a link leads to a file and not to a page, going by its
// extension. The kind is Image, Media, Plugin for a movie or a metafile, which names
// further files, or Other for documents, data and packages.
func FileKind(u *weburl.URL) (Kind, bool) {
	kind, ok := fileKinds[u.Ext()]
	return kind, ok
}

var fileKinds = func() map[string]Kind {
	kinds := map[string]Kind{}
	for kind, extensions := range map[Kind]string{
		Image: "apng avif bmp gif heic heif ico jfif jp2 jpe jpeg jpg jxl png svg svgz tif tiff webp",
		Media: `3gp aac aif aiff asf au avi f4v flac flv m4a m4b m4v mid midi mkv mov mp2 mp3 mp4 mpeg mpg
			oga ogg ogv opus qt ra rm rmvb wav weba webm wma wmv`,
		Plugin: "swf spl ram asx wax wvx wmx smil smi m3u pls qtl",
		Other: `pdf ps eps djvu epub mobi rtf txt doc docx odt wpd ppt pptx pps ppsx odp odg xls xlsx xlsm ods csv tsv
			ics vcf gpx kml kmz zip 7z rar tar gz tgz bz2 xz zst dcr dir dxr xap jar class`,
	} {
		for extension := range setOf(extensions) {
			kinds["."+extension] = kind
		}
	}
	return kinds
}()
