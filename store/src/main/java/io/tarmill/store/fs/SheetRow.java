package io.tarmill.store.fs;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.tarmill.text.Words;
import java.io.Serializable;
import java.util.HexFormat;
import java.util.regex.Pattern;
import java.util.zip.CRC32C;

/**
 * A row of a sample sheet. The catalog holds it, since a job's units follow from the rows' values.
 *
 * @param json an object: the cells, and as it is stored also {@link #POSITION} and {@link #FILES}
 * @param asFile whether the program finds it in its directory
 */
public record SheetRow(String json, boolean asFile) implements Serializable {
    /** Which row of the sheet it is, from 1. */
    public static final String POSITION = "tarmill:row";

    /** By its column, the member of each file that the row names. */
    public static final String FILES = "tarmill:files";

    /** A row's member is this and its name; a file's is never so. */
    public static final String MEMBER = "row/";

    /** Leaves room for what output patterns add. */
    private static final int LONGEST_NAME = 60;

    private static final int LONGEST_ASCII_NAME = 180;
    private static final Pattern ODD = Pattern.compile("^\\.|[%/\\x00-\\x1F\\x7F]");

    /** A value as one part of a path. Different values give different names. */
    public static String nameOf(String value) {
        String name = ODD.matcher(value)
                .replaceAll(odd -> "%%%02X".formatted((int) odd.group().charAt(0)));
        if (name.getBytes(UTF_8).length <= LONGEST_ASCII_NAME) {
            return name.isEmpty() ? "%" : name;
        }
        return Words.cut(name, LONGEST_NAME, "") + "%_" + HexFormat.of().toHexDigits(Hashes.of(value));
    }

    public byte[] bytes() {
        return (json + "\n").getBytes(UTF_8);
    }

    public long crc() {
        CRC32C crc = new CRC32C();
        crc.update(bytes());
        return crc.getValue();
    }
}
