// Package archive keeps a collection on disk: WARC files,
// and an index that can be rebuilt from them.
//
// A collection has one writer at a time, made by [Open], and any number of
// readers, made by [Read]. [Export] packs it as a WACZ. [Check], [ReadAll] and
// [ExportAll] take any other tool's archives too. The formats are described in docs/formats.md.
package archive
