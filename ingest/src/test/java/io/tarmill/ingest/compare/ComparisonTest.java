package io.tarmill.ingest.compare;

import static org.assertj.core.api.Assertions.assertThat;

import io.tarmill.store.fs.Hashes;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.EnumSet;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Plays random histories on a source that is only a model, and carries out what the comparison says. */
class ComparisonTest {
    private static final int HISTORIES = 5000;

    /** {@code stamp} changes with every write, as a change time does. */
    private record File(String key, String name, long bytes, long stamp, boolean archive) {
        File at(String otherKey, String otherName, long otherStamp) {
            return new File(otherKey, otherName, bytes, otherStamp, archive);
        }

        List<Object> asInput() {
            return List.of(name, bytes);
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"a folder", "a glob of archives", "a list on a server", "a chain"})
    void carryingOutTheChangesGivesWhatAFreshReadingWould(String kind) throws IOException {
        Set<Changes.Kind> seen = EnumSet.noneOf(Changes.Kind.class);
        for (int seed = 0; seed < HISTORIES; seed++) {
            Model model = new Model(kind, new Random(seed));
            for (int round = 0; round < 6; round++) {
                model.mutate();
                model.run("seed " + seed + ", round " + round, seen);
            }
        }
        assertThat(seen).contains(Changes.Kind.NEW, Changes.Kind.SAME, Changes.Kind.RENAMED, Changes.Kind.CHANGED);
    }

    @Test
    void aStampThatTheListingVouchesForCostsNoQuestionAndEachKindIsToldApart() throws IOException {
        Model model = new Model("a folder", new Random(0));
        model.stored = Stream.of("same", "touched", "moved", "renamed", "gone", "changed")
                .map(name -> new File(name, name, name.hashCode(), 1, false))
                .toList();
        model.present = List.of(
                model.stored.get(0),
                model.stored.get(1).at("touched", "touched", 2),
                model.stored.get(2).at("moved.bz2", "moved", 2),
                model.stored.get(3).at("other", "other", 2),
                new File("new", "new", 7, 2, false),
                new File("changed", "changed", 8, 2, false));
        Changes changes = Comparison.of(model.presentFiles(), model.storedFiles(), model);
        assertThat(IntStream.range(0, changes.size())
                        .mapToObj(file -> changes.kind(file).name()))
                .containsExactly("SAME", "TOUCHED", "MOVED", "RENAMED", "NEW", "CHANGED");
        assertThat(changes.stored(Changes.Kind::keepsInputs).stream()).containsExactly(0, 1);
        assertThat(changes.stored(Changes.Kind::hasStoredBytes).stream()).containsExactly(0, 1, 2, 3);
        assertThat(changes.gone().stream()).containsExactly(4);
        assertThat(model.asked).containsExactly("touched touched", "changed changed", "moved.bz2 moved");
        assertThat(model.confirmed).containsExactly("other renamed");
    }

    private static final class Model implements Probe {
        private final Random random;
        private final boolean archives;
        private final boolean listed;
        private final boolean stampsFollowBytes;
        private final SortedMap<String, File> source = new TreeMap<>();
        private final List<File> deleted = new ArrayList<>();
        private final Set<Integer> read = new HashSet<>();
        private final List<String> asked = new ArrayList<>();
        private final List<String> confirmed = new ArrayList<>();
        private List<File> present = List.of();
        private List<File> stored = List.of();
        private long clock;

        Model(String kind, Random random) {
            this.random = random;
            archives = kind.contains("archives");
            listed = !kind.contains("server");
            stampsFollowBytes = kind.contains("chain");
        }

        void mutate() {
            for (int changes = 1 + random.nextInt(3); changes > 0; changes--) {
                String name = "f" + random.nextInt(7);
                String other = "f" + random.nextInt(7);
                File file = source.get(name);
                switch (file == null ? random.nextInt(2) : random.nextInt(7)) {
                    case 0 -> put(new File(name, name, 1 + random.nextInt(9), 0, archives));
                    case 1 ->
                        deleted.stream()
                                .skip(random.nextInt(deleted.size() + 1))
                                .findFirst()
                                .ifPresent(this::put);
                    case 2 -> put(file);
                    case 3 -> deleted.add(source.remove(name));
                    case 4 -> put(source.remove(name).at(other, other, 0));
                    case 5 -> {
                        File second = source.remove(other);
                        source.remove(name);
                        put(file.at(other, other, 0));
                        Optional.ofNullable(second).ifPresent(swapped -> put(swapped.at(name, name, 0)));
                    }
                    // It is compressed in place, or its line is spelt anew.
                    default -> put(new File(name + ".bz2", name, file.bytes() + 10 * random.nextInt(2), 0, archives));
                }
            }
        }

        private void put(File file) {
            long stamp = stampsFollowBytes ? Hashes.of(file.key() + file.bytes()) : ++clock;
            source.put(file.name(), file.at(file.key(), file.name(), stamp));
        }

