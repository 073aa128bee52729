package io.tarmill.aggregate.reducer;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tarmill.aggregate.typed.JsonRowWriter;
import io.tarmill.aggregate.typed.ParquetRowWriter;
import io.tarmill.tables.BadOutput;
import io.tarmill.tables.OutputFile;
import io.tarmill.tables.ReadOptions;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.ShrinkingMode;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The rows and types of {@code parquet}. The Python package's tests read its files with other programs. */
class TypedFoldingTest {
    private static final Path SCRATCH = Path.of(System.getProperty("java.io.tmpdir"));

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            n;1;-2                     | {n:1} {n:-2}
            zip;1234;0801              | {zip:'1234'} {zip:'0801'}
            phone;+4412;7              | {phone:'+4412'} {phone:'7'}
            x;1;.5;NA;-inf             | {x:1} {x:0.5} {x:null} {x:-1e999}
            land;DE;NA                 | {land:'DE'} {land:'NA'}
            ok;TRUE;false              | {ok:true} {ok:false}
            x;1;1e999                  | {x:'1'} {x:'1e999'}
            'n';1;2                    | {n:1} {n:2}
            {'file':1,'a':[{'b':NaN}]} | {file_2:1,a:[{'b':null}]}
            {'a':1};{'a':'x'}          | {a:'1'} {a:'x'}
            [{'a':1},2]                | {a:1} {value:2}
            [1,[2]]                    | {value:[1,[2]]}
            'word'                     | {value:'word'}
            1;2.5                      | {value:1} {value:2.5}
            id;12E45;7 | {id:'12E45'} {id:'7'}
            x;12E45;0.5 | {x:12E45} {x:0.5}
            12E45 | {value:'12E45'}
            {'a':12E45,'b':-Infinity,'c':1e999} | {a:12E45,b:-1e999,c:1e999}
            nan;1                      | {value:null} {value:1}
            True                       | {value:true}
            {'a':'\\udce9'}           | {a:'\\\\udce9'}
            """)
    void anOutputGivesTheseRows(String output, String rows) throws Exception {
        Folding folding = new TypedFolding(ReadOptions.parse("parquet"), SCRATCH, JsonRowWriter::new);
        String expected = rows.replaceAll("([{,])(\\w+):", "$1'$2':")
                .replaceAll("(^| )\\{", "$1{'file':'f1',")
                .replace(' ', '\n');
        assertThat(Reduction.of(
                                folding,
                                output.replace(';', '\n').replace('\'', '"').getBytes(UTF_8))
                        .aggregate())
                .isEqualTo(expected.replace('\'', '"') + "\n");
    }

    @Test
    void noTwoResultsMeetBesideARow() {
        Map<String, String> row = Map.of("a", "", "a_2", "", "b_2", "");
        assertThat(Stream.of("a", "a_2", "a_2_2", "b", "b_2", "c").map(name -> TableColumns.besideRow(name, row)))
                .containsExactly("a_2_2", "a_2_2_2", "a_2_2_2_2", "b", "b_2_2", "c");
    }

    @Test
    void aLoneWordIsRefused() {
        assertThatThrownBy(() -> Reduction.of("parquet", SCRATCH, "cat\n"))
                .isInstanceOf(BadOutput.class)
                .hasMessageContaining("parquet:no-header");
    }

    @Test
    void columnsStayTextWhereTheUserSaysSoOrTheirPointsMayMarkThousands() throws Exception {
        assertThat(rows("parquet", "n;w\n1.200;3,5\n")).contains("\"n\":\"1.200\",\"w\":\"3,5\"");
        assertThat(rows("parquet", "n;w\n1.200;3.5\n")).contains("\"n\":1.200,\"w\":3.5");
        assertThat(rows("parquet:text=zip,v", "zip,v,n\n1234,1.10,5\n"))
                .contains("\"zip\":\"1234\",\"v\":\"1.10\",\"n\":5");
        assertThatThrownBy(() -> rows("parquet:text=zpi", "zip\n1234\n"))
                .hasMessageContaining("zpi, which is no column");
    }

    private static String rows(String how, String output) throws IOException {
        return Reduction.of(
                        new TypedFolding(ReadOptions.parse(how), SCRATCH, JsonRowWriter::new), output.getBytes(UTF_8))
                .aggregate();
    }

    @Test
    void whatCannotBeATableIsRefusedWithItsCause() {
        assertThatThrownBy(() -> Reduction.of("parquet", SCRATCH, "{\"a\": {\"b\": 1, \"b\": 2}}"))
                .isInstanceOf(BadOutput.class)
                .hasMessageContaining("'b' twice");
        String wide = IntStream.range(0, 10_001)
                .mapToObj(n -> "\"k" + n + "\": 1")
                .collect(Collectors.joining(",", "{", "}"));
        assertThatThrownBy(() -> Reduction.of("parquet", SCRATCH, wide))
                .isInstanceOf(ReducerFault.class)
                .hasMessageContaining("10,002 columns");
    }

    @Property(tries = 60, seed = "19", shrinking = ShrinkingMode.OFF)
    void theBytesDoNotDependOnHowTheFilesWereDivided(@ForAll long seed) throws Exception {
        Random random = new Random(seed);
        int keys = random.nextBoolean() ? 2 : 5000;
        List<String> outputs = Stream.generate(
                        () -> "{\"c" + random.nextInt(20) + "\": " + value(random, keys, 0) + "}")
                .limit(random.nextBoolean() ? 30 : 3000)
                .toList();
        assertThat(parquet(outputs, 1 + random.nextInt(200)))
                .isEqualTo(parquet(outputs, outputs.size()))
                .startsWith("PAR1".getBytes(UTF_8));
    }

    private static String value(Random random, int keys, int depth) {
        return switch (random.nextInt(depth > 25 ? 3 : keys)) {
            case 0 ->
                List.of("null", "1", "0.25", "9007199254740993", "\"a\"", "{}").get(random.nextInt(6));
            case 1 -> random.nextBoolean() ? "[]" : "[" + value(random, keys, depth + 1) + ", null]";
            case 2 -> "123456789012345678901234567890";
            default ->
                "{\"k" + random.nextInt(keys) + "\": " + value(random, 4, depth + 1) + ", \"z" + random.nextInt(keys)
                        + "\": {\"a\": 1, \"b\": [2], \"c\": true}}";
        };
    }

    private static byte[] parquet(List<String> outputs, int inAPart) throws IOException {
        Folding folding = new TypedFolding(ReadOptions.parse("parquet"), SCRATCH, ParquetRowWriter::new);
        List<Folding.Partial> parts = new ArrayList<>();
        for (int from = 0; from < outputs.size(); from += inAPart) {
            try (Folding.Fold fold = folding.start()) {
                for (int at = from; at < Math.min(from + inAPart, outputs.size()); at++) {
                    byte[] bytes = outputs.get(at).getBytes(UTF_8);
                    fold.add(new OutputFile(at, "f" + at, bytes.length, new ByteArrayInputStream(bytes), Map.of()));
                }
                parts.add(Reduction.partial(fold::save));
            }
        }
        ByteArrayOutputStream file = new ByteArrayOutputStream();
        folding.render(List.of(Reduction.partial(out -> folding.merge(parts, out))), file);
        return file.toByteArray();
    }
}
