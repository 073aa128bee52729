package io.tarmill.source.listing;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.tarmill.source.archive.ExceptionText;
import io.tarmill.source.archive.KnownFormats;
import io.tarmill.source.archive.ReadPosition;
import io.tarmill.source.archive.SingleFile;
import io.tarmill.source.decode.Compression;
import io.tarmill.source.file.BufferedFile;
import io.tarmill.source.file.SourceFailure;
import io.tarmill.source.file.WebAddress;
import io.tarmill.store.TarmillException;
import io.tarmill.store.fs.SlashPaths;
import io.tarmill.text.Words;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.Reader;
import java.nio.charset.CharacterCodingException;
import java.nio.charset.Charset;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.apache.commons.compress.compressors.gzip.GzipCompressorInputStream;
import org.apache.commons.io.ByteOrderMark;
import org.apache.commons.io.input.BOMInputStream;
import org.jspecify.annotations.Nullable;

/** Reads a file with one address in each line. */
final class AddressList {
    static final int MOST_LINES = 1_000_000;

    private static final int MOST_CHARACTERS = 250_000_000;
    private static final int HEAD = 512;
    private static final int LONGEST_LINE = 16_384;
    /** A file may be called {@code track #1}, so after a path the sign needs a space on both sides. */
    private static final Pattern COMMENT = Pattern.compile("^#.*|\\s#(\\s.*)?$");

    private static final Pattern QUOTED = Pattern.compile("([\"'])(.*)\\1[,;]?(?:\\s+#.*)?");
    private static final Pattern SERVER_AND_FOLDER = Pattern.compile("(\\w+://[^/]+/)([^?#]+/)");

    private final String shown;
    private final String start;
    private final @Nullable WebAddress onWeb;
    private final FileAddresses addresses;

    /** Relative lines are put behind {@code start}; on the web that is empty or a slash. */
    private AddressList(String shown, String location, String start, FileAddresses addresses) {
        this.shown = shown;
        this.addresses = addresses;
        this.start = start;
        onWeb = WebAddress.isOne(location) ? FileAddresses.parse(location) : null;
    }

    /** Relative lines start from the folder of {@code location}, or from the current one if that is empty. */
    static AddressList beside(String shown, String location, FileAddresses addresses) {
        String folder = WebAddress.isOne(location) ? "" : location.substring(0, location.lastIndexOf('/') + 1);
        return new AddressList(shown, location, folder, addresses);
    }

    static List<Supplier<Located>> read(BufferedFile file, String location, FileAddresses addresses)
            throws IOException {
        AddressList usual = beside(file.file().shown(), location, addresses);
        List<String> lines = usual.lines(file);
        lines.replaceAll(AddressList::address);
        AddressList list = lines.stream()
                .filter(line -> !line.isEmpty())
                .findFirst()
                .flatMap(first -> usual.fromServerRoot(location, first))
                .orElse(usual);
        return IntStream.range(0, lines.size())
                .filter(index -> !lines.get(index).isEmpty())
                .<Supplier<Located>>mapToObj(index -> () -> list.locate(lines.get(index), index + 1))
                .toList();
    }

    /** Without its comment, or the quotes that spreadsheets, R and "copy as path" put around it. */
    private static String address(String line) {
        Matcher quoted = QUOTED.matcher(line.strip());
        return quoted.matches()
                ? quoted.group(2).replace(quoted.group(1).repeat(2), quoted.group(1))
                : COMMENT.matcher(line.strip()).replaceFirst("").strip();
    }

    /** For lists like Common Crawl's: the first line repeats the list's own folder, and exists only below the root. */
    private Optional<AddressList> fromServerRoot(String location, String first) {
        Matcher server = SERVER_AND_FOLDER.matcher(location);
        if (!server.lookingAt() || !first.startsWith(server.group(2)) || has(first)) {
            return Optional.empty();
        }
        return Optional.of(new AddressList(shown, location, onWeb == null ? server.group(1) : "/", addresses))
                .filter(rooted -> rooted.has(first));
    }

