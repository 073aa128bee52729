package io.tarmill.ingest.run;

import static java.util.Objects.requireNonNull;

import io.tarmill.ingest.compare.Probe;
import io.tarmill.ingest.history.KnownParts;
import io.tarmill.ingest.write.IngestItem;
import io.tarmill.source.archive.Archive;
import io.tarmill.source.archive.ArchiveFormats;
import io.tarmill.source.archive.MemberName;
import io.tarmill.source.archive.Members;
import io.tarmill.source.archive.ReadPosition;
import io.tarmill.source.archive.SingleFile;
import io.tarmill.source.archive.SourceDamage;
import io.tarmill.source.archive.ZipMembers;
import io.tarmill.source.decode.Compression;
import io.tarmill.source.file.BufferedFile;
import io.tarmill.source.file.SourceFailure;
import io.tarmill.source.file.SourceFile;
import io.tarmill.source.file.StoredFile;
import io.tarmill.source.file.WebAddress;
import io.tarmill.source.listing.FileAddresses;
import io.tarmill.source.listing.Part;
import io.tarmill.source.listing.SourceOptions;
import io.tarmill.source.listing.SourceReading;
import io.tarmill.store.catalog.Input;
import io.tarmill.store.fs.InPlace;
import io.tarmill.store.fs.LongTable;
import io.tarmill.store.fs.Storage;
import io.tarmill.store.fs.Threads;
import io.tarmill.store.pack.Extent;
import io.tarmill.store.pack.PackReader;
import java.io.IOException;
import java.io.InputStream;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.LongPredicate;
import java.util.zip.CRC32C;
import java.util.zip.CheckedInputStream;
import org.apache.commons.io.IOUtils;
import org.apache.commons.io.function.IOConsumer;

/** Reads the files of a source for a comparison, several at once, and keeps what the reader will need of that. */
final class FileProbe implements Probe {
    private final SourceReading reading;
    private final NamedParts parts;
    private final KnownParts known;

    private final boolean thorough;
    private final LongTable stamps = new LongTable();
    private final LongTable contents = new LongTable();
    private final Map<Integer, ReadPosition> marks = new ConcurrentHashMap<>();
    private final Map<Integer, SourceFailure> failures = new ConcurrentHashMap<>();

    /** An archive is decoded on all cores, so one at a time is. */
    private final Object decoding = new Object();

    /** Unless it is {@code thorough}, it asks no server about a file that has nothing in common with a stored one. */
    FileProbe(SourceReading reading, NamedParts parts, KnownParts known, boolean thorough) {

        this.reading = reading;
        this.parts = parts;
        this.known = known;
        this.thorough = thorough;
    }

    @Override
    public Answer[] compare(int[] present, int[] stored) throws IOException {
        Answer[] answers = new Answer[present.length];
        forEach(present, at -> answers[at] = compare(present[at], stored[at]));
        return answers;
    }

    @Override
    public long[] contents(int[] present, boolean asArchives, int[] sought) throws IOException {
        LongTable sizes = new LongTable();
        LongTable unread = new LongTable();
        for (int stored : sought) {
            ReadPosition mark = known.mark(stored);
            unread.put(known.files().contents()[stored], known.liesInPlace(stored) ? 1 : 0);
            if (mark != null || reading.options().cutting() != null || !known.liesInPlace(stored)) {
                sizes.put(
                        mark == null
                                ? known.files().contents()[stored] >>> 32
                                : sizeOf(mark.copy().size()),
                        1);
            }
        }
        long[] found = new long[present.length];
        boolean anyRead = sizes.keys().findAny().isPresent();
        boolean anyUnread = !asArchives && unread.keys().findAny().isPresent();
        forEach(present, at -> {
            SourceFile file = parts.get(present[at]).file();
            long standIn = anyUnread ? standIn(file) : 0;
            if (standIn != 0 && unread.get(standIn) != 0) {
                found[at] = standIn;
            } else if (anyRead && !parts.isUnsampled(present[at])) {
                found[at] = content(present[at], asArchives, size -> sizes.get(sizeOf(size)) != 0);
            }
        });
        return found;
    }

    /** The content of a file that is left in place unread. It lasts through a rename. */
    static long unreadContent(SourceFile file) {
        return SingleFile.contentOf(file.version().size(), file.stamped().identity());
    }

    /** A file on the web is known by its address, so it cannot be found under another. */
    private static long standIn(SourceFile file) {
        try {
            return file instanceof StoredFile ? unreadContent(file) : 0;
        } catch (SourceFailure leftToTheReader) {
            return 0;
        }
    }

