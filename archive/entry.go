package archive

import "github.com/copal-archive/copal/archive/internal/index"

// An Entry describes a response, revisit or resource record, and says where it is.
//
// URL, Time, Type, Method, RequestQuery, Status, MIME, Digest, Truncated, PageID and NotModified
// describe the record. File, Offset and Length give its place. Pass it to [Reader.Open] to read it.
type Entry = index.Entry
