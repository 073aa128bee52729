package io.tarmill.pipeline.query;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.tarmill.store.fs.Hashes;
import io.tarmill.store.fs.Json;
import io.tarmill.store.fs.SlashPaths;
import io.tarmill.store.fs.Storage;
import io.tarmill.store.fs.Upload;
import io.tarmill.store.pack.Extent;
import io.tarmill.store.pack.Frame;
import io.tarmill.store.pack.PackReader;
import io.tarmill.store.pack.TarHeaders;
import io.tarmill.store.result.Result;
import io.tarmill.text.Words;
import java.io.BufferedOutputStream;
import java.io.Closeable;
import java.io.IOException;
import java.io.OutputStream;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;

/**
 * Writes units' outputs as WebDataset tars, with their two indexes. A receipt for each tar says what it holds, so a
 * later export into the same folder writes only those that are missing or differ.
 */
final class Shards implements Closeable {
    private static final String LIST = "index.json";
    private static final String SAMPLES = "samples.jsonl";
    private static final String RECEIPTS = ".tarmill-shards";
    private static final int END = 2 * TarHeaders.BLOCK;

    private record Member(String path, Extent extent) {}

    /** One in the list that the library {@code wids} reads. */
    record Listed(String url, int nsamples, long filesize) {}

    /** A line of {@link #SAMPLES}. */
    record Sample(String file, String key, String shard, long offset, long size) {}

    private final Storage target;
    private final long mostBytes;
    private final PackReader packs;
    private final Upload upload;
    private final OutputStream samples;
    private final List<Listed> shards = new ArrayList<>();
    private int unchanged;

    // Of the tar that is being filled.
    private final List<Member> members = new ArrayList<>();
    private int units;
    private long bytes;

    Shards(Storage target, long mostBytes, PackReader packs) throws IOException {
        this.target = target;
        this.mostBytes = mostBytes;
        this.packs = packs;
        // Whoever finds the list may rely on all that it names.
        target.delete(LIST);
        for (Storage.Item item : target.children("")) {
            if (item.path().startsWith(Storage.UNFINISHED)) {
                target.delete(item.path());
            }
        }
        upload = target.replace(SAMPLES);
        samples = new BufferedOutputStream(upload);
    }

    /** A unit that is larger than a tar may be gets one to itself. */
    void add(String name, List<Result.Stored> outputs) throws IOException {
        String key = keyOf(name);
        List<Member> own = outputs.stream()
                .filter(output -> !output.isFolder())
                .map(output ->
                        new Member(key + "." + output.name().replace("%", "%25").replace("/", "%2F"), output.extent()))
                .toList();
        long size = own.stream().mapToLong(Shards::room).sum();
        if (own.isEmpty()) {
            return;
        } else if (units > 0 && bytes + size + END > mostBytes) {
            closeShard();
        }
        samples.write((Json.line(new Sample(name, key, nameOf(shards.size()), bytes, size)) + "\n").getBytes(UTF_8));
        members.addAll(own);
        units++;
        bytes += size;
    }

    Export.Written finish() throws IOException {
        if (units > 0) {
            closeShard();
        }
        for (Storage.Item receipt : target.list(RECEIPTS)) {
            String shard = SlashPaths.base(receipt.path());
            if (shard.matches("shard-\\d+\\.tar") && shard.compareTo(nameOf(shards.size())) >= 0) {
                target.delete(shard);
                target.delete(receipt.path());
            }
        }
        samples.flush();
        upload.commit();
        target.replace(
                LIST,
                Json.pretty(new TreeMap<>(
                        Map.of("__kind__", "wids-shard-index-v1", "wids_version", 1, "shardlist", shards))));
        return new Export.Written(
                shards.size(),
                shards.stream().mapToLong(Listed::filesize).sum(),
                0,
                unchanged == 0 ? List.of() : List.of("of those, " + Words.number(unchanged) + " were there already"));
    }

    @Override
    public void close() throws IOException {
        upload.close();
    }

    /**
     * Readers cut a member's name at the first dot of its last part, and skip those that begin with two underscores.
     */
    private static String keyOf(String name) {
        String escaped = name.replace("%", "%25").replaceFirst("^__", "%5F_");
        return SlashPaths.join(
                SlashPaths.parent(escaped), SlashPaths.base(escaped).replace(".", "%2E"));
    }

    private static String nameOf(int index) {
        return String.format(Locale.ROOT, "shard-%06d.tar", index);
    }

    private static long room(Member member) {
        long size = member.extent().size();
        return TarHeaders.file(member.path(), size).length + size + TarHeaders.padding(size);
    }

    private void closeShard() throws IOException {
        String shard = nameOf(shards.size());
        String receipt = RECEIPTS + "/" + shard;
        if (target.stat(receipt).isPresent() && Arrays.equals(target.readAll(receipt), receiptFor(shard))) {
            unchanged++;
        } else {
            // One that fits nothing, so that the tar is known for tarmill's from its first moment.
            target.replace(receipt, new byte[0]);
            write(shard);
            target.replace(receipt, receiptFor(shard));
        }
        shards.add(new Listed(shard, units, bytes + END));
        members.clear();
        units = 0;
        bytes = 0;
    }

    /** For the members that it is to hold, and the file as it is now. */
    private byte[] receiptFor(String shard) throws IOException {
        long hash = 0;
        for (Member member : members) {
            hash = Hashes.then(
                    hash,
                    Hashes.of(member.extent().size() + " " + member.extent().crc() + " " + member.path()));
        }
        return (hash + " "
                        + target.stat(shard)
                                .map(item -> item.size() + " " + item.tag())
                                .orElse("") + "\n")
                .getBytes(UTF_8);
    }

    private void write(String shard) throws IOException {
        try (Upload tar = target.replace(shard)) {
            OutputStream out = new BufferedOutputStream(tar, Frame.TARGET_SIZE);
            for (Member member : members) {
                out.write(TarHeaders.file(member.path(), member.extent().size()));
                packs.copy(member.extent(), out);
                out.write(new byte[TarHeaders.padding(member.extent().size())]);
            }
            out.write(new byte[END]);
            out.flush();
            tar.commit();
        }
    }
}