        void run(String where, Set<Changes.Kind> seen) throws IOException {
            present = List.copyOf(source.values());
            read.clear();
            Changes changes = Comparison.of(presentFiles(), storedFiles(), this);

            List<File> after = new ArrayList<>();
            BitSet used = new BitSet();
            for (int index = 0; index < present.size(); index++) {
                File file = present.get(index);
                Changes.Kind kind = changes.kind(index);
                int was = changes.storedAs(index);
                seen.add(kind);
                // What is not read anew has the stored bytes, and unless it is renamed the stored name.
                after.add(
                        kind.hasStoredBytes()
                                ? stored.get(was)
                                        .at(
                                                file.key(),
                                                kind == Changes.Kind.RENAMED
                                                        ? file.name()
                                                        : stored.get(was).name(),
                                                file.stamp())
                                : file);
                boolean twice = was >= 0 && used.get(was);
                boolean readInVain = stored.contains(file) && (kind != Changes.Kind.SAME || read.contains(index));
                if (twice || readInVain) {
                    throw new AssertionError(where + ": " + file + " is " + kind + " among " + stored);
                }
                used.set(Math.max(was, 0), used.get(Math.max(was, 0)) || was >= 0);
            }
            if (!after.stream()
                    .map(File::asInput)
                    .toList()
                    .equals(present.stream().map(File::asInput).toList())) {
                throw new AssertionError(where + ": " + after + " in place of " + present);
            }
            checkGone(changes, used, where);

            // A kill leaves some of what was to be read unread.
            boolean killed = random.nextInt(5) == 0;
            stored = IntStream.range(0, after.size())
                    .filter(index -> !killed || changes.kind(index).keepsInputs() || random.nextBoolean())
                    .mapToObj(after::get)
                    .toList();
        }

        /** A file has gone if it has no successor in its place, and no file that is read anew has its bytes. */
        private void checkGone(Changes changes, BitSet used, String where) {
            for (int was = 0; was < stored.size(); was++) {
                File file = stored.get(was);
                boolean replaced = present.stream()
                        .anyMatch(now -> now.key().equals(file.key())
                                || (!archives && now.name().equals(file.name())));
                boolean overlooked = IntStream.range(0, present.size())
                        .anyMatch(now -> !changes.kind(now).hasStoredBytes()
                                && present.get(now).bytes() == file.bytes());
                if (changes.isGone(was) != (!replaced && !used.get(was)) || (changes.isGone(was) && overlooked)) {
                    throw new AssertionError(
                            where + ": gone are " + changes.gone() + " of " + stored + " in " + present);
                }
            }
        }

        private PresentFiles presentFiles() {
            PresentFiles files = PresentFiles.ofSize(present.size());
            for (int index = 0; index < present.size(); index++) {
                File file = present.get(index);
                files.keys()[index] = Hashes.of(file.key());
                files.fileNames()[index] = Hashes.of(file.name());
                files.archiveNames()[index] = archives ? Hashes.of(file.name() + "/") : 0;
                files.stamps()[index] = listed ? file.stamp() : 0;
            }
            return files;
        }

        private StoredFiles storedFiles() {
            BitSet all = new BitSet();
            all.set(0, stored.size());
            return new StoredFiles(
                    stored.stream().mapToLong(file -> Hashes.of(file.key())).toArray(),
                    stored.stream()
                            .mapToLong(file -> Hashes.of(file.name() + (archives ? "/" : "")))
                            .toArray(),
                    stored.stream().mapToLong(File::stamp).toArray(),
                    stored.stream().mapToLong(File::bytes).toArray(),
                    archives ? all : new BitSet(),
                    all,
                    new BitSet());
        }

        @Override
        public Answer[] compare(int[] files, int[] were) {
            Answer[] answers = new Answer[files.length];
            for (int at = 0; at < files.length; at++) {
                File now = present.get(files[at]);
                File before = stored.get(were[at]);
                asked.add(now.key() + " " + before.key());
                if (now.stamp() == before.stamp()) {
                    answers[at] = Answer.UNTOUCHED;
                } else {
                    read.add(files[at]);
                    answers[at] = now.bytes() == before.bytes() ? Answer.SAME_BYTES : Answer.OTHER_BYTES;
                }
            }
            return answers;
        }

        @Override
        public boolean[] confirm(int[] files, int[] were) {
            boolean[] same = new boolean[files.length];
            Arrays.fill(same, true);
            for (int at = 0; at < files.length; at++) {
                confirmed.add(present.get(files[at]).key() + " "
                        + stored.get(were[at]).key());
            }
            return same;
        }

        @Override
        public long[] contents(int[] files, boolean asArchives, int[] sought) {
            Arrays.stream(files).forEach(read::add);
            return Arrays.stream(files)
                    .mapToLong(file -> present.get(file).bytes())
                    .toArray();
        }
    }
}