    private boolean has(String line) {
        try {
            locate(line, 1).file().version();
            return true;
        } catch (SourceFailure absent) {
            return false;
        }
    }

    private List<String> lines(BufferedFile file) throws IOException {
        byte[] head = file.peek(HEAD).readNBytes(HEAD);
        if (KnownFormats.isWebPage(head)) {
            throw refusal("is a web page, perhaps a login page, and not a list of addresses");
        }
        try (SingleFile.Walk walk = new SingleFile(file, "").open(ReadPosition.UNMARKED)) {
            InputStream raw = requireNonNull(walk.next()).body();
            BOMInputStream in = BOMInputStream.builder()
                    .setInputStream(
                            Compression.of(head) == Compression.GZIP ? new GzipCompressorInputStream(raw, true) : raw)
                    .setByteOrderMarks(ByteOrderMark.UTF_8, ByteOrderMark.UTF_16LE, ByteOrderMark.UTF_16BE)
                    .get();
            Charset charset = Charset.forName(requireNonNullElse(in.getBOMCharsetName(), "UTF-8"));
            return lines(new BufferedReader(new InputStreamReader(in, charset.newDecoder())));
        } catch (CharacterCodingException e) {
            throw refusal("is not text in UTF-8. --list takes a file with one address in each line");
        } catch (IOException e) {
            throw TarmillException.storage(
                    shown + " cannot be decompressed: " + ExceptionText.of(e) + ". Fetch it again.");
        }
    }

    private List<String> lines(Reader text) throws IOException {
        List<String> lines = new ArrayList<>();
        StringBuilder line = new StringBuilder();
        int before = 0;
        for (int count = 0, c = text.read(); c >= 0 || !line.isEmpty(); before = c, c = text.read()) {
            if (c == 0 || line.length() > LONGEST_LINE) {
                throw refusal("has no address in line " + Words.number(lines.size() + 1L)
                        + ", which is binary or longer than the limit of " + Words.number(LONGEST_LINE)
                        + " characters");
            } else if (c >= 0 && c != '\r' && c != '\n') {
                line.append((char) c);
            } else if (c != '\n' || before != '\r') {
                lines.add(line.toString());
                line.setLength(0);
            }
            if (lines.size() > MOST_LINES || ++count > MOST_CHARACTERS) {
                throw refusal("has more than the limit of " + Words.number(MOST_LINES) + " lines or "
                        + Words.number(MOST_CHARACTERS)
                        + " characters. Divide it, and give the later parts with --add");
            }
        }
        return lines;
    }

    private TarmillException refusal(String why) {
        return TarmillException.usage(shown + " " + why + ".");
    }

    Located locate(String line, int number) {
        if (onWeb != null && !FileAddresses.hasScheme(line)) {
            String reference = withoutComment(line);
            Located file = addresses.locate(
                    resolve(onWeb, reference.startsWith("/") ? reference : start + reference, number), onWeb);
            return reference.startsWith("/")
                    ? file
                    : file.relative(SlashPaths.tidy(reference.replaceFirst("[?#].*", "")));
        } else if (WebAddress.isOne(line)) {
            String address = withoutComment(line);
            WebAddress named = onWeb == null ? WebAddress.parse(address).orElseThrow(() -> noAddress(number)) : onWeb;
            return addresses.locate(onWeb == null ? named : resolve(onWeb, address, number), named);
        } else if (onWeb != null && line.regionMatches(true, 0, "file:", 0, 5)) {
            throw refusal("is on the web, and must not name a file of this machine as it does in line " + number);
        }
        return FileAddresses.hasScheme(line) || line.startsWith("/")
                ? addresses.locate(line)
                : addresses.locate(start + line).relative(SlashPaths.tidy(line));
    }

    private static String withoutComment(String line) {
        return line.indexOf('#') < 0 ? line : line.replaceFirst("\\s+#.*", "");
    }

    private WebAddress resolve(WebAddress list, String reference, int number) {
        return list.resolve(reference).orElseThrow(() -> noAddress(number));
    }

    private TarmillException noAddress(int number) {
        return refusal("has no valid address in line " + Words.number(number));
    }
}
