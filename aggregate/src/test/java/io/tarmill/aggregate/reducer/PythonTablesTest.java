package io.tarmill.aggregate.reducer;

import static org.assertj.core.api.Assertions.assertThat;

import io.tarmill.store.fs.Json;
import io.tarmill.tables.BadOutput;
import io.tarmill.tables.ReadOptions;
import io.tarmill.testkit.Checkout;
import io.tarmill.testkit.Programs;
import java.io.StringReader;
import java.nio.file.Path;
import java.util.List;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.ShrinkingMode;
import org.apache.commons.csv.CSVFormat;

/** Random tables that Python's csv module wrote come back whole, in each dialect. */
class PythonTablesTest {
    record Table(String how, String separator, String text, List<List<String>> rows) {}

    @Property(tries = 3, seed = "20260102", shrinking = ShrinkingMode.OFF)
    void tablesComeBackWhole(@ForAll int seed) throws Exception {
        Path scratch = Path.of(System.getProperty("java.io.tmpdir"));
        String script = Checkout.root() + "/aggregate/src/test/python/write_tables.py";
        Table[] tables = Json.parse(Programs.run(scratch, "python3", script, Integer.toString(seed)), Table[].class);
        assertThat(tables).hasSizeGreaterThan(500);
        int doubted = 0;
        for (Table table : tables) {
            String aggregate;
            try {
                aggregate = Reduction.of(table.how(), scratch, table.text()).aggregate();
            } catch (BadOutput doubt) {
                doubted++;
                List<String> cures = ReadOptions.suggestedIn(doubt.getMessage());
                assertThat(cures).containsAnyOf(table.how() + ":header", table.how() + ":sep=" + table.separator());
                aggregate = Reduction.of(
                                table.how().replace(":sep=space", "") + ":header:sep="
                                        + table.separator().replace(" ", "space"),
                                scratch,
                                table.text())
                        .aggregate();
            }
            assertThat(CSVFormat.RFC4180.parse(new StringReader(aggregate)).stream()
                            .map(row -> row.toList().subList(1, row.size())))
                    .as("%s on %s", table.how(), table.text())
                    .containsExactlyElementsOf(table.rows());
        }
        assertThat(doubted).isLessThan(tables.length / 20);
    }
}
