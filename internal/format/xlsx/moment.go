package xlsx

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/xuri/nfp"

	"terraform-provider-dynamodb/internal/format"
	"terraform-provider-dynamodb/internal/item"
)

const (
	lastDay   = 2958465 // 9999-12-31
	dayMillis = 24 * 60 * 60 * 1000
)

var errNoDate = errors.New("the cell is formatted as a date or a time, but holds neither")

// calendar says from when a workbook counts its days. Sheets know no time zones.
type calendar struct {
	startsIn04    bool
	isXlsxWriters bool // That library counts dates before 1900 from a day later than other programs do.
}

// at returns the moment of a count of milliseconds, and whether there was such a day.
func (c calendar) at(millis int64) (moment time.Time, exists bool) {
	start := time.Date(1899, time.December, 30, 0, 0, 0, 0, time.UTC)
	exists = true
	switch day := millis / dayMillis; {
	case c.startsIn04:
		start = time.Date(1904, time.January, 1, 0, 0, 0, 0, time.UTC)
	case millis < 0 && !c.isXlsxWriters, day > 60:
	default:
		// Day 0 shows as 0 January 1900, and day 60 as 29 February 1900.
		start, exists = start.AddDate(0, 0, 1), millis < 0 || (day != 0 && day != 60)
	}
	moment = time.UnixMilli(start.UnixMilli() + millis).UTC()
	return moment, exists && moment.Year() >= 1 && moment.Year() <= 9999
}

func toMillis(days float64) int64 { return int64(math.Round(days * dayMillis)) }

// momentCell spells a number of days in ISO 8601.
func (f *numberFormat) momentCell(stored string, days float64) cell {
	noDate := cell{text: stored, value: item.Invalid(errNoDate)}
	if !(math.Abs(days) < lastDay+1) {
		return noDate
	}
	millis := toMillis(days)
	moment, exists := f.calendar.at(millis)
	var content cell
	switch {
	case f.elapsed || (!f.date && (millis < 0 || millis >= dayMillis) && math.Abs(days) < 366):
		content.text = isoDuration(millis)
	case !f.date && millis >= 0 && millis < dayMillis:
		content.text = moment.Format(format.ISOTime)
	case !exists:
		return noDate
	default:
		content.text = f.isoMoment(moment)
	}
	if !f.showsISO {
		content.display = format.Display{Format: (*shownMoment)(f), Stored: stored, IsMoment: true}
	}
	return content
}

func (f *numberFormat) isoMoment(moment time.Time) string {
	if !f.time && moment.Equal(moment.Truncate(24*time.Hour)) {
		return moment.Format(time.DateOnly)
	}
	return moment.Format(format.ISODateTime)
}

func isoDuration(millis int64) string {
	if millis < 0 {
		return "-" + isoDuration(-millis)
	}
	return fmt.Sprintf("PT%dH%dM%gS", millis/3_600_000, millis/60_000%60, float64(millis%60_000)/1000)
}

// isoCell reads a date that the file stores as ISO 8601 like one that it stores as a number.
func (f *numberFormat) isoCell(stored string) cell {
	moment, err := time.Parse(format.ISODateTime, strings.TrimSuffix(stored, "Z"))
	if err != nil {
		moment, err = time.Parse(time.DateOnly, stored)
	}
	if err != nil || !f.date {
		return cell{text: stored}
	}
	content := cell{text: f.isoMoment(moment)}
	if !f.showsISO {
		content.display = format.Display{Format: (*shownMoment)(f), Stored: moment.Format(time.RFC3339Nano), IsMoment: true}
	}
	return content
}

// shownMoment is a format as it applies to a date, a time or a duration.
type shownMoment numberFormat

func isMeridiem(code string) bool {
	return strings.EqualFold(code, "am/pm") || strings.EqualFold(code, "a/p")
}

