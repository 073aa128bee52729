package io.tarmill.source.file;

import static java.util.Objects.requireNonNullElse;

import io.tarmill.store.fs.BulkInputStream;
import io.tarmill.store.fs.InputAttributes;
import io.tarmill.store.fs.SlashPaths;
import io.tarmill.store.fs.StampedFile;
import io.tarmill.store.fs.Storage;
import java.io.BufferedInputStream;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.Optional;
import java.util.regex.Pattern;
import org.apache.commons.compress.compressors.CompressorStreamFactory;
import org.apache.commons.io.IOUtils;
import org.jspecify.annotations.Nullable;

/**
 * A file on a server as its publisher means it: under the name that it is offered by, and without the compression that
 * {@code Content-Encoding} announces. Such a file has no known length, and is read from its start.
 */
final class PublishedFile implements SourceFile {
    private static final Pattern PAGE_NAME = Pattern.compile("(?i).*\\.(x?s?html?|php|aspx?|jsp|cgi)");
    private static final Pattern LOGIN_NAME = Pattern.compile("(?i).*(log.?[io]n|sign.?in|auth|sso).*");
    private static final Pattern DOWNLOAD_PATH =
            Pattern.compile("(?i)download|/(data)?files?/|/(content|raw|get|export|dl|s|uc)(/|$)");

    /** Holds a compression's magic number, also after it is compressed once more. */
    private static final int HEAD = 1 << 16;

    private final WebFile sent;
    private volatile @Nullable Boolean decodes;
    private volatile @Nullable SourceFailure unnamed;

    private enum Coding {
        GZIP("gzip", "1f8b08(?!04.{16}4243)", ".*\\.(t?gz|bgz|svgz)"),
        ZSTD("zstd", "28b52ffd", ".*\\.t?zstd?"),
        DEFLATE("deflate", "[0-7]8", ".*\\.(zz|zlib)");

        final String token;

        /** In hexadecimal. BGZF, as in a BAM file, is a gzip that no server makes. */
        final Pattern magic;

        final Pattern fileNames;

        Coding(String token, String magic, String fileNames) {
            this.token = token;
            this.magic = Pattern.compile(magic);
            this.fileNames = Pattern.compile(fileNames, Pattern.CASE_INSENSITIVE);
        }

        boolean begins(InputStream in) throws IOException {
            return magic.matcher(HexFormat.of().formatHex(in.readNBytes(16))).lookingAt();
        }

        InputStream decode(InputStream in) throws IOException {
            return new CompressorStreamFactory(true).createCompressorInputStream(this == GZIP ? "gz" : token, in);
        }
    }

    PublishedFile(WebFile sent) {
        this.sent = sent;
    }

    @Override
    public String shown() {
        return sent.address.toString();
    }

    @Override
    public String address() {
        return sent.address + sent.address.lastingDigest();
    }

    /** Another token may ask for another file, so the tag then differs too. */
    @Override
    public Version version() {
        FileFacts facts = facts();
        String asked = sent.address.exactDigest();
        boolean plain = facts.tag().isEmpty() || asked.equals(sent.address.lastingDigest());
        return new Version(decodes() ? -1 : facts.size(), plain ? facts.tag() : facts.tag() + asked);
    }

    @Override
    public boolean lacksName() {
        return !sent.address.endsInFileName();
    }

    @Override
    public String offeredName() {
        try {
            FileFacts facts = facts();
            boolean redirected = facts.reached().endsInFileName() && !isPage(facts);
            return facts.name().isEmpty() && redirected
                    ? SlashPaths.base(facts.reached().asPath())
                    : facts.name();
        } catch (SourceFailure failure) {
            // Were a later request to succeed, the input would have a name that the next run does not give it.
            unnamed = failure;
            return "";
        }
    }

    @Override
    public boolean hasUnknownName() {
        return unnamed != null;
    }

    @Override
    public InputAttributes attributes() {
        return facts().attributes();
    }

    @Override
    public boolean seeks() {
        return !decodes() && sent.seeks();
    }

    @Override
    public boolean isUnexpectedPage() {
        FileFacts facts = facts();
        String path = sent.address.asPath();
        if (!isPage(facts) || PAGE_NAME.matcher(facts.name()).matches() || sent.web.asksForPages()) {
            return false;
        } else if (LOGIN_NAME.matcher(facts.reached().toString()).matches()
                && !LOGIN_NAME.matcher(shown()).matches()) {
            return true;
        }
        return lacksName()
                ? sent.address.hasQuery() || DOWNLOAD_PATH.matcher(path).find()
                : !PAGE_NAME.matcher(path).matches();
    }

