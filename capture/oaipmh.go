package capture

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"time"

	"github.com/copal-archive/copal/archive"
	"github.com/copal-archive/copal/capture/internal/pagelog"
	"github.com/copal-archive/copal/internal/format/oaipmh"
	"github.com/copal-archive/copal/internal/net/recorder"
	"github.com/copal-archive/copal/internal/net/weburl"
)

const (
	maxListParts  = 100_000
	maxPartTries  = 6
	maxPartPause  = 10 * time.Minute
	leastPartWait = time.Second
)

// readRepository reads an OAI-PMH list to its end, in one capture, since its resumption tokens soon expire.
func (p *pageCapture) readRepository(ctx context.Context) error {
	if p.request.ChangesSince == nil || !oaipmh.IsList(p.url) || !p.hasResponse() || p.main.State().Response.Status != http.StatusOK {
		return nil
	}
	p.leftUnread = true // by the fetcher
	if err := p.readListParts(ctx); err != nil {
		p.log.MarkPartial("its list of records could not be read to its end: " + err.Error())
	}
	return ctx.Err()
}

func (p *pageCapture) readListParts(ctx context.Context) error {
	tokens := map[string]bool{}
	for x := p.main; len(tokens) < maxListParts; {
		body, err := x.Body(ctx)
		if err != nil {
			return err
		}
		part, err := oaipmh.Read(body, p.fetcher.AddListed)
		if err := errors.Join(err, body.Close()); err != nil || part.Token == "" {
			return err
		}
		if tokens[part.Token] {
			return errors.New("the repository gives the same resumption token again")
		}
		tokens[part.Token] = true
		if x, err = p.fetchListPart(ctx, oaipmh.Continued(p.main.Request.URL, part.Token)); err != nil {
			return err
		}
	}
	return fmt.Errorf("it has over %d parts", maxListParts)
}

// fetchListPart waits as a 503 asks, which is how a repository sets its harvesters' pace.
func (p *pageCapture) fetchListPart(ctx context.Context, u *weburl.URL) (*recorder.Exchange, error) {
	request := recorder.FetchRequest{URL: u, Kind: recorder.Data, Again: true}
	for try := 1; ; try++ {
		x := p.getAuxiliary(request)
		response, err := x.AwaitResponse(ctx)
		if err != nil || response.Status == http.StatusOK {
			return x, err
		}
		pause := max(retryAfter(response.Header.Get("Retry-After")), leastPartWait)
		if !isThrottling(x) || try == maxPartTries || pause > maxPartPause {
			return nil, errors.New(pagelog.DescribeStatus(response.Status))
		}
		request.NotBefore = time.Now().Add(pause)
	}
}

// hasWaitedFor reports whether x asked for a pause that has been made, so that the host needs no other.
func (p *pageCapture) hasWaitedFor(x *recorder.Exchange) bool {
	return p.request.ChangesSince != nil && x != p.main && p.page.Outcome == archive.Complete
}
