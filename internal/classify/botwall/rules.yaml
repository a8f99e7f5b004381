# How challenge pages and block pages are recognised. Titles and phrases are in lower case, with single spaces.

# Response headers with which a vendor declares a challenge. A match needs no other evidence.
headers:
  - reason: it is a Cloudflare challenge
    name: Cf-Mitigated
    values: ["challenge"]
  - reason: it is an AWS WAF challenge
    name: X-Amzn-Waf-Action
    values: ["challenge", "captcha"]
  - reason: it is a Vercel challenge
    name: X-Vercel-Mitigated
    values: ["challenge", "deny"]
  - reason: it is a SiteGround challenge
    name: Sg-Captcha
    values: ["challenge"]

# Word lists that the rules refer to.
phrases:
  human-check: &human-check
    - "you are human"
    - "you are a human"
    - "you're human"
    - "you're a human"
    - "are not a robot"
    - "'re not a robot"
    - "are not a bot"
    - "'re not a bot"
    - "complete the security check"
    - "checking your browser"
  demand: &demand ["verify", "confirm", "prove ", "please", "make sure", "making sure", "to continue", "before accessing"]
  form-words: &form-words ["contact us", "message", "email", "e-mail", "password", "comment", "subscribe", "sign up", "log in"]
  blocked: &blocked
    - "your ip has been b"
    - "your ip address has been b"
    - "you have been blocked"
    - "request has been blocked"
    - "request was blocked"
    - "access to this page has been denied"
    - "automated access"
    - "automated requests"

