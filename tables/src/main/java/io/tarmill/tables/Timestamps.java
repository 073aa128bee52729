package io.tarmill.tables;

import static java.util.Objects.requireNonNullElse;

import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalTime;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeFormatterBuilder;
import java.time.format.DateTimeParseException;
import java.time.temporal.ChronoField;
import java.time.temporal.TemporalAccessor;
import java.time.temporal.TemporalQueries;
import java.util.Locale;

/** Dates and times in ISO 8601, as Python writes them. */
public final class Timestamps {
    private static final DateTimeFormatter FORM = new DateTimeFormatterBuilder()
            .append(DateTimeFormatter.ISO_LOCAL_DATE)
            .optionalStart()
            .appendLiteral('T')
            .append(DateTimeFormatter.ISO_LOCAL_TIME)
            .optionalStart()
            .appendOffsetId()
            .toFormatter(Locale.ROOT);

    private Timestamps() {}

    /** Text, if it is none. */
    static ValueKind kindOf(String text) {
        try {
            return FORM.parse(text).isSupported(ChronoField.OFFSET_SECONDS) ? ValueKind.INSTANT : ValueKind.TIMESTAMP;
        } catch (DateTimeParseException e) {
            return ValueKind.TEXT;
        }
    }

    /** One without an offset is taken as if it were in UTC. */
    public static Instant parse(String text) {
        TemporalAccessor time = FORM.parse(text);
        return LocalDate.from(time)
                .atTime(requireNonNullElse(time.query(TemporalQueries.localTime()), LocalTime.MIDNIGHT))
                .toInstant(requireNonNullElse(time.query(TemporalQueries.offset()), ZoneOffset.UTC));
    }
}
