package io.tarmill.ingest.run;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tarmill.source.listing.SourceOptions;
import io.tarmill.store.catalog.Catalog;
import io.tarmill.store.catalog.Grouping;
import io.tarmill.store.catalog.Input;
import io.tarmill.store.catalog.Unit;
import io.tarmill.store.catalog.Units;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeSet;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Groups over the catalogs that real ingests leave. */
class GroupsTest extends WorkTest {
    private static Map<String, String> groups(Units units) {
        Map<String, String> groups = new LinkedHashMap<>();
        units.counting().stream().mapToObj(units::get).forEach(unit -> groups.put(unit.name(), describe(unit)));
        return groups;
    }

    private static String describe(Unit unit) {
        return (unit.problem().isEmpty() ? "" : "!")
                + unit.members().stream().map(Input::name).collect(Collectors.joining(" "));
    }

    @Test
    void keys() {
        List<String> names = List.of("a.b/c.seg.png", "top", "d/.hidden", "x/s1_R2.fq");
        assertThat(names).map(new Grouping("stem", 0).keys()::apply).containsExactly("a.b/c", "top", "", "x/s1_R2");
        assertThat(names).map(new Grouping("folder", 0).keys()::apply).containsExactly("a.b", ".", "d", "x");
        assertThat(names).map(new Grouping("(/.*)_R[12]", 0).keys()::apply).containsExactly("", "", "", "s1");
        assertThat(new Grouping("(\\.\\.)", 0).keys().apply("a..b")).isEmpty();
        assertThat(new Grouping("^((a+)+)$", 0).keys().apply("a".repeat(4000) + "b"))
                .isEmpty();
        assertThatThrownBy(() -> new Grouping("stems", 0).keys()).hasMessageContaining("parentheses");
        assertThatThrownBy(() -> new Grouping("(a)\\1", 0).keys()).hasMessageContaining("RE2");
    }

    @Test
    void aWholeGroupIsReadyAtOnceAndTheOthersAtTheEnd() throws IOException {
        for (String name : List.of("a.1", "a.2", "b.1", "c.1", "c.2", "c.3", "d.1")) {
            save("in/" + name, name);
        }
        work.ingestOnly(3, folder.resolve("in"));
        assertThat(Units.of(work.catalog(), new Grouping("stem", 2)).ready()).isEqualTo(1);
        assertThat(Units.of(work.catalog(), new Grouping("stem", 0)).ready()).isZero();
        Units units = Units.of(work.ingest(folder.resolve("in")).catalog(), new Grouping("^([abc])", 2));
        assertThat(groups(units)).isEqualTo(Map.of("a", "a.1 a.2", "b", "!b.1", "c", "!c.1 c.2 c.3"));
        assertThat(units.get(2).problem()).isEqualTo("--group-size is 2, and it has 1: b.1");
        assertThat(units.leftOut().stream()).containsExactly(7);
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 2})
    void whateverChangesAReadyGroupKeepsItsMembersAndEveryReaderAgrees(int size) throws IOException {
        Random random = new Random(16);
        Grouping grouping = new Grouping("stem", size);
        save("in/z.1", "");
        Catalog followed = work.catalog();
        Units following = Units.of(followed, grouping);
        Map<Integer, Unit> ready = new HashMap<>();
        for (int round = 0; round < 25; round++) {
            for (int change = 0; change < 3; change++) {
                Path file =
                        save("in/" + "abcd".charAt(random.nextInt(4)) + "." + random.nextInt(3), "" + random.nextInt());
                if (random.nextInt(3) == 0) {
                    Files.delete(file);
                }
            }
            work.ingest(folder.resolve("in"), SourceOptions.Switch.PRUNE);
            followed.refresh();
            Units fresh = Units.of(work.catalog(), grouping);
            Map<String, String> expected = new TreeSet<>(work.files().keySet())
                    .stream().collect(Collectors.groupingBy(name -> name.substring(0, 1), Collectors.joining(" ")));
            expected.replaceAll((key, names) -> (size > 0 && names.length() != "a.1 a.2".length() ? "!" : "") + names);
            assertThat(groups(fresh)).isEqualTo(expected);
            assertThat(following.counting()).isEqualTo(fresh.counting());
            assertThat(fresh.ready()).isEqualTo(fresh.size());
            for (int number = 1; number <= fresh.size(); number++) {
                ready.putIfAbsent(number, following.get(number));
                assertThat(fresh.get(number).members())
                        .map(Input::number)
                        .isEqualTo(ready.get(number).members().stream()
                                .map(Input::number)
                                .toList());
            }
        }
    }
}
