package sideeffect

import (
	"strings"
	"testing"

	"github.com/copal-archive/copal/internal/net/weburl"
)

func request(t testing.TB, line string) Request {
	t.Helper()
	parts := append(strings.SplitN(line, " ", 3), "")
	u, err := weburl.Parse("https://shop.test" + parts[1])
	if err != nil {
		t.Fatal(err)
	}
	return Request{Method: parts[0], URL: u, Body: []byte(parts[2])}
}

func TestJudge(t *testing.T) {
	for want, lines := range map[Verdict][]string{
		Reads: {
			"GET /articles/how-to-delete-old-files", "GET /api/vote-results", "GET /icons/delete.svg", "GET /api/cart",
			"GET /search?q=delete", "GET /api/comments?page=2", "OPTIONS /delete",
			"GET /wiki/Popular_vote", "GET /wiki/Like_water", "GET /wiki/Buy_Nothing_Day", "GET /wiki/Follow-up_study", "GET /wiki/Vote",
			"GET /2025/09/like-water/", "GET /tags/like", "GET /archive", "GET /watch?v=abc", "GET /election/vote-2024/data.json",
			`POST /graphql {"query":"query Cart($a: Int) { cart { id } }"}`, `POST /graphql {"query":"{ posts { id } }"}`,
			`POST /api/comments {"page":2}`, "POST /wp-admin/admin-ajax.php action=load_more_posts&order=desc",
			"POST /ajax action=get_options&nonce=9f86d081",
			`POST /rpc {"method":"getCart"}`, `POST /api/items {"variables":{"endCursor":"x"}}`, "POST /1/indexes/queries",
			"POST /items --x\r\nContent-Disposition: form-data; name=\"offset\"\r\n\r\n20\r\n--x--",
		},
		Changes: {
			"GET /logout", "GET /users/sign_out", "GET /LogOff.aspx", "GET /index.php?action=delete&id=3", "GET /?add-to-cart=7",
			"GET /posts/3/upvote", "DELETE /posts/3", "PUT /me", "PATCH /me", "POST /cart item=1", `POST /api/posts/3/like {"page":2}`,
			`POST /graphql [{"query":"query { a }"},{"query":"mutation Like { like(id: 1) }"}]`,
			`POST /graphql {"operationName":"AddItem","extensions":{}}`, "POST /ajax action=save_list",
			"POST /api action=options&change=collapsed%3D1&token=9f86d081", "POST /api action=patrol&id=3",
			"POST /order size=M", "POST /comments text=hello&page=2", "POST /ajax action=mark_read", "GET /?a=100%&action=delete",
			"GET /?id=1;do=logout",
		},
		Unclear: {
			`POST /api/x {"id":5}`, `POST /e {"page":"/shop"}`, "POST /shirts size=M", `POST /api/posts/3/boost {"page":2}`,
			"POST /ajax action=dim-item&_page=1&_per_page=20",
		},
		MayChange: {`POST /$rpc/player.v1.Waa/Create ["key"]`},
	} {
		for _, line := range lines {
			if got := Judge(request(t, line)); got.Verdict != want || want != Reads && got.Reason == "" {
				t.Errorf("%s: %+v, want verdict %d", line, got, want)
			}
		}
	}
}

func TestEndpointIgnoresValuesButNotCommands(t *testing.T) {
	of := func(line string) string { return Endpoint(request(t, line)) }
	if of("POST /ajax action=panel&id=1") != of("POST /ajax id=2&action=panel") {
		t.Error("another id made another endpoint")
	}
	if of("POST /ajax action=panel&id=1") == of("POST /ajax action=heart&id=1") {
		t.Error("another action made the same endpoint")
	}
}
