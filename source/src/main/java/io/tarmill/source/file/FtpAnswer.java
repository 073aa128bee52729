package io.tarmill.source.file;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.tarmill.store.fs.InputAttributes;
import io.tarmill.text.Words;
import java.io.IOException;
import java.io.InputStream;
import java.time.Duration;
import java.util.Optional;
import java.util.regex.Pattern;
import org.apache.commons.io.IOUtils;
import org.apache.commons.lang3.StringUtils;
import org.apache.commons.lang3.math.NumberUtils;
import org.apache.commons.net.ftp.FTP;
import org.apache.commons.net.ftp.FTPClient;
import org.apache.commons.net.ftp.FTPConnectionClosedException;
import org.apache.commons.net.ftp.FTPReply;
import org.apache.commons.net.ftp.parser.MLSxEntryParser;

/** A download from an FTP server, on a connection of its own. */
final class FtpAnswer implements Answer {
    private static final int NOT_LOGGED_IN = 530;

    /** Some servers say this with the code of a wrong password. */
    private static final Pattern CROWDED = Pattern.compile("(?i)too many|maximum number|try (again )?later");

    private final FTPClient ftp = new FTPClient();
    private final WebAddress address;
    private final FileFacts facts;
    private final long start;
    private final boolean resumes;
    private final InputStream body;

    /** Asks for the bytes from {@code from}, or for all if the server cannot begin there. */
    FtpAnswer(WebAddress address, Optional<String> login, long from, Duration silence) throws IOException {
        this.address = address;
        String[] user = login.orElse("anonymous:tarmill@").split(":", 2);
        String path = address.pathOnFtp();
        if (StringUtils.containsAny(path + String.join("", user), '\r', '\n', '\0')) {
            throw WebClient.unreadable(address, "FTP cannot send a line end in a name or a login");
        }
        try {
            logIn(user[0], user[1], (int) silence.toMillis());
            long size = NumberUtils.toLong(StringUtils.strip(ftp.getSize(path)), -1);
            String time = requireNonNullElse(ftp.getModificationTime(path), "").strip();
            resumes = FTPReply.isPositiveIntermediate(ftp.rest("0"));
            start = resumes ? from : 0;
            ftp.setRestartOffset(start);
            InputStream data = ftp.retrieveFileStream(path);
            require(data != null);
            body = requireNonNull(data);
            facts = new FileFacts(size, time, "", size >= 0, "", "", "", address, attributes(time));
        } catch (IOException | RuntimeException e) {
            IOUtils.closeQuietly(ftp::disconnect);
            if (e instanceof FTPConnectionClosedException && ftp.getReplyCode() == FTPReply.SERVICE_NOT_AVAILABLE) {
                throw new ServerBusy(reply(), true, Duration.ZERO);
            }
            throw e;
        }
    }

    @Override
    public long start() {
        return start;
    }

    @Override
    public boolean isRange() {
        return resumes;
    }

    @Override
    public FileFacts facts() {
        return facts;
    }

    @Override
    public InputStream body() {
        return body;
    }

    @Override
    public void abort() {
        IOUtils.closeQuietly(body, ftp::disconnect);
    }

    @Override
    public void close() {
        abort();
    }

    private void logIn(String user, String password, int silenceMillis) throws IOException {
        ftp.setControlEncoding(UTF_8.name());
        ftp.setConnectTimeout(silenceMillis);
        ftp.setDefaultTimeout(silenceMillis);
        ftp.setDataTimeout(Duration.ofMillis(silenceMillis));
        ftp.connect(address.origin().getHostName(), address.port());
        require(FTPReply.isPositiveCompletion(ftp.getReplyCode()));
        require(ftp.login(user, password));
        require(ftp.setFileType(FTP.BINARY_FILE_TYPE));
        ftp.enterLocalPassiveMode();
    }

    private void require(boolean succeeded) throws ServerBusy {
        if (succeeded) {
            return;
        }
        int code = ftp.getReplyCode();
        if (FTPReply.isNegativeTransient(code)
                || CROWDED.matcher(ftp.getReplyString()).find()) {
            throw new ServerBusy(reply(), true, Duration.ZERO);
        } else if (code == FTPReply.FILE_UNAVAILABLE) {
            throw WebClient.missing(address, "the server answers " + reply());
        }
        String cure = code == NOT_LOGGED_IN ? ". Give a login in ~/.netrc or in the address" : "";
        throw WebClient.unreadable(address, "the server answers " + reply() + cure);
    }

    private String reply() {
        return Words.cut(Words.firstLine(String.valueOf(ftp.getReplyString())), 80, "...")
                .replaceFirst("\\.$", "");
    }

    private static InputAttributes attributes(String time) {
        try {
            return InputAttributes.of(MLSxEntryParser.parseGmtInstant(time).toEpochMilli(), false);
        } catch (RuntimeException none) {
            return InputAttributes.NONE;
        }
    }
}