    /** What gives several inputs is read anew in any case, and none of its stored bytes is taken over. */
    @Override
    public boolean[] confirm(int[] present, int[] stored) throws IOException {
        PackReader packs = known.packs();
        boolean[] same = new boolean[present.length];
        for (int at = 0; at < present.length; at++) {
            reading.throwIfStopped();
            Input input = known.inputs(stored[at]).findFirst().orElseThrow();
            same[at] = known.mark(stored[at]) != null
                    || reading.options().cutting() != null
                    || input.extent() == null
                    || gives(parts.get(present[at]), input, packs);
        }
        return same;
    }

    /** The file is decoded as the input's own was. */
    private boolean gives(Part part, Input input, PackReader packs) throws IOException {
        Compression compression = reading.filter().name("", "", input.member()).compression();
        try (BufferedFile file = reading.buffered(part);
                InputStream raw = file.read(0, Storage.TO_END);
                InputStream now = compression == null ? raw : compression.open(raw, reading.codecs());
                InputStream before = packs.open(requireNonNull(input.extent()))) {
            return IOUtils.contentEquals(now, before);
        } catch (IOException | SourceFailure unproven) {
            return false;
        }
    }

    /** For a file that is no archive and has a stored one's bytes: how it was seen. */
    synchronized IngestItem.FileSeen seen(int file, int stored) {
        long stamp = stamps.get(file + 1L);
        long content = contents.get(file + 1L);
        return new IngestItem.FileSeen(
                parts.files().keys()[file],
                stamp == 0 ? known.files().stamps()[stored] : stamp,
                content == 0 ? known.files().contents()[stored] : content);
    }

    /** For an archive that was read to its end, and found to be the stored one: its new mark. */
    Optional<ReadPosition> mark(int file) {
        return Optional.ofNullable(marks.get(file));
    }

    /** Why a file is unreadable. */
    SourceFailure failure(int file) {
        return requireNonNull(failures.get(file));
    }

    private Answer compare(int index, int stored) throws IOException {
        if (known.isUnfetched(stored)) {
            return parts.isUnsampled(index) ? Answer.UNTOUCHED : Answer.OTHER_BYTES;
        }
        Part part = parts.get(index);
        boolean sameKey = parts.files().keys()[index] == known.files().keys()[stored];
        Answer other = sameKey || liesInPlaceOf(part, stored) ? Answer.OTHER_BYTES : Answer.UNRELATED;
        try (BufferedFile file = reading.buffered(part)) {
            ReadPosition mark = known.mark(stored);
            Answer answer = part.special()
                    ? Answer.OTHER_BYTES
                    : mark == null ? compareFile(index, part, file, stored) : compareArchive(index, part, file, stored);
            return answer == Answer.OTHER_BYTES
                    ? other
                    : answer == Answer.SAME_BYTES && known.liesInPlace(stored) ? Answer.ALIKE : answer;
        } catch (SourceFailure failure) {
            failures.put(index, failure);
            if (!sameKey || failure.reason == SourceFailure.Reason.CHANGED) {
                return other;
            }
            return failure.reason == SourceFailure.Reason.MISSING ? Answer.MISSING : Answer.UNREADABLE;
        }
    }

    /** Whether the two paths differ only in a compression suffix, and in that one of them is relative. */
    private boolean liesInPlaceOf(Part part, int stored) {
        String now = bare(part.key());
        String before = known.inputs(stored)
                .findFirst()
                .map(input -> bare(input.member()))
                .orElse("");
        return now.endsWith(before) || before.endsWith(now);
    }

    private String bare(String key) {
        String path = "/" + MemberName.unescaped(key).replaceFirst("^//[^/]*/", "");
        return path.replaceFirst("(?i)\\.(bz2|gz|xz|zst)$", "");
    }

    private Answer compareFile(int index, Part part, BufferedFile file, int stored) throws IOException {
        long stamp = known.files().stamps()[stored];
        long before = known.files().contents()[stored];
        if (stamp != 0 && stamp != SourceFile.NO_STAMP && stamp == part.file().hashedStamp()) {
            return Answer.UNTOUCHED;
        } else if (known.liesInPlace(stored) && before != 0) {
            return SingleFile.fits(file.size(), before) && !differsFromOriginal(file, stored)
                    ? Answer.ALIKE
                    : Answer.OTHER_BYTES;
        } else if ((before == 0 && stamp != 0) || hasOtherRunBit(part, stored)) {
            return Answer.OTHER_BYTES;
        }
        if (!part.file().isListed()) {
            file.peek(1).read();
            ArchiveFormats.refuseLoginPage(file);
        }
        boolean same = before == 0
                ? decodesToInput(part, file, stored) && read(index, part, file) != 0
                : SingleFile.fits(file.size(), before) && read(index, part, file) == before;
        return same ? Answer.SAME_BYTES : Answer.OTHER_BYTES;
    }

