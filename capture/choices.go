package capture

import (
	"context"
	"slices"
	"strings"

	"github.com/copal-archive/copal/behaviors"
	"github.com/copal-archive/copal/internal/format/extract"
	"github.com/copal-archive/copal/internal/net/weburl"
)

// The facts about a list in a form, which its name follows. With them the markup tells
// where the form leads, so a page does not need the browser for that.
const (
	choiceFact = "choice-sends-form " // choosing from the list sends the form
	buttonFact = "button-sends-form " // a button sends the form as it stands
)

// readChoices reads the forms of a sample, and gives a page that does without the browser the links that its forms lead to.
func (p *pageCapture) readChoices(ctx context.Context) error {
	if p.result.Group == "" {
		return nil
	}
	shape, facts := p.fetcher.Parse(ctx, p.main).Shape, p.knownFacts()
	isOnPage := func(fact string) bool {
		_, list, _ := strings.Cut(fact, " ")
		return shape.Attributes["name"][list] && (fact == choiceFact+list || fact == buttonFact+list)
	}
	wantsLinks := p.page.Route == string(Classic) && slices.ContainsFunc(facts, isOnPage)
	if !shape.Attributes[""]["select"] || p.sample == nil && !wantsLinks {
		return nil
	}
	p.choiceForms = readForms(ctx, p.main, extract.ChoiceForms)
	if wantsLinks {
		p.fetcher.AddFound(behaviors.Report{Links: linksOfChoices(p.choiceForms, facts)})
	}
	return nil
}

func linksOfChoices(forms []extract.ChoiceForm, facts []string) (links []string) {
	for _, form := range forms {
		if slices.Contains(facts, buttonFact+form.Lists[0]) {
			links = append(links, form.Link())
		}
		for _, list := range form.Lists {
			if slices.Contains(facts, choiceFact+list) {
				links = append(links, form.Links(list)...)
			}
		}
	}
	return links
}

// learnChoices finds the links that a sample's forms led to, and counts them as named by its markup.
func (p *pageCapture) learnChoices() {
	var learned []string
	for _, link := range p.fetcher.AllLinks() {
		if p.fetcher.Named[link] {
			continue
		}
		if facts := factsOfLink(p.choiceForms, link); len(facts) > 0 {
			p.fetcher.Named[link] = true
			learned = append(learned, facts...)
		}
	}
	slices.Sort(learned)
	p.result.Learned = append(p.result.Learned, slices.Compact(learned)...)
	p.facts.Add(p.url.Site(), p.result.Learned) // before any page goes classic by this sample
}

// factsOfLink returns how one of the forms was sent to make a link, or nothing if none was.
func factsOfLink(forms []extract.ChoiceForm, link string) (facts []string) {
	u, err := weburl.Parse(link)
	if err != nil {
		return nil
	}
	for _, form := range forms {
		changed, ok := form.Match(u)
		if ok && len(changed) == 0 {
			facts = append(facts, buttonFact+form.Lists[0])
		}
		for _, list := range changed {
			facts = append(facts, choiceFact+list)
		}
	}
	return facts
}
