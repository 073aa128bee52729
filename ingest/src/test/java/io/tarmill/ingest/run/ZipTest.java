package io.tarmill.ingest.run;

import static io.tarmill.source.listing.SourceOptions.Switch.NESTED;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.util.Map.entry;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tarmill.source.archive.ReadingOptions;
import io.tarmill.store.TarmillException;
import io.tarmill.testkit.Programs;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.Charset;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.zip.ZipEntry;
import java.util.zip.ZipOutputStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Zips as four programs write them, and damaged ones. */
class ZipTest extends WorkTest {
    private static final Map<String, String> FILES = Tar.files(30, 20_000);

    static byte[] zip(Map<String, String> files) throws IOException {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        try (ZipOutputStream zip = new ZipOutputStream(bytes)) {
            for (Map.Entry<String, String> file : files.entrySet()) {
                zip.putNextEntry(new ZipEntry(file.getKey()));
                zip.write(file.getValue().getBytes(ISO_8859_1));
            }
        }
        return bytes.toByteArray();
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "zip -qr ../a.zip .",
                "zip -qr -0 ../a.zip .",
                "zip -qr -Z bzip2 ../a.zip .",
                "zip -qr -fz ../a.zip .",
                "zip -qr - . | cat > ../a.zip",
                "zip -qr ../b.zip . && echo remark | zip -qz ../b.zip && cat /bin/true ../b.zip > ../a.zip",
                "zip -qr ../b.zip . && cat /bin/true ../b.zip > ../a.zip && zip -qA ../a.zip",
                "7z a -tzip ../a.zip .",
                "7z a -tzip -mm=Deflate64 ../a.zip .",
                "7z a -tzip -mm=BZip2 ../a.zip .",
                "python3 -m zipfile -c ../a.zip *",
                "$JAR cfM ../a.zip ."
            })
    void aZipGivesWhatUnzipGives(String line) throws Exception {
        for (String program : List.of("zip", "unzip", "7z", "python3")) {
            Programs.require(program);
        }
        save("in/a.txt", "text\n".repeat(50_000));
        save("in/sub/empty", "");
        save("in/sub/b.bz2", Tar.compress("bz2", "packed"));
        save("in/big", Tar.noise(1, 40_000).repeat(120));
        sh("JAR=" + System.getProperty("java.home") + "/bin/jar; cd in; echo 1 > $'gr\\303\\274n 1.txt'; touch * */*; "
                + line + "; cd ..; unzip -q a.zip -d out || [ $? = 1 ]");
        // unzip garbles this name where jar wrote it.
        Files.move(folder.resolve("out").resolve(sh("cd out; echo gr*").strip()), folder.resolve("out/grün 1.txt"));
        Map<String, String> unzipped =
                new Work(folder.resolve("peer")).ingest(folder.resolve("out")).files();
        assertThat(unzipped).hasSize(5).containsEntry("sub/b", "packed");
        assertThat(work.ingest(folder.resolve("a.zip")).files()).isEqualTo(unzipped);
        assertThat(work.complete()).isTrue();
    }

    @Test
    void namesFromWindowsAndMacosAreReadAsTheyWereMeant() throws Exception {
        Programs.require("python3");
        save("make.py", """
                import zipfile
                with zipfile.ZipFile('a.zip', 'w') as z:
                    for name, system in ('dir\\\\grXXn.txt', 0), ('un\\\\ix', 3), ('__MACOSX/._a', 3), ('../up', 3):
                        info = zipfile.ZipInfo(name)
                        info.create_system = system
                        z.writestr(info, '1')
                    z.writestr('lzma', '1', zipfile.ZIP_LZMA)
                data = open('a.zip', 'rb').read()
                open('a.zip', 'wb').write(data.replace(b'XX', b'\\x81\\xe1'))
                """);
        sh("python3 make.py");
        assertThat(work.ingest(folder.resolve("a.zip")).files())
                .containsOnlyKeys("dir/grüßn.txt", "un\\ix", "../up", "lzma")
                .containsEntry("../up", "!its name has a '..' part")
                .hasEntrySatisfying("lzma", why -> assertThat(why).contains("zip method 14"));
        assertThat(work.noted("macOS")).isEqualTo(1);
    }

    @Test
    void anEncryptedMemberFailsAloneAndALinkIsSkipped() throws Exception {
        Programs.require("zip");
        sh("echo 1 > a; echo 2 > b; ln -s a c; zip -qy a.zip a c; zip -q -P word a.zip b");
        assertThat(work.ingest(folder.resolve("a.zip")).files())
                .containsExactly(entry("a", "1\n"), entry("b", "!it is encrypted"));
        assertThat(work.noted("symbolic")).isEqualTo(1);
    }

    @ParameterizedTest
    @ValueSource(ints = {1000, 5 << 20})
    void aDamagedMemberFailsAloneUntilAWholeCopyComes(int size) throws IOException {
        Map<String, String> files = Tar.files(3, size);
        byte[] whole = zip(files);
        assertThat(work.ingest(save("a.zip", Tar.flip(whole, size * 3 / 2))).files())
                .containsEntry("f0", files.get("f0"))
                .hasEntrySatisfying("f1", why -> assertThat(why).startsWith("!it is damaged in the zip"));
        assertThat(work.ingest(save("b.zip", whole)).files()).containsExactlyEntriesOf(files);
    }

    @Test
    void noCutAndNoWrongByteGivesAWrongInputOrLosesOneSilently() throws IOException {
        Map<String, String> files = Tar.files(3, 30);
        byte[] whole = zip(files);
        for (int at = 0; at < whole.length; at += 3) {
            byte[] cut = Arrays.copyOf(whole, at);
            assertThatThrownBy(() -> work.ingest(save("cut.zip", cut))).hasMessageContaining("is cut short");
            Work own = new Work(folder.resolve("work" + at));
            try {
                own.ingest(save("a.zip", Tar.flip(whole, at)));
                assertThat(own.files()).as("byte %d", at).hasSize(3);
            } catch (TarmillException refused) {
                assertThat(own.complete()).isFalse();
            }
            assertThat(own.files().values())
                    .allMatch(content -> content.startsWith("!it") || files.containsValue(content));
        }
    }

    @Test
    void aZipCutAfterAZipThatItHoldsIsNotTakenForThatOne() throws Exception {
        Programs.require("zip");
        sh("echo 1 > a; zip -q inner.zip a; zip -q -0 a.zip inner.zip; truncate -s -60 a.zip");
        assertThatThrownBy(() -> work.ingest(folder.resolve("a.zip"))).hasMessageContaining("is cut short");
    }

    @Test
    void itResumesFromAFileOrAPipeAndRefusesAnother() throws IOException {
        byte[] zip = zip(FILES);
        work.ingestOnly(10, save("a.zip", zip));
        work.ingestOnly(20, folder.resolve("a.zip"));
        assertThat(work.ingest(zip).files()).containsExactlyEntriesOf(FILES);
        work.losePacks();
        assertThat(work.ingest(save("by-its-bytes", zip)).files()).containsExactlyEntriesOf(FILES);
        assertThat(work.catalog().size()).isEqualTo(FILES.size());
        assertThatThrownBy(() -> work.ingest(save("b.zip", zip(Tar.files(30, 19_999)))))
                .matches(Work::isUsage)
                .hasMessageContaining("--add");
    }

    @Test
    void moreMembersThanACountOf16BitsHolds() throws IOException {
        assertThat(work.ingest(save("a.zip", zip(Tar.files(66_000, 1))), NESTED)
                        .catalog()
                        .size())
                .isEqualTo(66_000);
    }

    @Test
    void moreMembersThanTheLimitAreRefusedAtOnce() throws IOException {
        ByteBuffer end = ByteBuffer.allocate(4 + 56 + 20 + 22).order(ByteOrder.LITTLE_ENDIAN);
        end.putInt(0, 0x04034b50)
                .putInt(4, 0x06064b50)
                .putLong(4 + 32, 20_000_001)
                .putLong(4 + 48, 4);
        end.putInt(60, 0x07064b50).putInt(80, 0x06054b50);
        assertThatThrownBy(() -> work.ingest(save("a.zip", end.array())))
                .hasMessageContaining("has 20,000,001 members, and the limit is 20,000,000");
    }

    @Test
    void noMemberIsLostToTheCharsetOfItsName() throws Exception {
        Charset japanese = Charset.forName("windows-31j");
        List<String> names = List.of("表", "ソ.txt", "ソ\\表", "dir\\能..");
        Path zip = folder.resolve("a.zip");
        try (ZipOutputStream out = new ZipOutputStream(Files.newOutputStream(zip), japanese)) {
            for (String name : names) {
                out.putNextEntry(new ZipEntry(name));
                out.write(name.length() == 1 ? new byte[0] : new byte[] {(byte) name.length()});
            }
        }
        assertThat(work.ingest(zip).files().values()).containsExactly("", "\5", "\3", "\7");

        ReadingOptions plain = Work.PLAIN;
        ReadingOptions named = new ReadingOptions(
                List.of(),
                List.of(),
                plain.decompress(),
                plain.maxFileSize(),
                false,
                2,
                plain.scratch(),
                null,
                "MS932",
                false);
        assertThatThrownBy(() -> work.ingest(Work.open(zip, named))).matches(Work::isUsage);
        assertThat(new Work(folder.resolve("named"))
                        .ingest(Work.open(zip, named))
                        .files())
                .containsOnlyKeys("表", "ソ.txt", "ソ/表", "dir/能..");
    }

    /** The large members are holes in a sparse file, and are left out. */
    @ParameterizedTest
    @ValueSource(strings = {"3 3 3", "5 1 9", "1 5"})
    void aZipOverFourGibibytesWithoutZip64IsReadWhole(String gibibytes) throws Exception {
        Programs.require("python3");
        save("make.py", """
                import struct, sys, zlib
                out, directory, count = open('a.zip', 'wb'), b'', 0
                def add(name, data, size, method):
                    global directory, count
                    crc, at, name = zlib.crc32(data), out.tell(), name.encode()
                    data = zlib.compress(data, 1)[2:-4] if method else data
                    stored = len(data) if method else size
                    out.write(struct.pack('<I5H3I2H', 0x04034b50, 20, 8, method, 0, 33, 0, 0, 0, len(name), 0))
                    out.write(name + data)
                    out.seek(stored - len(data), 1)
                    sizes = struct.pack('<3I', crc, stored % 2**32, size % 2**32)
                    out.write(b'PK\\7\\x08' + sizes)
                    directory += struct.pack('<I6H', 0x02014b50, 0x315, 20, 8, method, 0, 33) + sizes
                    directory += struct.pack('<5H2I', len(name), 0, 0, 0, 0, 0, at % 2**32) + name
                    count += 1
                for n, size in enumerate(sys.argv[2:]):
                    add(f'{n}.txt', b'%d' % n, 1, 8)
                    add(f'{n}.big', b'', int(size) << 30, 0)
                noise = open(sys.argv[1], 'rb').read()
                add('last.txt', noise, len(noise), 8)
                end = struct.pack('<I4H2IH', 0x06054b50, 0, 0, count, count, len(directory), out.tell() % 2**32, 0)
                out.write(directory + end)
                """);
        String noise = Tar.noise(1, 9 << 20);
        save("noise", noise);
        sh("python3 make.py noise " + gibibytes);
        Map<String, String> files = work.ingest(Work.open(
                        folder.resolve("a.zip"), Work.options(List.of(), List.of(), Set.of(), 1 << 24, false)))
                .files();
        assertThat(files).hasSize(gibibytes.length() + 2).containsEntry("1.txt", "1");
        assertThat(noise.equals(files.get("last.txt"))).isTrue();
        assertThat(files.get("1.big")).contains("larger than the limit");
    }
}