// Show takes a number of days, or a moment in RFC 3339. Months and days have their English names.
func (f *shownMoment) Show(stored string) item.Value {
	tokens := f.sections[0]
	unit := time.Second
	if i := slices.IndexFunc(tokens, isType(nfp.TokenTypeZeroPlaceHolder)); i >= 0 {
		unit = time.Duration(math.Pow10(9 - min(3, len(tokens[i].TValue))))
	}
	var shown strings.Builder
	var span time.Duration
	moment, err := time.Parse(time.RFC3339, stored)
	if days, notDays := strconv.ParseFloat(stored, 64); err != nil && notDays == nil {
		millis := toMillis(days)
		if !f.date && millis < 0 {
			shown.WriteByte('-')
			millis = -millis
		}
		moment, _ = f.calendar.at(millis)
		span = time.Duration(min(millis, math.MaxInt64/int64(time.Millisecond))) * time.Millisecond
	}
	moment, span = moment.Round(unit), span.Round(unit)
	for i, token := range tokens {
		switch token.TType {
		case nfp.TokenTypeDateTimes:
			shown.WriteString(showDatePart(moment, tokens, i))
		case nfp.TokenTypeElapsedDateTimes:
			units := map[string]time.Duration{"h": time.Hour, "m": time.Minute}
			fmt.Fprintf(&shown, "%0*d", len(token.TValue), span/max(time.Second, units[firstLetter(token)]))
		case nfp.TokenTypeZeroPlaceHolder:
			shown.WriteString(moment.Format(".000")[1:][:min(3, len(token.TValue))])
		case nfp.TokenTypeLiteral, nfp.TokenTypeDecimalPoint, nfp.TokenTypeThousandsSeparator:
			shown.WriteString(token.TValue)
		case nfp.TokenTypeColor, nfp.TokenTypeCurrencyLanguage:
		default:
			return item.Invalid(errUnsupportedFormat)
		}
	}
	return item.String(strings.TrimSpace(shown.String()))
}

func firstLetter(token nfp.Token) string {
	return strings.ToLower(token.TValue[:min(1, len(token.TValue))])
}

// Go's layouts for codes of one letter, two letters and so on.
var dateLayouts = map[string][]string{
	"y": {"06", "06", "2006"},
	"m": {"1", "01", "Jan", "January"},
	"d": {"2", "02", "Mon", "Monday"},
	"s": {"5", "05"},
}

func showDatePart(moment time.Time, tokens []nfp.Token, i int) string {
	code, letter := tokens[i].TValue, firstLetter(tokens[i])
	switch {
	case strings.EqualFold(code, "am/pm"):
		return moment.Format("PM")
	case isMeridiem(code):
		return strings.Split(code, "/")[moment.Hour()/12]
	case letter == "h":
		hour := moment.Hour()
		if slices.ContainsFunc(tokens, func(token nfp.Token) bool { return isMeridiem(token.TValue) }) {
			hour = (hour+11)%12 + 1
		}
		return fmt.Sprintf("%0*d", min(2, len(code)), hour)
	case letter == "m" && len(code) <= 2 && isMinute(tokens, i):
		return fmt.Sprintf("%0*d", len(code), moment.Minute())
	case letter == "m" && len(code) == len("mmmmm"):
		return moment.Month().String()[:1]
	}
	layouts := dateLayouts[letter]
	if layouts == nil {
		return code
	}
	return moment.Format(layouts[min(len(code), len(layouts))-1])
}

// isMinute tells minutes from months, as they follow hours or come before seconds.
func isMinute(tokens []nfp.Token, i int) bool {
	nearest := func(step int) string {
		for j := i + step; j >= 0 && j < len(tokens); j += step {
			if tokens[j].TType == nfp.TokenTypeDateTimes || tokens[j].TType == nfp.TokenTypeElapsedDateTimes {
				return firstLetter(tokens[j])
			}
		}
		return ""
	}
	return nearest(-1) == "h" || nearest(1) == "s"
}
