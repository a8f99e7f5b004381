package main

const readOnlyAdvice = "Use an account that can only read. " +
	"Copal holds back what it can tell would change the site, but it cannot tell everything."

// sayDoubtful sums up the links and requests that were sent without the login, or not at all.
func (o *output) sayDoubtful() {
	const shown = 10
	rows := o.doubtful.Rows()
	for _, row := range rows[:min(len(rows), shown)] {
		o.say("Doubtful: %s (%s, such as %.200s): %s.", row.Name, count(row.URLs, "URL"), row.Examples[0], row.Reason)
	}
	if len(rows) > shown {
		o.say("The report lists all %d doubtful patterns.", len(rows))
	}
	if len(rows) > 0 {
		o.say("If you know that a pattern only reads, run the same command with --allow-doubtful 'PATTERN'.")
	}
}
