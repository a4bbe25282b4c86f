package schema

import (
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"time"

	"terraform-provider-dynamodb/internal/item"
)

// A timestamp always has nine decimals, so that none is lost and its text sorts as time does.
const timestampLayout = "2006-01-02T15:04:05.000000000Z"

// A number with fewer digits is more likely a year, 20240229 or a spreadsheet's count of
// days. One with more is in milliseconds. With either, the item would never expire.
const minEpochDigits, maxEpochDigits = 9, 11

var (
	errNotTime      = errors.New("not a date or a time: write it with a year of four digits, as in 2030-01-31 or 2030-01-31T09:30:00Z")
	errDayCount     = errors.New("not a date, though it may be a spreadsheet's count of days; format the cells as dates there")
	errNoSuchTime   = errors.New("there is no such date or time")
	errUnclearOrder = errors.New("either the day or the month may come first; set `csv.date_order` to dmy or mdy")
	errHasTime      = errors.New("a `date` would lose the time of day or its zone; declare the type `timestamp`")
	errNotSeconds   = errors.New("too small for a time in seconds since 1970; write a date as in 2030-01-31")
	errMilliseconds = errors.New("too large for a time in seconds; it may be in milliseconds")
)

// parseTime reads text as a date, a timestamp or epoch_seconds.
func (t Type) parseTime(text, order string) item.Value {
	if t.kind == KindEpochSeconds && text != "" && strings.Trim(text, "0123456789.") == "" && strings.Count(text, ".") < 2 {
		return checkEpochSeconds(item.Number(text))
	}
	moment, err := parseMoment(text, order)
	if err != nil {
		return item.Invalid(err)
	}
	utc := moment.UTC()
	switch {
	case t.kind == KindEpochSeconds:
		return item.Int(moment.Unix())
	case utc.Year() < 1 || utc.Year() > 9999:
		return item.Invalid(errNoSuchTime)
	case t.kind == KindTimestamp:
		return item.String(utc.Format(timestampLayout))
	case moment.Hour()+moment.Minute()+moment.Second()+moment.Nanosecond() > 0:
		return item.Invalid(errHasTime)
	}
	return item.String(moment.Format(time.DateOnly))
}

// checkEpochSeconds lets a number through that is a time in seconds already, or 0 for never.
func checkEpochSeconds(number item.Value) item.Value {
	whole, _, _ := strings.Cut(number.Text(), ".")
	switch {
	case number.Kind() != item.KindNumber, number.Text() == "0":
	case len(whole) > maxEpochDigits:
		return item.Invalid(errMilliseconds)
	case len(whole) < minEpochDigits:
		return item.Invalid(errNotSeconds)
	}
	return number
}

const (
	weekdayPattern = `^(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*\.?,? )?`
	ordinalPattern = `(?:st|nd|rd|th|\.)?`
)

// The forms of a date, in lower case. Each ends with whatever follows the date.
var (
	yearFirst  = regexp.MustCompile(`^(\d{4})(?:[-/年]|\. ?)(\d\d?|[a-z]{3,9})(?:[-/月]|\. ?)(\d\d?)日?(.*)$`)
	digitsOnly = regexp.MustCompile(`^([12]\d{3})(\d\d)(\d\d)(t.*)?$`)
	yearLast   = regexp.MustCompile(weekdayPattern + `(\d\d?)([-/.]) ?(\d\d?)[-/.] ?(\d{4})(.*)$`)
	dayAndName = regexp.MustCompile(weekdayPattern + `(\d\d?)` + ordinalPattern + `[-/ ]?([a-z]{3,9})\.?,?[-/ ]?(\d{4})(.*)$`)
	nameAndDay = regexp.MustCompile(weekdayPattern + `([a-z]{3,9})\.?[-/ ](\d\d?)` + ordinalPattern + `(?:, ?|[-/ ])(\d{4})(.*)$`)

	dayCount = regexp.MustCompile(`^\d{5}(?:[.,]\d+)?$`)

	clock = regexp.MustCompile(`^(?:t|,? (?:at )?)(\d\d?)(?::(\d\d)(?::(\d\d)(?:[.,](\d+))?)?)?(?: ?([ap])\.?m\.?)?` +
		` ?(?:z|utc|gmt)?(?:([+-])(\d\d?)(?::?([0-5]\d))?)?$`)
	timeRange       = regexp.MustCompile(`^[^t]\D*\d\d?:\d\d ?-\d\d?(?::\d\d)?$`)
	digitsOnlyClock = regexp.MustCompile(`^t(\d\d)(\d\d)(\d\d)`)
)