    @Override
    public InputStream read(long offset, long length) {
        requireName();
        InputStream asked = sent.read(offset, length);
        if (coding().isEmpty() || Boolean.FALSE.equals(decodes)) {
            return asked;
        } else if (offset > 0 || length != Storage.TO_END) {
            IOUtils.closeQuietly(asked);
            return decodes() ? decoded(sent.read(0, Storage.TO_END), offset, length) : sent.read(offset, length);
        }
        InputStream whole = new BufferedInputStream(asked, HEAD);
        return decide(whole) ? decoded(whole, 0, length) : whole;
    }

    /** A decoder tells by itself where its stream is cut. */
    @Override
    public void confirm(long length) {
        if (!decodes()) {
            sent.confirm(length);
        }
    }

    @Override
    public Optional<Handle> handle() {
        return hasUnknownName() ? Optional.empty() : Optional.of(sent.handle());
    }

    @Override
    public String whyNotInPlace() {
        if (sent.address.hasQuery() || !sent.address.login().isEmpty()) {
            return "its address has a query or a login, which is never stored";
        } else if (decodes()) {
            return "its server sends it compressed, and so gives no ranges of it";
        }
        return seeks() && version().size() >= 0 ? "" : "its server gives no ranges, or no lasting ETag or time";
    }

    @Override
    public StampedFile stamped() {
        return new StampedFile(
                shown(), hashedStamp(), hashedStamp(), !headerServer().isEmpty());
    }

    @Override
    public String headerServer() {
        return sent.address.mayHaveSecretsOf(sent.named) ? sent.address.origin().toURI() : "";
    }

    @Override
    public SourceFile afresh() {
        return new PublishedFile(sent.afresh());
    }

    private static boolean isPage(FileFacts facts) {
        return facts.type().startsWith("text/html");
    }

    private void requireName() {
        if (unnamed != null) {
            throw unnamed;
        }
    }

    private FileFacts facts() {
        requireName();
        return sent.facts();
    }

    /** Buckets also put words such as {@code utf-8} or {@code aws-chunked} into that header. */
    private Optional<Coding> coding() {
        String said = facts().coding();
        if (said.matches("(.*[ ,])?(br|(x-)?compress)(,.*)?")) {
            throw WebClient.unreadable(
                    sent.address,
                    "it is sent with Content-Encoding: " + said + ", which tarmill cannot decode. Fetch it with"
                            + " curl --compressed");
        }
        return Arrays.stream(Coding.values())
                .filter(known -> said.contains(known.token))
                .findFirst();
    }

    private boolean decodes() {
        if (decodes == null && coding().isPresent()) {
            IOUtils.closeQuietly(read(0, Storage.TO_END));
        }
        return Boolean.TRUE.equals(decodes);
    }

    /** Of a file that is published compressed, the header may only repeat that. The stream is left at its start. */
    private boolean decide(InputStream whole) {
        Coding coding = coding().orElseThrow();
        String name = lacksName() ? offeredName() : sent.address.asPath();
        boolean publishedSo = coding.fileNames.matcher(name).matches()
                || (name.isEmpty() && facts().type().contains(coding.token));
        try {
            whole.mark(HEAD);
            byte[] head = whole.readNBytes(HEAD);
            whole.reset();
            decodes = coding.begins(new ByteArrayInputStream(head)) && (!publishedSo || holdsAnother(coding, head));
        } catch (IOException e) {
            throw undecodable(e);
        }
        return decodes;
    }

    private static boolean holdsAnother(Coding coding, byte[] head) {
        try (InputStream inside = coding.decode(new ByteArrayInputStream(head))) {
            return coding.begins(inside);
        } catch (IOException leftToItsReader) {
            return false;
        }
    }

    private InputStream decoded(InputStream whole, long offset, long length) {
        return new BulkInputStream() {
            private volatile @Nullable InputStream plain;
            private long left = length;

            @Override
            protected int readSome(byte[] into, int at, int most) {
                try {
                    InputStream in = plain;
                    if (in == null) {
                        in = coding().orElseThrow().decode(new BufferedInputStream(whole, HEAD));
                        plain = in;
                        IOUtils.skip(in, offset);
                    }
                    int count = left == 0 ? -1 : in.read(into, at, (int) Math.min(most, left));
                    left -= Math.max(count, 0);
                    return count;
                } catch (IOException e) {
                    throw undecodable(e);
                }
            }

            @Override
            public void close() {
                IOUtils.closeQuietly(whole, plain);
            }
        };
    }

    private SourceFailure undecodable(IOException e) {
        return WebClient.unreadable(
                sent.address,
                "it is sent as " + facts().coding() + ", and is damaged: "
                        + requireNonNullElse(e.getMessage(), "it is cut short"));
    }
}
