package io.tarmill.ingest.run;

import static org.assertj.core.api.Assertions.assertThat;

import io.tarmill.store.TarmillException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.ShrinkingMode;
import org.apache.commons.compress.archivers.tar.TarArchiveOutputStream;
import org.apache.commons.io.file.PathUtils;

class IngestPropertiesTest {
    private static final String[] PARTS = {
        "a", "b.txt", "-x", " ", "\n", "%41", "*", "c:d", "\u00e9\u65e5", "_", "'\"", "long".repeat(40)
    };
    private static final int[] SIZES = {0, 1, 511, 512, 513, 30_000, 150_000};

    /** An archive, what tar would leave of it, and every version that each file has on the way. */
    private record Sample(byte[] bytes, Map<String, String> files, Set<Map.Entry<String, String>> versions) {}

    @Property(tries = 30, seed = "3", shrinking = ShrinkingMode.OFF)
    void aCutOrFlippedArchiveGivesRightFilesOrAnErrorAndAWholeCopyCompletesIt(@ForAll long seed) throws IOException {
        Random random = new Random(seed);
        Sample sample = sample(random);
        String suffix = List.of("tar", "bz2", "gz", "xz", "zst").get(random.nextInt(5));
        byte[] whole = Tar.compress(suffix, sample.bytes());
        // A plain tar has no checksum for its files' bytes, so a flip there cannot be seen.
        boolean cut = suffix.equals("tar") || random.nextBoolean();
        int at = 12 + random.nextInt(whole.length - 12);
        Path folder = Files.createTempDirectory("tarmill-test");
        try {
            Work work = new Work(folder.resolve("work"));
            try {
                work.ingest(Files.write(folder.resolve("bad"), cut ? Arrays.copyOf(whole, at) : Tar.flip(whole, at)));
                assertThat(work.files()).isEqualTo(sample.files());
            } catch (TarmillException e) {
                assertThat(work.complete()).isFalse();
                if (cut || suffix.equals("bz2")) {
                    assertThat(sample.versions()).containsAll(work.files().entrySet());
                }
            }
            assertThat(work.ingest(Files.write(folder.resolve("whole"), whole)).files())
                    .isEqualTo(sample.files());
            assertThat(work.complete()).isTrue();
        } finally {
            PathUtils.deleteDirectory(folder);
        }
    }

    private static Sample sample(Random random) throws IOException {
        Tar tar = new Tar(
                "UTF-8",
                random.nextBoolean() ? TarArchiveOutputStream.LONGFILE_GNU : TarArchiveOutputStream.LONGFILE_POSIX);
        Map<String, String> files = new LinkedHashMap<>();
        Set<Map.Entry<String, String>> versions = new HashSet<>();
        List<String> plain = new ArrayList<>();
        for (int i = random.nextInt(25); i >= 0; i--) {
            String name = "d" + PARTS[random.nextInt(3)] + "/" + PARTS[random.nextInt(PARTS.length)];
            String content = Tar.noise(random.nextLong(), SIZES[random.nextInt(SIZES.length)]);
            int kind = random.nextInt(4);
            if (kind == 0) {
                name += ".packed";
                tar.file(name + ".bz2", Tar.compress("bz2", content));
            } else if (kind == 1 && !plain.isEmpty()) {
                String target = plain.get(random.nextInt(plain.size()));
                content = files.get(target);
                tar.link(name, target);
            } else {
                tar.file(random.nextBoolean() ? name : "./" + name, content);
                plain.add(name);
            }
            files.put(name, content);
            versions.add(Map.entry(name, content));
        }
        return new Sample(tar.end(), files, versions);
    }
}
