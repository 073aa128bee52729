package io.tarmill.bzip2;

import static org.assertj.core.api.Assertions.assertThat;

import io.tarmill.testkit.Checkout;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.DigestOutputStream;
import java.security.MessageDigest;
import java.util.HexFormat;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.TestFactory;

class PublicFilesTest {
    @TestFactory
    Stream<DynamicTest> eachFileGivesWhatBzip2Gives() throws IOException {
        Path formats = Checkout.formats();
        return Files.readAllLines(formats.resolve("EXPECTED-bzip2.tsv")).stream()
                .skip(1)
                .map(line -> line.split("\t"))
                .map(row -> DynamicTest.dynamicTest(row[0], () -> check(formats.resolve(row[0]), row[3])));
    }

    private static void check(Path file, String sha256) throws Exception {
        MessageDigest digest = MessageDigest.getInstance("SHA-256");
        OutputStream out = new DigestOutputStream(OutputStream.nullOutputStream(), digest);
        try (InputStream in = new ParallelBzip2InputStream(Files.newInputStream(file), 3)) {
            in.transferTo(out);
        }
        assertThat(HexFormat.of().formatHex(digest.digest())).isEqualTo(sha256);
        try (InputStream in = Files.newInputStream(file)) {
            Bzip2.decode(in, out);
        }
        assertThat(HexFormat.of().formatHex(digest.digest())).isEqualTo(sha256);
    }
}
