package io.tarmill.source.file;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.tarmill.store.fs.RawNames;
import java.nio.charset.Charset;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.hc.core5.net.PercentCodec;

/** The name under which a server offers a file. */
final class OfferedName {
    private static final Pattern PARAMETER =
            Pattern.compile("(?i)(?:^|;)\\s*([\\w*-]+)\\s*=\\s*(?:\"((?:\\\\.|[^\"\\\\])*+)\"|([^;]*))");
    private static final Pattern EXTENDED = Pattern.compile("(?i)(utf-8|iso-8859-1)'[^']*'(.*)");

    private OfferedName() {}

    /** From a {@code Content-Disposition} header: one part of a path, or empty. */
    static String in(String header) {
        String plain = "";
        for (MatchResult parameter : PARAMETER.matcher(header).results().toList()) {
            String value = parameter.group(2) == null
                    ? parameter.group(3).strip()
                    : parameter.group(2).replaceAll("\\\\([\"\\\\])", "$1");
            Matcher extended = EXTENDED.matcher(value);
            if (parameter.group(1).equalsIgnoreCase("filename*") && extended.matches()) {
                return lastPart(PercentCodec.decode(extended.group(2), Charset.forName(extended.group(1))));
            } else if (parameter.group(1).equalsIgnoreCase("filename")) {
                // A header's bytes come as Latin-1, and servers put UTF-8 there.
                plain = RawNames.decode(value.getBytes(ISO_8859_1));
            }
        }
        return lastPart(plain);
    }

    private static String lastPart(String path) {
        String name = path.replaceFirst("(?s).*[/\\\\]", "")
                .replaceAll("\\p{Cntrl}", "_")
                .strip();
        return name.matches("\\.{0,2}") ? "" : name;
    }
}
