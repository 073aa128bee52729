package io.tarmill.source.archive;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.tarmill.source.decode.Compression;
import io.tarmill.source.file.SourceFailure;
import java.util.HexFormat;
import java.util.Map;
import java.util.regex.Pattern;
import org.apache.commons.lang3.ArrayUtils;

/** Knows other formats by their first bytes, so that a refusal can name them. */
public final class KnownFormats {
    private static final String CPIO = "3037303730";
    private static final Map<String, String> BY_MAGIC = Map.ofEntries(
            Map.entry("504b0304", "a zip file"),
            Map.entry("504b0506", "a zip file"),
            Map.entry("377abcaf271c", "a 7z archive"),
            Map.entry("526172211a07", "a RAR archive"),
            Map.entry("04224d18", "an lz4 file"),
            Map.entry("4c5a4950", "an lzip file"),
            Map.entry("5d000080", "an lzma file"),
            Map.entry("1f9d", "a compress (.Z) file"),
            Map.entry("d0cf11e0a1b11ae1", "an old Excel or Word file"),
            Map.entry(CPIO, "a cpio archive"),
            Map.entry("213c617263683e", "an ar archive"),
            Map.entry("25504446", "a PDF file"),
            Map.entry("50415231", "a Parquet file"),
            Map.entry("89484446", "an HDF5 file"),
            Map.entry("7f454c46", "a program"));

    private static final Pattern WEB_PAGE = Pattern.compile(
            "(?is)(\u00EF\u00BB\u00BF)?\\s*(<[?!][^>]*>\\s*)*<(!doctype html|html|head|body|meta|title|script|form)");

    private KnownFormats() {}

    /** Throws unless {@code head} is the beginning of a tar, even of a cut or damaged one. */
    public static void refuse(String address, byte[] head, boolean compressed) {
        TarHeader header = new TarHeader(head);
        if (header.isValid() || header.isZero() || header.hasMagic()) {
            return;
        }
        String what = describe(head);
        if (what.isEmpty() && head.length < TarHeader.BLOCK && TarHeader.couldBegin(head)) {
            return;
        }
        String inside = compressed ? "inside its compression, " : "";
        throw new SourceFailure(
                SourceFailure.Reason.MALFORMED,
                address + " is not a tar archive" + (what.isEmpty() ? "" : ": " + inside + "this is " + what));
    }

    public static boolean isWebPage(byte[] head) {
        return WEB_PAGE.matcher(new String(head, ISO_8859_1)).lookingAt();
    }

    /** What bytes that begin so are, if they are known to be no text; else empty. */
    public static String binary(byte[] head) {
        String hex = HexFormat.of().formatHex(head);
        if (Compression.of(head) != null) {
            return "compressed once more";
        }
        // The magic of cpio is digits, with which a file of numbers may begin.
        return BY_MAGIC.entrySet().stream()
                .filter(format -> hex.startsWith(format.getKey())
                        && (!format.getKey().equals(CPIO) || ArrayUtils.contains(head, (byte) 0)))
                .map(Map.Entry::getValue)
                .findFirst()
                .orElse("");
    }

    /** As {@link #binary}, and also text whose line ends are not single bytes. */
    public static String unsplittable(byte[] head) {
        return HexFormat.of().formatHex(head).matches("(fffe|feff).*")
                ? "text in UTF-16"
                : new TarHeader(head).isValid() ? "a tar archive" : binary(head);
    }

    private static String describe(byte[] head) {
        if (isWebPage(head)) {
            return "a web page, perhaps a login page or from a failed download";
        }
        String known = binary(head);
        return known.isEmpty() && !ArrayUtils.contains(head, (byte) 0) ? "plain text or data" : known;
    }
}