    /** Whether the file that the stored input lies in is another one, is still as it was, and has other bytes. */
    private boolean differsFromOriginal(BufferedFile file, int stored) throws IOException {
        InPlace place = known.inputs(stored)
                .map(Input::inPlace)
                .filter(Objects::nonNull)
                .findFirst()
                .orElseThrow();
        if (!(file.file() instanceof StoredFile now)
                || now.stamped().identity() == place.file().identity()
                || now.address().equals(place.file().address())) {
            return false;
        }
        try (FileAddresses addresses =
                new FileAddresses(SourceOptions.reaching(reading.sourceOptions().conf(), List.of()))) {
            SourceFile original = addresses.file(place.file().address());
            if (original.stamped().stamp() != place.file().stamp()) {
                return false;
            }
            try (InputStream before = original.read(0, Storage.TO_END);
                    InputStream bytes = file.read(0, Storage.TO_END)) {
                return !IOUtils.contentEquals(before, bytes);
            }
        } catch (SourceFailure away) {
            return false;
        }
    }

    private boolean hasOtherRunBit(Part part, int stored) {
        return reading.options().cutting() == null
                && known.inputs(stored)
                        .map(Input::attributes)
                        .anyMatch(before -> before.isKnown()
                                && before.runnable() != part.file().attributes().runnable());
    }

    /** Of a file that 0.1.0 read, only the input is known. */
    private boolean decodesToInput(Part part, BufferedFile file, int stored) {
        Extent input = known.inputs(stored).findFirst().map(Input::extent).orElse(null);
        Compression compression = reading.name(part, "").compression();
        CRC32C crc = new CRC32C();
        try (InputStream raw = file.read(0, Storage.TO_END);
                InputStream in = compression == null ? raw : compression.open(raw, reading.codecs())) {
            long size = IOUtils.consume(new CheckedInputStream(in, crc));
            return input != null && size == input.size() && (int) crc.getValue() == input.crc();
        } catch (IOException undecodable) {
            return false;
        }
    }

    private Answer compareArchive(int index, Part part, BufferedFile file, int stored) throws IOException {
        ReadPosition mark = requireNonNull(known.mark(stored));
        if (Archive.copyOf(part.key(), part.file()).isProvably(mark.copy())) {
            return Answer.UNTOUCHED;
        }
        Archive archive = reading.asArchive(part, file).orElse(null);
        if (archive == null
                || known.inputs(stored).anyMatch(input -> input.problem().startsWith(ZipMembers.DAMAGED))) {
            return Answer.OTHER_BYTES;
        }
        synchronized (decoding) {
            try (ArchiveStep step = ArchiveStep.of(archive, part.key(), mark, null, reading)) {
                if (step.startsOver()) {
                    return Answer.OTHER_BYTES;
                } else if (mark.headersOnly()) {
                    return Answer.ALIKE;
                } else if (step.from().done() && mark.done()) {
                    marks.put(index, step.from());
                }
                return Answer.SAME_BYTES;
            } catch (SourceDamage damage) {
                throw ArchiveStep.damagedCopy(part, damage);
            }
        }
    }

    private long content(int index, boolean asArchive, LongPredicate sizes) throws IOException {
        Part part = parts.get(index);
        if (part.file().isPipe() || (!thorough && WebAddress.isOne(part.file().shown()))) {
            return 0;
        }
        try (BufferedFile file = reading.buffered(part)) {
            if (file.size() >= 0 && !sizes.test(file.size()) && !sizes.test(-1)) {
                return 0;
            } else if (!asArchive) {
                return read(index, part, file);
            }
            Optional<Archive> archive = reading.source().kind().grows()
                    ? reading.asArchive(part, file)
                    : reading.formats().find(file, part.name());
            return archive.isEmpty() ? 0 : contentOf(archive.get());
        } catch (SourceFailure | SourceDamage leftToTheReader) {
            return 0;
        }
    }

    private long contentOf(Archive archive) throws IOException {
        synchronized (decoding) {
            try (Members members = archive.open(ReadPosition.start(
                    ReadPosition.UNMARKED.copy(), reading.options().inPlace() && archive.hasBodiesToPass()))) {
                while (!members.done()) {
                    reading.throwIfStopped();
                    members.skip(false);
                }
                return members.reach.content();
            }
        }
    }

    private long read(int index, Part part, BufferedFile file) throws IOException {
        long content = new SingleFile(file, part.name()).content();
        long stamp = part.file().hashedStamp();
        synchronized (this) {
            stamps.put(index + 1L, stamp);
            contents.put(index + 1L, content);
        }
        return content;
    }

    /** As much of a length as {@link SingleFile#contentOf} keeps. */
    private static long sizeOf(long size) {
        return size < 0 ? -1 : SingleFile.contentOf(size, 0) >>> 32;
    }

    /** Gives the task each position in the array. */
    private void forEach(int[] files, IOConsumer<Integer> task) throws IOException {
        int threads = files.length == 0 ? 0 : PartFetcher.atOnce(reading, parts.get(files[0]));
        Threads.forEach("compare", files.length, threads, at -> {
            reading.throwIfStopped();
            task.accept(at);
        });
    }
}
