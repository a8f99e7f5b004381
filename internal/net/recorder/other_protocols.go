package recorder

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"net/netip"
	"strings"
	"time"

	"github.com/copal-archive/copal/archive"
	"github.com/copal-archive/copal/internal/net/httpclient"
)

const (
	dnsLifetime = 24 * time.Hour // after which a host's addresses are recorded again
	dnsHosts    = 100_000
	dnsTTL      = 60 // seconds: the system's resolver does not tell the true one, and this is how long Copal keeps an answer
)

func sectionOf(text string) *io.SectionReader {
	return io.NewSectionReader(strings.NewReader(text), 0, int64(len(text)))
}

// recordAddresses writes the dns: record of a host that has answered, in the form of RFC 2540.
func (x *Exchange) recordAddresses(ctx context.Context, peer httpclient.Peer, at time.Time) error {
	rec, host := x.recording, x.Request.URL.Host
	if _, notIP := netip.ParseAddr(host); notIP == nil || peer.IP == "" {
		return nil
	}
	if last, known, _ := rec.resolved.PeekOrAdd(host, at); known && at.Sub(last) < dnsLifetime {
		return nil
	}
	rec.resolved.Add(host, at)
	text := at.UTC().Format("20060102150405") + "\n"
	for _, address := range rec.client.Addresses(ctx, x.Request.URL) {
		kind := "A"
		if address.Is6() {
			kind = "AAAA"
		}
		text += fmt.Sprintf("%s.\t%d\tIN\t%s\t%s\n", strings.TrimSuffix(host, "."), dnsTTL, kind, address)
	}
	_, err := rec.collection.WriteAsset(archive.Asset{URL: "dns:" + host, MIME: "text/dns", Time: at, Body: sectionOf(text)})
	return err
}

// writeFTP stores the dialogue, and a file or a listing under its own URL. A refusal is under another, or it would pass for the file.
func (x *Exchange) writeFTP(resp *httpclient.Response, record archive.Exchange) (archive.Entry, error) {
	asset := archive.Asset{
		URL: "urn:ftp-dialogue:" + record.URL, PageID: record.PageID, MIME: "text/plain", Time: record.Time, IP: record.IP,
		Body: sectionOf(resp.Dialogue()),
	}
	entry, err := x.recording.collection.WriteAsset(asset)
	if err != nil || resp.Status != http.StatusOK {
		return entry, err
	}
	asset.URL, asset.MIME, asset.Body, asset.Truncated = record.URL, resp.Header.Get("Content-Type"), record.Response, record.Truncated
	return x.recording.collection.WriteAsset(asset)
}