# A rule matches a short page that meets all its conditions. Any one member of a list meets that condition.
# The first rule that matches gives the reason, so the generic ones come last.
#
#   refused    the status is one with which a client is turned away
#   max-text   its text has at most this many letters: 1500 if not given, and never over 3000
#   header     the response has this header
#   title      its whole title, without closing punctuation
#   address    part of its own URL
#   url        part of a URL that it names or loads, links aside
#   all-urls   part of every such URL, of which it has at least one
#   id         the id of an element
#   code       part of an inline script
#   text       part of its text
#   also-text  another part of its text
#   unless     in neither its text nor its title
rules:
  - reason: it is a Cloudflare challenge
    title: ["just a moment"]
    url: ["/orchestrate/", "challenges.cloudflare.com"]
  - reason: it is a Cloudflare challenge
    title: ["just a moment"]
    text: ["enable javascript and cookies", "ray id", "cloudflare"]
  - reason: it is a Cloudflare challenge
    title: ["just a moment"]
    refused: true
  # Ordinary pages load scripts from challenge-platform too, but not this one.
  - reason: it is a Cloudflare challenge
    refused: true
    url: ["/orchestrate/chl_page/", "/orchestrate/managed/", "/orchestrate/jsch/"]
  - reason: it is a Cloudflare block page
    title: ["attention required! | cloudflare"]
  - reason: it is a Cloudflare block page
    refused: true
    text:
      - "error 1020"
      - "error code: 1020"
      - "error code 1020"
      - "error 1010"
      - "error code: 1010"
      - "error 1005"
      - "error code: 1005"
      - "error 1006"
      - "error code: 1006"
      - "error 1009"
      - "error code: 1009"

  - reason: it is an AWS WAF challenge
    refused: true
    max-text: 400
    url: [".awswaf.com/"]
    text: *human-check
  - reason: it is an AWS WAF challenge
    title: ["human verification"]
    url: [".awswaf.com/"]
  - reason: it is an AWS WAF challenge
    refused: true
    title: [""]
    max-text: 400
    url: [".awswaf.com/"]
  - reason: it is an AWS WAF block page
    refused: true
    text: ["request blocked"]
    also-text: ["cloudfront"]

  - reason: it is an Akamai block page
    title: ["access denied"]
    text: ["reference #", "errors.edgesuite.net"]
  - reason: it is an Akamai challenge
    max-text: 100
    url: ["/_sec/cp_challenge/", "/_sec/verify?", "bm-verify="]
  # These two come with the status 200. The path of the first one's script differs from site to site.
  - reason: it is an Akamai challenge
    max-text: 400
    id: ["sec-if-cpt-container", "sec-cpt-if"]
  - reason: it is an Akamai challenge
    max-text: 400
    code: ["/_sec/verify?provider=interstitial"]

  # Ordinary pages may load a script from /_fs-ch-… too.
  - reason: it is a Fastly challenge
    title: ["client challenge"]
    url: ["/_fs-ch-"]
  - reason: it is a Fastly challenge
    title: ["client challenge"]
    code: ["/_fs-ch-"]
  - reason: it is a Fastly challenge
    title: ["client challenge"]
    text: ["a required part of this site couldn't load", "enable javascript to proceed"]
  - reason: it is a Fastly challenge
    id: ["loading-error"]
    url: ["/_fs-ch-"]

  # A page with the status 202 and nothing but a refresh leads to the challenge.
  - reason: it is a SiteGround challenge
    max-text: 100
    url: ["/.well-known/sgcaptcha/", "/.well-known/captcha/"]
  - reason: it is a SiteGround challenge
    address: ["/.well-known/sgcaptcha/", "/.well-known/captcha/"]
  - reason: it is a SiteGround challenge
    title: ["robot challenge screen"]

  # It comes with the status 200, and in several languages.
  - reason: it is an Imunify360 challenge
    max-text: 400
    id: ["wsidchk-form", "wsidchk"]
  - reason: it is an Imunify360 challenge
    max-text: 400
    code: ["wsidchk", "/z0f76a1d14fd21a8fb5fd0d03e0fdc3d3cedae52f"]
  - reason: it is an Imunify360 challenge
    title: ["one moment, please"]
    text: ["while your request is being verified"]
  - reason: it is an Imunify360 block page
    max-text: 400
    text: ["access denied by imunify360"]

  - reason: it is an Imperva challenge
    max-text: 400
    text: ["incapsula incident id"]
  - reason: it is an Imperva challenge
    title: ["pardon our interruption"]
    text: ["you were a bot"]
  - reason: it is an Imperva challenge
    url: ["_Incapsula_Resource?CWUDNSAI=", "_Incapsula_Resource?SWUDNSAI="]
  # This script is on ordinary pages too, and an application's shell is as blank.
  - reason: it is an Imperva challenge
    max-text: 1
    title: [""]
    all-urls: ["/_Incapsula_Resource?"]
  - reason: it is an Imperva challenge
    refused: true
    text: ["powered by imperva", "powered by incapsula"]

  - reason: it is a DataDome challenge
    max-text: 100
    url: ["captcha-delivery.com/"]
  - reason: it is a DataDome challenge
    refused: true
    url: ["captcha-delivery.com/"]

  - reason: it is a PerimeterX challenge
    max-text: 400
    text: ["press & hold", "press and hold"]
    also-text: *human-check
  - reason: it is a PerimeterX challenge
    title: ["access to this page has been denied"]
  - reason: it is a PerimeterX challenge
    refused: true
    url: ["captcha.px-cdn.net/", "captcha.px-cloud.net/", "captcha.perimeterx.net/"]

  - reason: it is a Sucuri firewall page
    title: ["sucuri website firewall - access denied"]
  - reason: it is a Sucuri firewall page
    refused: true
    header: "X-Sucuri-Block"
  - reason: it is a Sucuri firewall page
    title: ["you are being redirected"]
    header: "X-Sucuri-Id"
    text: ["javascript is required"]
  - reason: it is a Sucuri firewall page
    title: ["you are being redirected"]
    header: "X-Sucuri-Id"
    max-text: 1

  - reason: it is a DDoS-Guard challenge
    title: ["ddos-guard"]
    refused: true
  - reason: it is a DDoS-Guard challenge
    title: ["ddos-guard"]
    text: ["checking your browser"]

  - reason: it is an Anubis challenge
    title: ["making sure you're not a bot", "oh noes"]
    url: ["/.within.website/"]
  - reason: it is an Anubis challenge
    title: ["making sure you're not a bot"]
    text: ["protected by anubis"]
  # Anubis speaks the visitor's language, and may explain itself at length.
  - reason: it is an Anubis challenge
    max-text: 3000
    id: ["anubis_challenge"]
  - reason: it is an Anubis challenge
    max-text: 3000
    url:
      - "/.within.website/x/cmd/anubis/static/img/pensive"
      - "/.within.website/x/cmd/anubis/static/img/reject"
      - "/.within.website/x/cmd/anubis/static/js/main"

  - reason: it is a Vercel challenge
    title: ["vercel security checkpoint"]

  - reason: it is an F5 block page
    title: ["request rejected"]
    text: ["support id", "the requested url was rejected"]
  - reason: it is an F5 block page
    max-text: 400
    text: ["your support id is"]
    also-text: ["url was rejected", "human visitor", "enable javascript"]

  - reason: it is Google's check for unusual traffic
    refused: true
    text: ["unusual traffic from your computer network"]
  - reason: it is Google's check for unusual traffic
    text: ["our systems have detected unusual traffic"]
    also-text: ["ip address:"]

  - reason: it asks for proof that the visitor is human
    refused: true
    text: *human-check
    unless: ["password"]
  - reason: it asks for proof that the visitor is human
    max-text: 400
    text: *human-check
    also-text: *demand
    unless: *form-words
  - reason: it asks for proof that the visitor is human
    max-text: 400
    title:
      - "verify you are human"
      - "human verification"
      - "are you a robot"
      - "are you human"
      - "robot check"
      - "bot verification"
  - reason: it asks for proof that the visitor is human
    refused: true
    max-text: 100
    unless: *form-words
    url: ["/recaptcha/api", "hcaptcha.com/", "challenges.cloudflare.com/turnstile/"]
    text: ["captcha", "security check"]
  - reason: it is a block page
    refused: true
    text: *blocked
  - reason: it is a block page
    refused: true
    max-text: 400
    title: ["access denied", "access blocked", "request blocked"]
  - reason: it is a block page
    max-text: 400
    title: ["access denied", "access blocked", "request blocked", "blocked"]
    text: ["blocked", "permission to access", "your ip", "automated"]
