package documents

import (
	"archive/zip"
	"bufio"
	"bytes"
	"compress/flate"
	"encoding/binary"
	"io"
	"regexp"
)

var entrySignature = []byte("PK\x03\x04")

// An entryHeader follows the signature of a ZIP file's entry.
// The library is not used to read entries, since it needs the whole file at hand.
type entryHeader struct {
	Version, Flags, Method, Time, Date uint16
	Checksum, PackedSize, Size         uint32
	NameLength, ExtraLength            uint16
}

// sizeIsKnown is false if the size follows the data, or is too large for its field.
func (h entryHeader) sizeIsKnown() bool {
	const sizeFollows = 1 << 3
	return h.Flags&sizeFollows == 0 && h.PackedSize != 1<<32-1
}

var firstEntry = regexp.MustCompile(
	`^(\[Content_Types]\.xml|(_rels|docProps|customXml|word|xl|ppt)/|mimetype|(content|styles|meta|settings)\.xml|META-INF/manifest\.xml)`)

// isPackage tells Office Open XML and OpenDocument from other ZIP files by the name of the first entry.
func isPackage(start []byte) bool {
	nameAt := len(entrySignature) + binary.Size(entryHeader{})
	return bytes.HasPrefix(start, entrySignature) && len(start) > nameAt && firstEntry.Match(start[nameAt:])
}

// readPackage unpacks only the parts that may have links.
func readPackage(in *bufio.Reader, found *collector) {
	for readPast(in, entrySignature, func([]byte) {}) {
		header, name, err := readEntryHeader(in)
		if err != nil {
			return
		}
		read := partFormatOf(name)
		switch {
		case read != nil && !found.mayUnpack():
			return
		case read != nil && header.Method == zip.Deflate:
			read(found.unpack(flate.NewReader(in)), found) // which takes no more bytes than are its own
		case read != nil && header.Method == zip.Store && header.sizeIsKnown():
			read(found.unpack(io.LimitReader(in, int64(header.PackedSize))), found)
		case header.sizeIsKnown():
			_, _ = in.Discard(int(header.PackedSize)) // the loop meets the end too
		}
	}
}

func readEntryHeader(in *bufio.Reader) (header entryHeader, name string, err error) {
	if err := binary.Read(in, binary.LittleEndian, &header); err != nil {
		return header, "", err
	}
	nameAndExtra := make([]byte, int(header.NameLength)+int(header.ExtraLength))
	_, err = io.ReadFull(in, nameAndExtra)
	return header, string(nameAndExtra[:header.NameLength]), err
}
