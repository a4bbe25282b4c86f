package parquet

import (
	"errors"
	"strconv"
	"strings"
	"time"

	"github.com/parquet-go/parquet-go"

	"terraform-provider-dynamodb/internal/item"
)

const (
	day           = 24 * time.Hour
	secondsPerDay = int64(day / time.Second)

	// The years 0000 to 9999, in seconds from 1970. ISO 8601 has no text of fixed width for others.
	firstSecond, lastSecond = -62_167_219_200, 253_402_300_799
)

var (
	errYear      = errors.New("the date is outside the years 0000 to 9999")
	errTimeOfDay = errors.New("the time of day is outside 00:00 to 24:00")
)

// clockLayout has every digit of the unit, so that the texts of one column sort as its times do.
func clockLayout(unit time.Duration) string {
	digits := len(strconv.Itoa(int(time.Second/unit))) - 1
	return time.TimeOnly + "." + strings.Repeat("0", digits)
}

func timestampLayout(unit time.Duration, isUTC bool) string {
	layout := time.DateOnly + "T" + clockLayout(unit)
	if isUTC {
		return layout + "Z"
	}
	return layout
}

func spellMoment(seconds, nanos int64, layout string) item.Value {
	if nanos < 0 {
		seconds, nanos = seconds-1, nanos+int64(time.Second)
	}
	if seconds < firstSecond || seconds > lastSecond {
		return item.Invalid(errYear)
	}
	return item.String(time.Unix(seconds, nanos).UTC().Format(layout))
}

func dateValue(v parquet.Value) item.Value {
	return spellMoment(wholeNumber(v)*secondsPerDay, 0, time.DateOnly)
}

func timestampConverter(unit time.Duration, isUTC bool) func(parquet.Value) item.Value {
	layout, perSecond := timestampLayout(unit, isUTC), int64(time.Second/unit)
	return func(v parquet.Value) item.Value {
		ticks := wholeNumber(v)
		return spellMoment(ticks/perSecond, ticks%perSecond*int64(unit), layout)
	}
}

func timeConverter(unit time.Duration) func(parquet.Value) item.Value {
	layout, perDay := clockLayout(unit), int64(day/unit)
	return func(v parquet.Value) item.Value {
		ticks := wholeNumber(v)
		if ticks < 0 || ticks > perDay {
			return item.Invalid(errTimeOfDay)
		}
		text := time.Unix(0, ticks*int64(unit)).UTC().Format(layout)
		if ticks == perDay {
			text = "24" + text[2:] // SQL has this time for the end of a day.
		}
		return item.String(text)
	}
}

var int96Layout = timestampLayout(time.Nanosecond, true)

// int96Value reads the timestamp of Hive, Impala and Spark: nanoseconds, then the Julian day.
func int96Value(v parquet.Value) item.Value {
	const julianDayOfEpoch = 2440588
	words := v.Int96()
	sinceMidnight := time.Duration(int64(words[1])<<32 | int64(words[0]))
	if sinceMidnight.Abs() > day {
		return item.Invalid(errTimeOfDay)
	}
	seconds := (int64(words[2])-julianDayOfEpoch)*secondsPerDay + int64(sinceMidnight/time.Second)
	return spellMoment(seconds, int64(sinceMidnight%time.Second), int96Layout)
}