// parseMoment reads a date, which a time and a zone may follow. Without a zone it is in UTC.
func parseMoment(text, order string) (time.Time, error) {
	// The two forms that programs write most need no pattern.
	if len(text) == len(time.DateOnly) || len(text) == len("2006-01-02T15:04:05Z") {
		if moment, err := time.Parse(time.RFC3339[:len(text)], text); err == nil {
			return moment, nil
		}
	}
	date, rest, err := cutDate(strings.ToLower(strings.Join(strings.Fields(text), " ")), order)
	if err != nil || rest == "" {
		return date, err
	}
	return addClock(date, rest)
}

func cutDate(text, order string) (date time.Time, rest string, err error) {
	var year, month, day string
	if parts := yearFirst.FindStringSubmatch(text); parts != nil {
		year, month, day, rest = parts[1], parts[2], parts[3], parts[4]
	} else if parts := digitsOnly.FindStringSubmatch(text); parts != nil {
		year, month, day, rest = parts[1], parts[2], parts[3], digitsOnlyClock.ReplaceAllString(parts[4], "t$1:$2:$3")
	} else if parts := dayAndName.FindStringSubmatch(text); parts != nil {
		year, month, day, rest = parts[3], parts[2], parts[1], parts[4]
	} else if parts := nameAndDay.FindStringSubmatch(text); parts != nil {
		year, month, day, rest = parts[3], parts[1], parts[2], parts[4]
	} else if parts := yearLast.FindStringSubmatch(text); parts != nil {
		year, rest = parts[4], parts[5]
		day, month, err = dayAndMonth(parts[1], parts[3], parts[2] == ".", order)
	} else if dayCount.MatchString(text) {
		err = errDayCount
	} else {
		err = errNotTime
	}
	if err != nil {
		return time.Time{}, "", err
	}
	date = time.Date(digits(year), monthOf(month), digits(day), 0, 0, 0, 0, time.UTC)
	if date.Month() != monthOf(month) || date.Day() != digits(day) {
		return time.Time{}, "", errNoSuchTime
	}
	return date, rest, nil
}

// dayAndMonth orders the two numbers before a year. Dates with points have the day first
// wherever they are usual.
func dayAndMonth(first, second string, hasPoints bool, order string) (day, month string, err error) {
	const months = 12
	dayFits, monthFits := digits(second) <= months, digits(first) <= months
	switch {
	case !dayFits && !monthFits:
		return "", "", errNoSuchTime
	case order == DayFirst && !dayFits, order == MonthFirst && !monthFits:
		return "", "", fmt.Errorf("%w while `csv.date_order` is %s", errNoSuchTime, order)
	case order == "" && hasPoints && !dayFits:
		return "", "", errors.New("a date with points has the day first, unless `csv.date_order` is mdy")
	case order == MonthFirst || !dayFits:
		return second, first, nil
	case order == "" && !hasPoints && monthFits && digits(first) != digits(second):
		return "", "", errUnclearOrder
	}
	return first, second, nil
}

// monthOf takes a number, or the start of an English name. It returns 0 for other text.
func monthOf(text string) time.Month {
	for month := time.January; month <= time.December; month++ {
		if strings.HasPrefix(strings.ToLower(month.String()), text) {
			return month
		}
	}
	return time.Month(digits(text))
}

// digits returns the number that a pattern has matched, and 0 for any other text.
func digits(text string) int {
	number, _ := strconv.Atoi(text)
	return number
}

func addClock(date time.Time, text string) (time.Time, error) {
	parts := clock.FindStringSubmatch(text)
	if parts == nil || parts[2]+parts[5] == "" {
		return time.Time{}, errors.New("what follows the date is not a time, such as 09:30, 9:30 PM or 09:30:00+01:00")
	}
	// No zone is more than 14 hours from UTC.
	mayBeRange := timeRange.MatchString(text) && digits(parts[7]) > digits(parts[1])
	if mayBeRange || digits(parts[7]) > 14 {
		return time.Time{}, errors.New("what follows the date may be a range of times; write one time, and an offset as in T09:30:00-05:00")
	}
	hour, minute, second := digits(parts[1]), digits(parts[2]), digits(parts[3])
	half := parts[5]
	if hour > 23 || minute > 59 || second > 59 || (half != "" && hour > 12) {
		return time.Time{}, errNoSuchTime
	}
	switch half {
	case "a":
		hour %= 12
	case "p":
		hour = hour%12 + 12
	}
	const nanoDigits = 9
	fraction := strings.TrimRight(parts[4], "0")
	if len(fraction) > nanoDigits {
		return time.Time{}, errors.New("the time is finer than a nanosecond")
	}
	nanos := digits(fraction + strings.Repeat("0", nanoDigits-len(fraction)))
	offset := digits(parts[7])*3600 + digits(parts[8])*60
	if parts[6] == "-" {
		offset = -offset
	}
	return time.Date(date.Year(), date.Month(), date.Day(), hour, minute, second, nanos, time.FixedZone("", offset)), nil
}
