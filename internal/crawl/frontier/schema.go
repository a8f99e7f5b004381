package frontier

const part = "frontier"

// Released names cannot change. In the code, barren is "no new content", a family is a URL pattern, a suspect is a trap
// candidate, a lane is a priority, frontier_watch is the refresh schedule, and frontier_held lists the awaited uploads.
var migrations = []string{`
CREATE TABLE frontier_crawl (
	id    TEXT NOT NULL,
	rules TEXT NOT NULL DEFAULT '', -- of the last run, to tell when they change
	finished INTEGER NOT NULL DEFAULT FALSE
);
INSERT INTO frontier_crawl (id) VALUES (lower(hex(randomblob(16))));

CREATE TABLE frontier_urls (
	id       INTEGER PRIMARY KEY,
	key      TEXT NOT NULL UNIQUE, -- what counts as the same URL
	url      TEXT,                 -- what to fetch, if that is not the key
	host     TEXT NOT NULL,        -- the unit of politeness
	depth    INTEGER NOT NULL,     -- the least in any scope; 0 for seeds alone
	via      INTEGER,              -- the visit that found it
	seed     INTEGER,              -- that it was first found from
	state    TEXT NOT NULL,        -- queued, leased, done, excluded, cut as a trap, or covered by a page that redirected here
	role     TEXT,                 -- 'index' for a sitemap, a feed or, at depth 0, a change log; 'search';
	                               -- 'redo' for a page that turned out to need the browser
	suspect  TEXT,                 -- its URL pattern, if only pages with no new content lead to it
	attempt  INTEGER NOT NULL DEFAULT 0,
	failures INTEGER NOT NULL DEFAULT 0,
	outcome  TEXT,
	bytes    INTEGER NOT NULL DEFAULT 0,
	routed   TEXT,                 -- the group by which it was captured without a browser
	lane     INTEGER NOT NULL DEFAULT 0, -- its priority
	version  INTEGER NOT NULL DEFAULT 0, -- how many times it has been done
	visited  INTEGER NOT NULL DEFAULT 0, -- when it was last leased, in Unix milliseconds
	modified INTEGER,              -- the latest change that an index has told of; for a change log, its position
	known    TEXT,                 -- its payload digest, if it needs no browser
	content  INTEGER NOT NULL DEFAULT 0, -- a fingerprint of its words
	visit    INTEGER               -- once done or covered
);
CREATE INDEX frontier_queued ON frontier_urls (host, lane, depth) WHERE state = 'queued';
CREATE INDEX frontier_leased ON frontier_urls (id) WHERE state = 'leased';
CREATE INDEX frontier_cut ON frontier_urls (suspect) WHERE state = 'cut';
CREATE INDEX frontier_routed ON frontier_urls (routed) WHERE routed IS NOT NULL;

-- How deep a URL lies within each scope that has reached it.
CREATE TABLE frontier_reach (
	url   INTEGER NOT NULL,
	scope TEXT NOT NULL,
	depth INTEGER NOT NULL,
	due   INTEGER NOT NULL, -- its links are known, but not yet followed in this scope from this depth
	PRIMARY KEY (url, scope)
) WITHOUT ROWID;
CREATE INDEX frontier_due ON frontier_reach (depth) WHERE due;

CREATE TABLE frontier_visits (
	id     INTEGER PRIMARY KEY, -- that of the URL
	final  TEXT,                -- where redirects led, if elsewhere
	barren INTEGER NOT NULL,    -- it had nothing new
	links  BLOB NOT NULL        -- all of them, one a line, as a Snappy block; a sitemap's or a feed's begins with !,
	                            -- and a tab may lead to a time of change
);

CREATE TABLE frontier_families (
	pattern    TEXT PRIMARY KEY,
	barren     INTEGER NOT NULL, -- pages in a row
	productive INTEGER NOT NULL
) WITHOUT ROWID;
CREATE INDEX frontier_barren ON frontier_families (barren) WHERE barren >= 8;

CREATE TABLE frontier_watch (url INTEGER PRIMARY KEY, due INTEGER NOT NULL, interval INTEGER NOT NULL); -- in milliseconds
CREATE INDEX frontier_watch_due ON frontier_watch (due);

CREATE TABLE frontier_held (url INTEGER PRIMARY KEY, file TEXT NOT NULL);
CREATE INDEX frontier_held_file ON frontier_held (file);

CREATE TABLE frontier_hosts (host TEXT PRIMARY KEY, pages INTEGER NOT NULL, bytes INTEGER NOT NULL, seconds REAL NOT NULL) WITHOUT ROWID;
CREATE TABLE frontier_disproved (name TEXT PRIMARY KEY) WITHOUT ROWID;
CREATE TABLE frontier_totals (outcome TEXT PRIMARY KEY, pages INTEGER NOT NULL) WITHOUT ROWID;
CREATE TABLE frontier_jars (site TEXT PRIMARY KEY, cookies BLOB NOT NULL);
`, `
-- What pages have shown of a site, for its later pages.
CREATE TABLE frontier_facts (site TEXT NOT NULL, fact TEXT NOT NULL, PRIMARY KEY (site, fact)) WITHOUT ROWID;
-- The pages that were asked for without the login, or not at all, since their links were doubtful.
CREATE TABLE frontier_doubtful (url INTEGER PRIMARY KEY, link TEXT NOT NULL);
`, `
-- The role 'alternate' is that of a resource with a place in the queue. Among a visit's links, one begins with &.
CREATE INDEX frontier_alternates ON frontier_urls (host, depth) WHERE role = 'alternate' AND state = 'queued';
`, `
-- A URL that is cut as a variant has the state 'variant', and its template as its suspect.
ALTER TABLE frontier_urls ADD COLUMN link_level INTEGER NOT NULL DEFAULT 0; -- how much its links suggest a variant
ALTER TABLE frontier_urls ADD COLUMN nofollow INTEGER NOT NULL DEFAULT FALSE;
ALTER TABLE frontier_visits ADD COLUMN marks INTEGER NOT NULL DEFAULT 0; -- what the page says of its links, as bits
CREATE INDEX frontier_variant ON frontier_urls (suspect) WHERE state = 'variant';
CREATE INDEX frontier_variant_via ON frontier_urls (via) WHERE state = 'variant';
CREATE TABLE frontier_templates (
	host        TEXT NOT NULL,
	name        TEXT NOT NULL,
	is_view     INTEGER NOT NULL,
	of_articles INTEGER NOT NULL,
	names_pages INTEGER NOT NULL,
	samples     INTEGER NOT NULL,
	restated    INTEGER NOT NULL,
	marked      INTEGER NOT NULL,
	bonus       INTEGER NOT NULL,
	PRIMARY KEY (host, name)
) WITHOUT ROWID;
`, `
ALTER TABLE frontier_crawl ADD COLUMN settings TEXT NOT NULL DEFAULT ''; -- of the last run, by which a patch follows links
-- While a patch runs, the URLs that were queued before it have the state 'aside'.
CREATE INDEX frontier_aside ON frontier_urls (id) WHERE state = 'aside';
CREATE INDEX frontier_incomplete ON frontier_urls (id) WHERE outcome IN ('partial', 'blocked', 'failed');
CREATE TABLE frontier_excluded (key TEXT PRIMARY KEY) WITHOUT ROWID; -- links that were never queued
`, `
-- The column 'finished' holds an Ending. An index has the outcome 'failed' only if its pages may be missing.
ALTER TABLE frontier_crawl ADD COLUMN pages_before INTEGER NOT NULL DEFAULT 0; -- that earlier runs of a recrawl have taken
ALTER TABLE frontier_crawl ADD COLUMN restoring INTEGER NOT NULL DEFAULT FALSE; -- it replaces a frontier that was lost
-- The pages that were queued again for want of a worker's file, in case it comes after all.
CREATE TABLE frontier_overdue (url INTEGER PRIMARY KEY, file TEXT NOT NULL, attempt INTEGER NOT NULL, outcome TEXT, known TEXT);
CREATE INDEX frontier_overdue_file ON frontier_overdue (file);
ALTER TABLE frontier_hosts ADD COLUMN known_good TEXT; -- the last URL that worked, by which an outage is told
`}

// settingsVersion is the first that has the settings and the excluded links.
const settingsVersion = 5
