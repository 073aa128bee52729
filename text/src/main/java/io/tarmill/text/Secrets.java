package io.tarmill.text;

import java.util.regex.Pattern;

/** Takes what looks like a credential out of a command, for a record that others are to read. */
public final class Secrets {
    private static final String NAME = "(?:secret|token|password|passwd|passphrase|credentials?|signature|(?:api|access"
            + "|private|secret)[_-]?key(?:_id)?)";

    /** What stands before one, and then it. */
    private static final Pattern SECRET =
            Pattern.compile("(?i)(://[^/:@\\s]*+:(?=[^/@\\s]++@)|\\b(?:bearer|basic)\\s++|[?&]sig=|" + NAME
                    + "(?:=|:\\s*+)['\"\\\\]*+|--[\\w-]{0,40}" + NAME + "['\"]?+\\s++['\"]?+)([^\\s'\"\\\\&;@$]{4,}+)");

    private Secrets() {}

    public static String struck(String text) {
        return SECRET.matcher(text).replaceAll("$1WITHHELD");
    }
}
