package botwall

const (
	cloudflare      = "it is a Cloudflare challenge"
	cloudflareBlock = "it is a Cloudflare block page"
	aws             = "it is an AWS WAF challenge"
	awsBlock        = "it is an AWS WAF block page"
	akamai          = "it is an Akamai challenge"
	akamaiBlock     = "it is an Akamai block page"
	imperva         = "it is an Imperva challenge"
	dataDome        = "it is a DataDome challenge"
	perimeterX      = "it is a PerimeterX challenge"
	sucuri          = "it is a Sucuri firewall page"
	ddosGuard       = "it is a DDoS-Guard challenge"
	anubis          = "it is an Anubis challenge"
	vercel          = "it is a Vercel challenge"
	f5              = "it is an F5 block page"
	google          = "it is Google's check for unusual traffic"
	captcha         = "it asks for proof that the visitor is human"
	denied          = "it is a block page"
)

type anyOf = []string

// Some vendors declare a wall in the header, which settles the matter.
var declarations = []struct {
	reason, field string
	values        anyOf
}{
	{cloudflare, "Cf-Mitigated", anyOf{"challenge"}},
	{aws, "X-Amzn-Waf-Action", anyOf{"challenge", "captcha"}},
	{vercel, "X-Vercel-Mitigated", anyOf{"challenge", "deny"}},
}

var (
	humanCheck = anyOf{
		"you are human", "you are a human", "you're human", "you're a human", "are not a robot", "'re not a robot",
		"are not a bot", "'re not a bot", "complete the security check", "checking your browser",
	}
	demand    = anyOf{"verify", "confirm", "prove ", "please", "make sure", "making sure", "to continue", "before accessing"}
	formWords = anyOf{"contact us", "message", "email", "e-mail", "password", "comment", "subscribe", "sign up", "log in"}
	blocked   = anyOf{
		"your ip has been b", "your ip address has been b", "you have been blocked", "request has been blocked",
		"request was blocked", "access to this page has been denied", "automated access", "automated requests",
	}
)

// The first sign that fits names the wall, so the generic ones come last.
var signs = []sign{
	{reason: cloudflare, title: anyOf{"just a moment"}, url: anyOf{"/orchestrate/", "challenges.cloudflare.com"}},
	{reason: cloudflare, title: anyOf{"just a moment"}, text: anyOf{"enable javascript and cookies", "ray id", "cloudflare"}},
	{reason: cloudflare, title: anyOf{"just a moment"}, refused: true},
	// Ordinary pages load scripts from challenge-platform too, but not this one.
	{reason: cloudflare, refused: true, url: anyOf{"/orchestrate/chl_page/", "/orchestrate/managed/", "/orchestrate/jsch/"}},
	{reason: cloudflareBlock, title: anyOf{"attention required! | cloudflare"}},
	{reason: cloudflareBlock, refused: true, text: anyOf{
		"error 1020", "error code: 1020", "error code 1020", "error 1010", "error code: 1010",
		"error 1005", "error code: 1005", "error 1006", "error code: 1006", "error 1009", "error code: 1009",
	}},

	{reason: aws, refused: true, within: briefText, url: anyOf{".awswaf.com/"}, text: humanCheck},
	{reason: aws, title: anyOf{"human verification"}, url: anyOf{".awswaf.com/"}},
	{reason: aws, refused: true, title: anyOf{""}, within: briefText, url: anyOf{".awswaf.com/"}},
	{reason: awsBlock, refused: true, text: anyOf{"request blocked"}, also: anyOf{"cloudfront"}},

	{reason: akamaiBlock, title: anyOf{"access denied"}, text: anyOf{"reference #", "errors.edgesuite.net"}},
	{reason: akamai, within: blankText, url: anyOf{"/_sec/cp_challenge/"}},

	{reason: imperva, within: briefText, text: anyOf{"incapsula incident id"}},
	{reason: imperva, title: anyOf{"pardon our interruption"}, text: anyOf{"you were a bot"}},
	{reason: imperva, within: blankText, url: anyOf{"_Incapsula_Resource?CWUDNSAI=", "_Incapsula_Resource?SWUDNSAI="}},
	// This script is on ordinary pages too, and an application's shell is as blank.
	{reason: imperva, alone: true, within: 1, title: anyOf{""}, url: anyOf{"_Incapsula_Resource?SWJIYLWA="}},
	{reason: imperva, refused: true, text: anyOf{"powered by imperva", "powered by incapsula"}},

	{reason: dataDome, within: blankText, url: anyOf{"captcha-delivery.com/"}},
	{reason: dataDome, refused: true, url: anyOf{"captcha-delivery.com/"}},

	{reason: perimeterX, within: briefText, text: anyOf{"press & hold", "press and hold"}, also: humanCheck},
	{reason: perimeterX, title: anyOf{"access to this page has been denied"}},
	{reason: perimeterX, refused: true, url: anyOf{"captcha.px-cdn.net/", "captcha.px-cloud.net/", "captcha.perimeterx.net/"}},

	{reason: sucuri, title: anyOf{"sucuri website firewall - access denied"}},
	{reason: sucuri, refused: true, field: "X-Sucuri-Block"},
	{reason: sucuri, title: anyOf{"you are being redirected"}, field: "X-Sucuri-Id", text: anyOf{"javascript is required"}},
	{reason: sucuri, title: anyOf{"you are being redirected"}, field: "X-Sucuri-Id", within: 1},

	{reason: ddosGuard, title: anyOf{"ddos-guard"}, refused: true},
	{reason: ddosGuard, title: anyOf{"ddos-guard"}, text: anyOf{"checking your browser"}},

	{reason: anubis, title: anyOf{"making sure you're not a bot", "oh noes"}, url: anyOf{"/.within.website/"}},
	{reason: anubis, title: anyOf{"making sure you're not a bot"}, text: anyOf{"protected by anubis"}},
	{reason: anubis, url: anyOf{"/.within.website/x/cmd/anubis/static/img/pensive", "/.within.website/x/cmd/anubis/static/img/reject"}},

	{reason: vercel, title: anyOf{"vercel security checkpoint"}},

	{reason: f5, title: anyOf{"request rejected"}, text: anyOf{"support id", "the requested url was rejected"}},
	{reason: f5, within: briefText, text: anyOf{"your support id is"}, also: anyOf{"url was rejected", "human visitor", "enable javascript"}},

	{reason: google, refused: true, text: anyOf{"unusual traffic from your computer network"}},
	{reason: google, text: anyOf{"our systems have detected unusual traffic"}, also: anyOf{"ip address:"}},

	{reason: captcha, refused: true, text: humanCheck, unless: anyOf{"password"}},
	{reason: captcha, within: briefText, text: humanCheck, also: demand, unless: formWords},
	{reason: captcha, within: briefText, title: anyOf{
		"verify you are human", "human verification", "are you a robot", "are you human", "robot check", "bot verification",
	}},
	{reason: captcha, refused: true, within: blankText, unless: formWords, url: anyOf{
		"/recaptcha/api", "hcaptcha.com/", "challenges.cloudflare.com/turnstile/",
	}, text: anyOf{"captcha", "security check"}},
	{reason: denied, refused: true, text: blocked},
	{reason: denied, refused: true, within: briefText, title: anyOf{"access denied", "access blocked", "request blocked"}},
	{reason: denied, within: briefText, title: anyOf{"access denied", "access blocked", "request blocked", "blocked"}, text: anyOf{
		"blocked", "permission to access", "your ip", "automated",
	}},
}
