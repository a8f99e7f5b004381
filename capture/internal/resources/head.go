package resources

import (
	"net/http"

	"github.com/copal-archive/copal/internal/net/recorder"
)

// maxHeadSize leaves out the downloads whose size a page only wants to show.
const maxHeadSize = 10 << 20

// fetchAfterHead fetches what a page has asked about with HEAD, since replay tools answer a HEAD only from a GET's record.
func (f *Fetcher) fetchAfterHead(x *recorder.Exchange, why Reason) {
	response := x.State().Response
	if response == nil || response.Status != http.StatusOK || response.Framing(http.MethodGet) > maxHeadSize {
		return
	}
	why.Need = Auxiliary
	f.fetch(x.Request.URL, recorder.Data, why)
}
