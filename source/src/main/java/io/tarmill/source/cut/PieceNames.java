package io.tarmill.source.cut;

import io.tarmill.store.fs.CountedPiece;
import io.tarmill.store.fs.Hashes;
import io.tarmill.store.fs.Json;
import io.tarmill.store.fs.SlashPaths;
import java.util.HexFormat;
import java.util.Map;
import java.util.Optional;
import java.util.StringJoiner;
import java.util.TreeMap;
import java.util.regex.Pattern;
import org.apache.commons.lang3.StringUtils;

/** What the pieces of a file are called. A piece is known again by its name, so these must never change. */
public final class PieceNames {
    /** Leaves room for what output patterns add. */
    private static final int LONGEST_LABEL = 150;

    private static final Pattern ODD = Pattern.compile("[^A-Za-z0-9.+-]");

    private static final Pattern NUMBER = Pattern.compile("\\.\\d{6,}(?=(\\.[^./]*)?$)");

    private PieceNames() {}

    /** {@code big.csv} as {@code big.000001.csv}. */
    public static String part(String whole, long number) {
        int dot = extension(whole);
        return whole.substring(0, dot) + CountedPiece.mark(number) + whole.substring(dot);
    }

    /** The file that a piece of this name would be cut from, if it is the name of one. */
    public static Optional<String> whole(String part) {
        return Optional.of(NUMBER.matcher(part).replaceFirst("")).filter(whole -> !whole.equals(part));
    }

    /** Whether an input that is no row, with this name and member, is one of the pieces of a file. */
    public static boolean isPiece(String name, String member) {
        return whole(name).isPresent() && !member.contains(SlashPaths.base(name));
    }

    public static String folderOfRows(String table) {
        return table.substring(0, extension(table));
    }

    /** Such as {@code alpha-0.1_seed-3}, with a digest if that does not tell all of the values. */
    public static String label(Map<String, String> row) {
        Map<String, String> sorted = new TreeMap<>(row);
        StringJoiner label = new StringJoiner("_");
        boolean exact = true;
        for (Map.Entry<String, String> cell : sorted.entrySet()) {
            String value = ODD.matcher(StringUtils.left(cell.getValue(), LONGEST_LABEL))
                    .replaceAll("_");
            exact &= value.equals(cell.getValue()) && !value.contains("_");
            label.add(ODD.matcher(cell.getKey()).replaceAll("_") + "-" + value);
        }
        String text = StringUtils.defaultIfEmpty(StringUtils.stripStart(label.toString(), "._-"), "row");
        return exact && text.length() <= LONGEST_LABEL
                ? text
                : StringUtils.left(text, LONGEST_LABEL) + "_"
                        + HexFormat.of().toHexDigits(Hashes.of(Json.line(sorted)), 12);
    }

    private static int extension(String name) {
        int dot = name.lastIndexOf('.');
        return dot > name.lastIndexOf('/') + 1 && !name.startsWith(".", dot - 1) ? dot : name.length();
    }
}
