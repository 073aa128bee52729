package io.tarmill.ingest.run;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.tarmill.source.file.RetryTimes;
import io.tarmill.source.listing.SourceOptions;
import io.tarmill.testkit.Programs;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Sources on a real FTP server, which breaks off the first download of each large file. */
class FtpTest extends WorkTest {
    private static final Map<String, String> FILES = Tar.files(40, 20_000);
    private static final String SERVER = """
            import io, sys
            from pyftpdlib import authorizers, filesystems, handlers, servers

            class Breaking(io.FileIO):
                def read(self, size):
                    if self.tell() > 300_000:
                        raise OSError(5, 'the disk is away')
                    return super().read(size)

            class Files(filesystems.AbstractedFS):
                opened = {}
                def open(self, name, mode):
                    self.opened[name] = self.opened.get(name, 0) + 1
                    return Breaking(name) if self.opened[name] == 1 else open(name, mode)

            class Handler(handlers.FTPHandler):
                authorizer, abstracted_fs, use_sendfile = authorizers.DummyAuthorizer(), Files, False
                auth_failed_timeout = 0
                def ftp_REST(self, line):
                    print('REST', line, flush=True)
                    return super().ftp_REST(line)

            Handler.authorizer.add_anonymous('pub')
            Handler.authorizer.add_user('ada', 's3cr3t', 'pub')
            server = servers.FTPServer(('127.0.0.1', 0), Handler)
            server.max_cons_per_ip = 3
            print(server.address[1], flush=True)
            server.serve_forever()
            """;

    private Process server;
    private String host;

    @BeforeEach
    void startServer() throws Exception {
        Programs.requireThat("Debian's python3-pyftpdlib", "/usr/bin/python3 -c 'import pyftpdlib'");
        save("pub/a.tar", new String(Tar.of(FILES).end(), ISO_8859_1));
        Path said = folder.resolve("said");
        server = new ProcessBuilder("/usr/bin/python3", "-c", SERVER)
                .directory(folder.toFile())
                .redirectOutput(said.toFile())
                .redirectError(folder.resolve("log").toFile())
                .start();
        await().until(() -> Files.readString(said).endsWith("\n"));
        host = "127.0.0.1:" + Files.readString(said).strip();
    }

    @AfterEach
    void stopServer() {
        Optional.ofNullable(server).ifPresent(Process::destroyForcibly);
    }

    @Test
    void aBrokenDownloadGoesOnFromTheMiddleAndSoDoesTheNextRun() throws Exception {
        work.ingestOnly(30, "ftp://" + host + "/a.tar");
        assertThat(Files.readString(folder.resolve("said"))).containsPattern("REST 3\\d{5}");
        assertThat(fetch("ftp://" + host + "/a.tar").files()).containsExactlyEntriesOf(FILES);
        assertThat(Files.readString(folder.resolve("said"))).containsPattern("REST 6\\d{5}");
    }

    @Test
    void aListIsReadFromAServerThatAllowsFewConnections() throws Exception {
        save("pub/z.zip", new String(ZipTest.zip(FILES), ISO_8859_1));
        save("pub/grün 1", "one");
        save("pub/empty", "");
        save("pub/list", "a.tar\nz.zip\ngrün 1\nempty\n".replace("ü", "%C3%BC"));
        String list = "ftp://ada:s3cr3t@" + host + "/list";
        assertThat(fetch(list, SourceOptions.Switch.LIST).files())
                .hasSize(82)
                .containsValue("one")
                .containsEntry("empty", "");
        assertThat(fetch(list, SourceOptions.Switch.LIST).catalog().size()).isEqualTo(82);
        assertThat(sh("grep -rl s3cr3t work || true")).isEmpty();
    }

    @Test
    void aRefusalNamesItsCause() {
        assertThatThrownBy(() -> fetch("ftp://" + host + "/*.tar")).hasMessageContaining("use braces or --list");
        assertThatThrownBy(() -> fetch("ftp://" + host + "/a%0D%0ADELE%20b")).hasMessageContaining("line end");
        assertThatThrownBy(() -> fetch("ftp://ada:wrong@" + host + "/a.tar"))
                .hasMessageContaining("Give a login")
                .hasMessageNotContaining("wrong@");
    }

    private Work fetch(String source, SourceOptions.Switch... switches) throws IOException {
        RetryTimes times = new RetryTimes(Duration.ofSeconds(5), Duration.ofMillis(10));
        return work.ingest(Work.open(
                source,
                new SourceOptions(
                        Set.of(switches),
                        "",
                        "",
                        Map.of(),
                        List.of(),
                        0,
                        Map.of("HOME", "" + folder),
                        times,
                        Integer.MAX_VALUE,
                        null,
                        null)));
    }
}
