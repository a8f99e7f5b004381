package search

import (
	"context"
	"fmt"
	"strings"

	"github.com/aymanbagabas/go-udiff/lcs"

	"github.com/copal-archive/copal/archive"
	"github.com/copal-archive/copal/internal/server/database"
	"github.com/copal-archive/copal/internal/server/endpoint"
)

const contextWords = 12 // on each side of a difference

// A CompareRequest names two versions of a page.
type CompareRequest struct {
	endpoint.Ref
	With string `query:"with" doc:"The other page's id. By default, that of the version before."`
}

// A Comparison shows how the words of two pages differ.
type Comparison struct {
	Earlier  Page      `json:"earlier"`
	Later    Page      `json:"later"`
	Passages []Passage `json:"passages" doc:"Empty if the words are the same."`
}

// A Passage is a run of words.
type Passage struct {
	Change string `json:"change" enum:"same,removed,added,omitted" doc:"What is omitted is the same in both, and has no text."`
	Text   string `json:"text,omitempty"`
}

// Compare returns the differences from the earlier of two pages to the later.
func (x *Index) Compare(ctx context.Context, in CompareRequest) (c *Comparison, err error) {
	c = &Comparison{}
	if c.Later, err = x.Page(ctx, in.ID); err != nil {
		return nil, err
	}
	if in.With != "" {
		c.Earlier, err = x.Page(ctx, in.With)
	} else {
		const before = "pages p INDEXED BY pages_by_address WHERE address = ? AND time < ? AND outcome IN ('complete', 'partial') AND "
		query := selectPages + before + openTo(ctx) + " ORDER BY time DESC"
		c.Earlier, err = database.QueryOne(ctx, x.db, "earlier version", scanPage, query, addressOf(c.Later.URL), c.Later.Time.UnixMilli())
	}
	if err != nil {
		return nil, err
	}
	if c.Earlier.Time.After(c.Later.Time) {
		c.Earlier, c.Later = c.Later, c.Earlier
	}
	earlier, err := x.linesOf(ctx, c.Earlier)
	if err != nil {
		return nil, err
	}
	later, err := x.linesOf(ctx, c.Later)
	c.Passages = differences(earlier, later)
	return c, err
}

func (x *Index) linesOf(ctx context.Context, p Page) (lines []string, err error) {
	_, collection, err := x.openPage(ctx, fmt.Sprint(p.ID))
	if err != nil {
		return nil, err
	}
	defer collection.Close()
	text, err := readText(collection, &archive.Page{ID: p.RecordID, URL: p.URL, Time: p.Time}, "text")
	for line := range strings.Lines(p.Title + "\n" + strings.ToValidUTF8(string(text), "")) {
		if words := strings.Fields(line); len(words) > 0 {
			lines = append(lines, strings.Join(words, " "))
		}
	}
	return lines, err
}

// differences compares lines, and then the words of those that differ.
func differences(earlier, later []string) []Passage {
	var p passages
	wordsOf := func(lines []string) []string { return strings.Fields(strings.Join(lines, " ")) }
	line := 0
	for _, block := range lcs.DiffLines(earlier, later) {
		p.same = append(p.same, wordsOf(earlier[line:block.Start])...)
		line = block.End
		removed, added, word := wordsOf(earlier[block.Start:block.End]), wordsOf(later[block.ReplStart:block.ReplEnd]), 0
		for _, d := range lcs.DiffLines(removed, added) {
			p.same = append(p.same, removed[word:d.Start]...)
			word = d.End
			p.addSame(len(p.all) > 0, true)
			p.add("removed", removed[d.Start:d.End])
			p.add("added", added[d.ReplStart:d.ReplEnd])
		}
		p.same = append(p.same, removed[word:]...)
	}
	if len(p.all) == 0 {
		return []Passage{}
	}
	p.same = append(p.same, wordsOf(earlier[line:])...)
	p.addSame(true, false)
	return p.all
}

type passages struct {
	all  []Passage
	same []string // the words since the last difference
}

func (p *passages) add(change string, words []string) {
	if len(words) > 0 {
		p.all = append(p.all, Passage{change, strings.Join(words, " ")})
	}
}

// addSame keeps only the words that are near a difference.
func (p *passages) addSame(followsOne, precedesOne bool) {
	words, head, tail := p.same, 0, 0
	p.same = nil
	if followsOne {
		head = contextWords
	}
	if precedesOne {
		tail = contextWords
	}
	if len(words) <= head+tail {
		p.add("same", words)
		return
	}
	p.add("same", words[:head])
	p.all = append(p.all, Passage{Change: "omitted"})
	p.add("same", words[len(words)-tail:])
}
