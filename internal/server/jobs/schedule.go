package jobs

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"
	_ "time/tzdata" // which Windows and small containers lack

	"github.com/copal-archive/copal/internal/server/endpoint"
)

const maxTimes = 48 // in one day

// Weekdays are the names of a Schedule's days.
var Weekdays = []string{"monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"}

// A Schedule names the days and times at which a crawl starts again.
type Schedule struct {
	Days  []string `json:"days,omitempty" doc:"Such as monday. By default, every day."`
	Times []string `json:"times,omitempty" doc:"Such as 06:30. With none, there is no schedule."`
	Zone  string   `json:"zone,omitempty" doc:"Such as Europe/Oslo. By default, UTC."`
}

// cleaned returns the schedule as it is to be kept, or nil if it is empty.
func (s Schedule) cleaned() (*Schedule, error) {
	if len(s.Days)+len(s.Times) == 0 {
		return nil, nil
	}
	if len(s.Times) == 0 || len(s.Times) > maxTimes {
		return nil, endpoint.Invalid("Give the schedule from 1 to %d times of day, such as 06:30.", maxTimes)
	}
	clean := &Schedule{Zone: cmp.Or(strings.TrimSpace(s.Zone), "UTC")}
	if _, err := time.LoadLocation(clean.Zone); err != nil {
		return nil, endpoint.Invalid("%.60q is no time zone. Write it as Europe/Oslo or UTC.", s.Zone)
	}
	var days []int
	for _, day := range s.Days {
		day = strings.ToLower(strings.TrimSpace(day))
		i := slices.IndexFunc(Weekdays, func(name string) bool { return len(day) >= 3 && strings.HasPrefix(name, day) })
		if i < 0 {
			return nil, endpoint.Invalid("%.40q is no day. Write it as monday.", day)
		}
		days = append(days, i)
	}
	slices.Sort(days)
	for _, i := range slices.Compact(days) {
		clean.Days = append(clean.Days, Weekdays[i])
	}
	for _, text := range s.Times {
		clock, err := time.Parse("15:04", strings.ReplaceAll(strings.TrimSpace(text), ".", ":"))
		if err != nil {
			return nil, endpoint.Invalid("%.40q is no time of day. Write it as 06:30 or 18:00.", text)
		}
		clean.Times = append(clean.Times, clock.Format("15:04"))
	}
	slices.Sort(clean.Times)
	clean.Times = slices.Compact(clean.Times)
	return clean, nil
}

// next returns the first of a cleaned schedule's times after now.
func (s *Schedule) next(now time.Time) time.Time {
	zone, _ := time.LoadLocation(s.Zone)
	year, month, today := now.In(cmp.Or(zone, time.UTC)).Date()
	for day := today; ; day++ {
		weekday := strings.ToLower(time.Date(year, month, day, 0, 0, 0, 0, time.UTC).Weekday().String())
		for _, text := range s.Times {
			clock, _ := time.Parse("15:04", text)
			at := time.Date(year, month, day, clock.Hour(), clock.Minute(), 0, 0, cmp.Or(zone, time.UTC))
			if at.After(now) && (len(s.Days) == 0 || slices.Contains(s.Days, weekday)) {
				return at.UTC()
			}
		}
	}
}

func (s *Schedule) String() string {
	days := "day"
	if len(s.Days) > 0 {
		var names []string
		for _, day := range s.Days {
			names = append(names, strings.ToUpper(day[:1])+day[1:])
		}
		days = strings.Join(names, ", ")
	}
	return fmt.Sprintf("every %s at %s (%s)", days, strings.Join(s.Times, ", "), s.Zone)
}

// Repeats reports whether the job has an interval or a schedule.
func (j *Job) Repeats() bool { return j.Every != "" || j.Schedule != nil }

// setRepeat replaces how the job repeats. A schedule goes before an interval, and with neither, it does not.
func (j *Job) setRepeat(every string, schedule *Schedule, now time.Time) (err error) {
	if schedule != nil {
		if schedule, err = schedule.cleaned(); err != nil {
			return err
		}
	}
	if schedule != nil {
		every = ""
	} else if interval, err := time.ParseDuration(every); every != "" && (err != nil || interval < time.Second) {
		return endpoint.Invalid("%.40q is no interval. Write it as 30m, 24h or 168h.", every)
	}
	isSame := every != "" && every == j.Every && !j.NextRun.IsZero()
	j.Every, j.Schedule, j.RepeatEnded = every, schedule, false
	if !isSame {
		j.planNextRun(now)
	}
	return nil
}

func (j *Job) planNextRun(now time.Time) {
	interval, _ := time.ParseDuration(j.Every) // it was checked when it was set
	switch {
	case j.State != Finished || j.Kind == KindTest || !j.Repeats():
		j.NextRun = time.Time{}
	case j.Schedule != nil:
		j.NextRun = j.Schedule.next(now)
	default:
		j.NextRun = now.Add(interval).UTC()
	}
}

func (j *Job) endRepeats() {
	j.RepeatEnded = j.RepeatEnded || j.Repeats()
	j.Every, j.Schedule, j.NextRun = "", nil, time.Time{}
}
