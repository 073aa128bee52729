package io.tarmill.store.pack;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tarmill.store.fs.Storage;
import io.tarmill.testkit.Programs;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class PackTest {
    private static final String PACK = "p.tar.zst";

    @TempDir
    Path folder;

    private Storage storage;
    private final Map<String, byte[]> members = new LinkedHashMap<>();
    private long size;

    @BeforeEach
    void write() throws IOException {
        storage = Storage.at(folder.toString(), Map.of());
        Random random = new Random(1);
        int[] sizes = {0, 1, 511, 512, 513, 700_000, 700_000, Frame.TARGET_SIZE + 1, 5 * Frame.TARGET_SIZE, 3};
        for (int i = 0; i < sizes.length; i++) {
            byte[] bytes = new byte[sizes[i]];
            random.nextBytes(bytes);
            members.put("d é/" + "n".repeat(90 + i) + "\n" + i, bytes);
        }
        try (PackWriter pack = new PackWriter(storage, PACK)) {
            for (Map.Entry<String, byte[]> member : members.entrySet()) {
                pack.add(member.getKey(), member.getValue().length, new ByteArrayInputStream(member.getValue()));
            }
            Frame.Builder frame = new Frame.Builder();
            frame.addHardLink("link", List.copyOf(members.keySet()).get(9));
            pack.append(frame.build());
            size = pack.commit(new byte[] {42});
        }
    }

    @Test
    void everyMemberComesBackThroughTheIndex() throws IOException {
        PackReader reader = new PackReader(storage);
        PackIndex index = reader.check(PACK, size);
        assertThat(index.attachmentBytes()).containsExactly(42);
        assertThat(index.entries()).extracting(PackIndex.Entry::path).containsExactlyElementsOf(members.keySet());
        for (PackIndex.Entry entry : index.entries()) {
            assertThat(reader.bytes(entry.extent())).isEqualTo(members.get(entry.path()));
        }
    }

    @Test
    void gnuTarReadsItWithoutAWord() throws Exception {
        Programs.require("zstd");
        assertThat(Programs.run(folder, "tar", "-xf", PACK)).isEmpty();
        members.forEach((name, bytes) -> assertThat(folder.resolve(name)).hasBinaryContent(bytes));
        assertThat(Files.size(folder.resolve("link"))).isEqualTo(3);
    }

    @Test
    void gnuTarReadsASizePast8GiB() throws Exception {
        Files.write(folder.resolve("big.tar"), TarHeaders.file("big", 9L << 30));
        assertThat(Programs.run(folder, "sh", "-c", "tar -tvf big.tar; true")).contains(Long.toString(9L << 30));
    }

    @Test
    void aFlippedBitOrACutIsNoticed() throws IOException {
        byte[] whole = storage.readAll(PACK);
        Random random = new Random(2);
        for (int i = 0; i < 60; i++) {
            byte[] flipped = whole.clone();
            flipped[i < 30 ? random.nextInt(whole.length) : whole.length - 1 - 3 * (i - 30)] ^= 1;
            byte[] damaged = i % 10 == 9 ? Arrays.copyOf(whole, random.nextInt(whole.length)) : flipped;
            Files.write(folder.resolve(PACK), damaged);
            assertThatThrownBy(() -> new PackReader(storage).check(PACK, damaged.length))
                    .isInstanceOf(DamagedException.class);
        }
    }
}
