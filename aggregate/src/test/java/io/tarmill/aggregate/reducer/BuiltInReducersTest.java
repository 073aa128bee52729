package io.tarmill.aggregate.reducer;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_16LE;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import io.tarmill.tables.BadOutput;
import io.tarmill.tables.OutputText;
import io.tarmill.tables.ReadOptions;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

class BuiltInReducersTest {
    @TempDir
    Path scratch;

    private String reduce(String how, byte[]... outputs) throws IOException {
        return Reduction.of(how, scratch, outputs).aggregate();
    }

    private String reduce(String how, String... outputs) throws IOException {
        return reduce(
                how, Arrays.stream(outputs).map(text -> text.getBytes(UTF_8)).toArray(byte[][]::new));
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "New York 2\né 0.001\n", "\uFEFFNew York\t2\r\né\t1e-3", "\n New York  +2.0 \n\né .001\n\n",
                        "New York 2\ré 0.001\r",
                "New York,2\né,1E-3\n,\n", "New York;2\né;0.0010", "\"New York\",\"2\"\n\"é\",0.001\n",
                        "é 1\nNew York 2\né -0.999",
                "{\n  \"New York\": 2,\n  \"\\u00e9\": 1e-3\n}\n", "{\"New York\":2}\n{}\n{\"é\":0.001}"
            })
    void sumReadsEverySpellingAlike(String output) throws IOException {
        assertThat(reduce("sum", output)).isEqualTo("New York\t2\né\t0.001\n");
        assertThat(reduce("sum", ("\uFEFF" + output.replace("\uFEFF", "")).getBytes(UTF_16LE)))
                .isEqualTo("New York\t2\né\t0.001\n");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "id,note\n0801,\"a, \"\"b\"\"\nc\"\n",
                "\uFEFFid;note\r\n0801;\"a, \"\"b\"\"\r\nc\"",
                "\nid\tnote\n\n0801\t\"a, \"\"b\"\"\nc\"\n\t\n",
                "sep=;\nid;note;\n0801;\"a, \"\"b\"\"\nc\";\n",
                "id, note\n0801, \"a, \"\"b\"\"\nc\"\n",
                "{\"id\": \"0801\",\n \"note\": \"a, \\\"b\\\"\\nc\"}",
                "[{\"id\": \"0801\", \"note\": \"a, \\\"b\\\"\\nc\"}]"
            })
    void csvReadsEverySpellingAlike(String output) throws IOException {
        assertThat(reduce("csv", output)).isEqualTo("file,id,note\nf1,0801,\"a, \"\"b\"\"\nc\"\n");
    }

    static Stream<Arguments> results() {
        return Stream.of(
                arguments("concat", List.of("a", "", "\r\nb"), "a\r\nb"),
                arguments(
                        "sum",
                        List.of("n 9007199254740993", "n 99999999999999999999", "n 0.1\nn 0.2"),
                        "n\t100009007199254740992.3\n"),
                arguments(
                        "sum",
                        List.of("0801 1\n801 1\nZ 1\na 1\n😀 1\n\uFF21 1\n"),
                        "0801\t1\n801\t1\nZ\t1\na\t1\n\uFF21\t1\n😀\t1\n"),
                arguments(
                        "sum",
                        List.of("{ 3\n} 2\nx, 1\n\"q\" 1", "{} 1", "[] 1", "42"),
                        "\t42\n[]\t1\nq\t1\nx,\t1\n{\t3\n{}\t1\n}\t2\n"),
                arguments(
                        "sum", List.of("404,3\nother,1\n", "utf8,5", "1,5\t2"), "1,5\t2\n404\t3\nother\t1\nutf8\t5\n"),
                arguments("sum", List.of("{\"a\\nb\": 1e3, \"z\": -0.0}", ""), "\"a\nb\"\t1000\nz\t0\n"),
                arguments(
                        "stats",
                        List.of("a 1000000001\na 1000000002\nb 1e-3", "{\"a\": 1000000006}"),
                        KeyTally.Stats.HEADER
                                + "a\t3\t3000000009\t1000000001\t1000000006\t1000000003\t2.645751311064591\n"
                                + "b\t1\t0.001\t0.001\t0.001\t0.001\t\n"),
                arguments(
                        "csv",
                        List.of("a,b\n1,2\n", "c;a\n1,5;NaN\n", "", "d\n", "{\"file\": 1.50, \"b\": null}"),
                        "file,a,b,c,d,file_2\nf1,1,2,,,\nf2,NaN,,\"1,5\",,\nf5,,,,,1.50\n"),
                arguments("csv", List.of(",x\n0,1\n"), "file,,x\nf1,0,1\n"),
                arguments(
                        "jsonl",
                        List.of("\uFEFF{\r\n \"a\": [1e-3, 9007199254740993, 1.0]\r\n}", "", "1\n\n\"é\\n\"\n"),
                        """
                        {"file":"f1","value":{"a":[1e-3,9007199254740993,1.0]}}
                        {"file":"f3","value":1}
                        {"file":"f3","value":"é\\n"}
                        """));
    }

    @ParameterizedTest
    @MethodSource("results")
    void gives(String how, List<String> outputs, String aggregate) throws IOException {
        assertThat(reduce(how, outputs.toArray(String[]::new))).isEqualTo(aggregate);
    }

    static Stream<Arguments> refusals() {
        return Stream.of(
                arguments("sum", "a 1\r\nb 1,5\r\n", "line 2: '1,5' may have a decimal comma"),
                arguments("sum", "a,1\nb;1,5", "line 2: '1,5' may have"),
                arguments("sum", "a,1\nb,1,5", "line 2: '1,5' may have"),
                arguments("sum", "a,\"1,5\"", "line 1: '1,5' may have"),
                arguments("sum", "3,5", "line 1: '3,5' may have"),
                arguments("sum", "a\t1,234.5", "line 1: '1,234.5' may have"),
                arguments("sum", "a\t1 234", "line 1: '1 234' may have"),
                arguments("sum", "a NaN", "line 1: 'NaN' cannot be added"),
                arguments("sum", "word count\na 1", "line 1: 'count' is not a number"),
                arguments("sum", "a,1,\n", "line 1: the last field is empty"),
                arguments("sum", "a 1\nb\t5\t\nc\t\n", "line 3:"),
                arguments("sum", "a 1e999999999999999999999", "beyond the limit"),
                arguments("sum", "a 1e-1001", "beyond the limit"),
                arguments("sum", "a " + "9".repeat(1_000_000), "beyond the limit"),
                arguments("sum", "a 1\nb\0 2", "line 2: a NUL byte"),
                arguments("stats", "{\"a\": 1,\n\"b\": \"2\"}", "line 2: the value of 'b' is a string"),
                arguments("stats", "{\"a\": {\"b\": 1}}", "is nested"),
                arguments("stats", "{\"a\": 1, \"a\": 2}", "'a' twice"),
                arguments("stats", "{\"a\": NaN}", "is NaN, which cannot be added"),
                arguments("csv", "a,b\n\"1\n\",2\n\n1,2,3\n", "line 5: a ragged row"),
                arguments("csv", "a,b\n1\n", "line 2: a ragged row"),
                arguments("csv", "Title\na;b\n1;2\n", "line 1: 'Title' seems to be a title"),
                arguments("csv", "Title,,\na,b,c\n", "line 1: 'Title,,' seems to be a title"),
                arguments("csv", "a,,c\n1,2,3\n", "line 2: column 2 has a value but no name"),
                arguments("csv", "a,a\n1,2\n", "line 1: two columns"),
                arguments("csv", "1,2\n3,4\n", "line 1: the first row holds only numbers"),
                arguments("csv", "a,b\n1,\"2\n3,4\n", "line 2: a quote is left open"),
                arguments("csv", "[1, 2]", "jsonl"),
                arguments("jsonl", "{\"a\": 1}\n{\"a\": ", "line 2: the JSON is cut short"),
                arguments("jsonl", "1 234", "line 1: several JSON values"),
                arguments("jsonl", "{'a': 1}", "line 1: not valid JSON"),
                arguments("jsonl", "[".repeat(1_000_000), "nested deeper"));
    }

    @ParameterizedTest(name = "{0}: {2}")
    @MethodSource("refusals")
    void refuses(String how, String output, String cause) {
        assertThatThrownBy(() -> reduce(how, output))
                .isInstanceOf(BadOutput.class)
                .hasMessageContaining(cause);
    }

    @Test
    void refusesTextInAnotherEncodingWithItsLine() {
        assertThatThrownBy(() -> reduce("csv", "a\nb\ncafé\n".getBytes(ISO_8859_1)))
                .hasMessageContaining("line 3: bytes that");
    }

    @ParameterizedTest
    @ValueSource(strings = {"sum", "csv"})
    void refusesALineWithoutEnd(String how) {
        assertThatThrownBy(() -> reduce(how, "a 1\n\"" + "x".repeat(OutputText.LONGEST + 100_000)))
                .hasMessageContaining("line 2:")
                .hasMessageContaining("16 MiB");
    }

    @Test
    void keysThatDoNotFitInMemoryGiveTheSameBytes() throws IOException {
        Random random = new Random(7);
        StringBuilder lines = new StringBuilder();
        for (int line = 0; line < 120_000; line++) {
            lines.append("a long key ")
                    .append(random.nextInt(60_000))
                    .append('\t')
                    .append(line)
                    .append(".5\r\n");
        }
        byte[] output = lines.toString().getBytes(UTF_8);
        assertThat(Reduction.of(new KeyedFolding(ReadOptions.parse("sum"), scratch, 20_000), output))
                .isEqualTo(Reduction.of(new KeyedFolding(ReadOptions.parse("sum"), scratch, 1 << 30), output));
        assertThat(scratch).isEmptyDirectory();
    }

    @Test
    void keysOfEveryLengthSortByTheirBytes() throws IOException {
        Random random = new Random(11);
        SortedMap<String, Integer> totals = new TreeMap<>();
        String[] outputs = new String[7];
        Arrays.fill(outputs, "");
        for (int line = 0; line < 3000; line++) {
            String key = "k".repeat(random.nextInt(90))
                    + random.ints(1 + random.nextInt(3), 0, 3)
                            .mapToObj(at -> "aké".substring(at, at + 1))
                            .collect(Collectors.joining());
            totals.merge(key, line, Integer::sum);
            outputs[line % outputs.length] += key + " " + line + "\n";
        }
        StringBuilder expected = new StringBuilder();
        totals.forEach((key, total) -> expected.append(key + "\t" + total + "\n"));
        assertThat(reduce("sum", outputs)).isEqualTo(expected.toString());
    }

    @Test
    void jsonlTakesNumbersInLinesOfTheirOwnWithoutALastLineEnd(@TempDir Path folder) throws Exception {
        assertThat(Reduction.of("jsonl", folder, "1\n2").aggregate()).hasLineCount(2);
    }
}
