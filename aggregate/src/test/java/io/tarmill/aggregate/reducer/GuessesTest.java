package io.tarmill.aggregate.reducer;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tarmill.tables.BadOutput;
import io.tarmill.tables.ReadOptions;
import java.io.IOException;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * A guess is confirmed by the data, or else refused. In the tables, ⏎ is a line end, ⇥ a tab, · a space
 * and ¶ the next file.
 */
class GuessesTest {
    @TempDir
    Path scratch;

    private Reduction reduce(String how, String outputs) throws IOException {
        return Reduction.of(how, scratch, plain(outputs).split("¶", -1));
    }

    private static String plain(String text) {
        return text.replace('⏎', '\n').replace('⇥', '\t').replace('·', ' ');
    }

    @ParameterizedTest(name = "{0}: {1}")
    @CsvSource(delimiter = '→', quoteCharacter = '§', textBlock = """
            csv:no-header → s1,ok,12⏎s2,low,7⏎ → file,column1,column2,column3⏎f1,s1,ok,12⏎f1,s2,low,7⏎
            csv:columns=a,b:sep=: → # note⏎1:2⏎ → file,a,b⏎f1,1,2⏎
            csv:header → 1,2⏎3,4⏎ → file,1,2⏎f1,3,4⏎
            csv → city,2019,2020⏎Oslo,1,2⏎ → file,city,2019,2020⏎f1,Oslo,1,2⏎
            csv → city,2019,2020⏎ → file,city,2019,2020⏎
            csv → ,0,1⏎0,5,6⏎ → file,,0,1⏎f1,0,5,6⏎
            csv → name,city⏎ann,Oslo⏎¶name,city,x⏎bob,Rome,y⏎ → file,name,city,x⏎f1,ann,Oslo,⏎f2,bob,Rome,y⏎
            csv → a⏎1⏎¶b⏎2⏎ → file,a,b⏎f1,1,⏎f2,,2⏎
            csv → weight, kg;height, m⏎70,5;1,8⏎ → file,"weight, kg","height, m"⏎f1,"70,5","1,8"⏎
            csv:sep=; → a,b;c⏎x,y;z⏎ → file,"a,b",c⏎f1,"x,y",z⏎
            csv → x,y|id⏎a,|"b⏎c"⏎ → file,"x,y",id⏎f1,"a,","b⏎c"⏎
            csv → "";"x"⏎"1";1,5⏎ → file,,x⏎f1,1,"1,5"⏎
            csv:no-quotes → id⇥note⏎1⇥"6 in⏎2⇥plain⏎3⇥4 in"⏎ → file,id,note⏎f1,1,""\"6 in"⏎f1,2,plain⏎f1,3,"4 in""\"⏎
            csv:quotes → id⇥note⏎1⇥"a⏎2⇥b"⏎ → file,id,note⏎f1,1,"a⏎2⇥b"⏎
            csv → id⇥note⏎0⇥"x⇥y"⏎1⇥"a⏎2⇥b"⏎ → file,id,note⏎f1,0,"x⇥y"⏎f1,1,"a⏎2⇥b"⏎
            csv → id⇥note⏎0⇥"x⏎y"⏎1⇥"a⏎2⇥b"⏎ → file,id,note⏎f1,0,"x⏎y"⏎f1,1,"a⏎2⇥b"⏎
            csv:sep=space → ··name   n⏎ann    3·⏎"" 4⏎ → file,name,n⏎f1,ann,3⏎f1,,4⏎
            csv:sep=space → # x y⏎1 2⏎ → file,x,y⏎f1,1,2⏎
            csv:sep=, → full name⏎Ann Lee⏎ → file,full name⏎f1,Ann Lee⏎
            csv → # made by tool 1.2⏎a,b⏎1,2⏎ → file,a,b⏎f1,1,2⏎
            csv → # made by tool, v1⏎a,b⏎x, y⏎ → file,a,b⏎f1,x, y⏎
            csv → # made by tool⏎# on Monday, late⏎⏎a;b⏎1;2⏎ → file,a,b⏎f1,1,2⏎
            csv → # made by tool 1.2⏎n⏎1⏎ → file,n⏎f1,1⏎
            csv → ##format=VCF⏎##INFO=<a,b="c, d">⏎#CHROM⇥POS⏎1⇥5⏎ → file,#CHROM,POS⏎f1,1,5⏎
            csv → # x,y⏎1,2⏎ → file,# x,y⏎f1,1,2⏎
            csv → #,name⏎#1,a⏎ → file,#,name⏎f1,#1,a⏎
            csv → "a" "b c"⏎"1" 3 "x, y"⏎"2" NA "z"⏎ → file,,a,b c⏎f1,1,3,"x, y"⏎f1,2,NA,z⏎
            csv → "x"⏎"1" 5⏎ → file,,x⏎f1,1,5⏎
            csv → "a","b"⏎"r1",1,2⏎ → file,,a,b⏎f1,r1,1,2⏎
            csv → a⇥b⏎gene1⇥1⇥2⏎ → file,,a,b⏎f1,gene1,1,2⏎
            csv → {"x": NaN, "y": -Infinity, "z": 1e999} → file,x,y,z⏎f1,,-Infinity,Infinity⏎
            csv                    → id^note⏎1^"a⏎b"⏎ → file,id,note⏎f1,1,"a⏎b"⏎
            csv:totals             → k,n⏎a,1⏎all,1⏎ → file,k,n⏎f1,a,1⏎
            sum                    → ······3 red apple⏎·····12 404⏎ → 404⇥12⏎red apple⇥3⏎
            sum                    → cafe\u0301 1⏎caf\u00e9 1⏎ → caf\u00e9⇥2⏎
            sum                    → " 1⏎5" 2⏎ → ""\""⇥1⏎5"⇥2⏎
            sum                    → {"a\\nb": 1, "a\\\\nb": 2} → "a⏎b"⇥1⏎a\\nb⇥2⏎
            jsonl → {"x": [NaN, Infinity, "NaN"]} → {"file":"f1","value":{"x":[null,1e999,"NaN"]}}⏎
            sum → room 101⇥2⏎a,1⇥3⏎ → a,1⇥3⏎room 101⇥2⏎
            sum → 404 3⏎200 1⏎ → 200⇥1⏎404⇥3⏎
            sum:count-first → ·····12 404⏎······3 red apple⏎······1·⏎2⇥a⇥b⏎ → ⇥1⏎404⇥12⏎a⇥b⇥2⏎red apple⇥3⏎
            sum:count-first:sep=,:header → n,code⏎3,404⏎ → 404⇥3⏎
            sum:count-last → ···1 2.5⏎ → 1⇥2.5⏎
            sum:header → ⏎word,count⏎a,3⏎¶word,count⏎a,1⏎ → a⇥4⏎
            sum:sep=, → 404,3⏎New York, 2⏎ → 404⇥3⏎New York⇥2⏎
            sum:sep=¦ → a b¦3⏎ → a b⇥3⏎
            sum:sep=space → a⇥b 3⏎ → a⇥b⇥3⏎
            sum → "café" 1⏎café 1⏎¶"café"⇥1⏎ → café⇥3⏎
            sum → a 1.0D+00⏎a +3⏎a .5⏎a 2.5d-1⏎a 1.d1⏎ → a⇥14.75⏎
            """)
    void reads(String how, String outputs, String aggregate) throws IOException {
        assertThat(reduce(how, outputs).aggregate()).isEqualTo(plain(aggregate));
    }

    @ParameterizedTest(name = "{0}: {1}")
    @CsvSource(delimiter = '→', quoteCharacter = '§', textBlock = """
            csv   → s1,ok,12⏎s2,low,7⏎ → csv:no-header → file,column1,column2,column3⏎f1,s1,ok,12⏎f1,s2,low,7⏎
            csv   → ann,1984⏎bob,1990⏎           → csv:no-header       → file,column1,column2⏎f1,ann,1984⏎f1,bob,1990⏎
            csv   → ann,2024-01-31⏎              → csv:no-header       → file,column1,column2⏎f1,ann,2024-01-31⏎
            csv   → ann,Oslo⏎bob,Oslo⏎           → csv:no-header       → file,column1,column2⏎f1,ann,Oslo⏎f1,bob,Oslo⏎
            csv   → s1,ok⏎s2,low⏎                → csv:no-header       → file,column1,column2⏎f1,s1,ok⏎f1,s2,low⏎
            csv   → ann,Rio⏎bob,Ulm⏎¶eve,Bern⏎ → csv:no-header → file,column1,column2⏎f1,ann,Rio⏎f1,bob,Ulm⏎f2,eve,Bern⏎
            csv   → a,b;c⏎x,y;z⏎                 → csv:sep=;           → file,"a,b",c⏎f1,"x,y",z⏎
            csv   → name   n⏎ann    3⏎           → csv:sep=space       → file,name,n⏎f1,ann,3⏎
            csv   → a,b⏎r1,1,2⏎r2,3,4⏎           → csv:header          → file,,a,b⏎f1,r1,1,2⏎f1,r2,3,4⏎
            csv   → name,weight⏎,kg⏎ann,70⏎      → csv:header-rows=2   → file,name,weight⏎f1,ann,70⏎
            csv   → My results⏎⏎city,n⏎Oslo,2⏎   → csv:skip=2          → file,city,n⏎f1,Oslo,2⏎
            sum   → ·····12 404⏎                 → sum:count-first     → 404⇥12⏎
            sum   → a,1⏎b,about 12⏎              → sum:count-last      → a⇥1⏎b,about⇥12⏎
            sum   → # of files 12⏎a 1⏎           → sum:sep=space       → # of files⇥12⏎a⇥1⏎
            sum   → a, 1⏎b, 2⏎                   → sum:sep=,           → a⇥1⏎b⇥2⏎
            sum   → room⇥101⇥⏎                   → sum:sep=tab         → room⇥101⏎
            sum:header → k n⏎·····12 404⏎        → sum:header:count-first → 404⇥12⏎
            """)
    void aDoubtIsRefusedWithTheOptionThatSettlesIt(String how, String outputs, String cure, String aggregate)
            throws IOException {
        assertThatThrownBy(() -> reduce(how, outputs))
                .isInstanceOfAny(BadOutput.class, HeadersInDoubt.class)
                .satisfies(refusal -> assertThat(ReadOptions.suggestedIn(refusal.getMessage()))
                        .contains(cure));
        assertThat(reduce(cure, outputs).aggregate()).isEqualTo(plain(aggregate));
    }

    @ParameterizedTest(name = "{0}: {1}")
    @CsvSource(delimiter = '→', quoteCharacter = '§', textBlock = """
            csv → 1,2⏎3,4⏎ → csv:no-header
            csv → s1,ok,ok⏎ → csv:no-header
            csv:columns=a,b → 1,2,3⏎ → line 1: a ragged row
            csv → id⇥note⏎1⇥"6 inch⏎2⇥plain⏎3⇥4 inch"⏎4⇥x⏎ → line 2: a quote opens a value that takes in 3 lines
            csv → id⇥note⏎1⇥"6 inch⏎2⇥plain⏎ → csv:no-quotes
            csv → My results⏎⏎city,2019⏎Oslo,2⏎ → line 1: 'My results' seems to be a title above the header in line 3
            csv → Results, 2024⏎a,b⏎1,2⏎ → a title above the header
            csv → Results, 2024⏎a;b;c⏎1;2;3⏎ → a title above the header
            csv → "Results"⏎"a","b"⏎"1","2"⏎ → a title above the header
            csv → My results⏎n⏎1⏎ → a title above the header
            csv → name,weight⏎ann,70,5⏎ → line 2: a ragged row
            csv → name,weight⏎ann,70,5⏎bob,80⏎ → line 2: a ragged row
            sum → room 101⇥⏎ → line 1: the last field is empty
            sum → a⇥1⇥5⏎a⇥2⇥⏎ → line 2: the last field is empty
            sum → a⇥about 12⏎ → 'about 12' is not a number
            sum → 3 apple⏎ → sum:count-first
            sum → {"a": 1e999} → is Infinity
            sum → {"\\udc80": 1} → not UTF-8
            csv → a,b,c⏎1,2,3⏎4,5⏎ → a separator for each empty field
            sum → word,count⏎a,3⏎ → sum:header
            stats → word,count⏎a,3⏎ → stats:header
            sum → 404,3⏎ → sum:sep=,
            sum → roll 3d6⏎ → '3d6' is not a number
            sum:count-first → 1,5 apple⏎ → decimal comma
            sum:count-first → apple 3⏎ → must begin with one
            """)
    void refuses(String how, String outputs, String cause) {
        assertThatThrownBy(() -> reduce(how, outputs))
                .isInstanceOf(BadOutput.class)
                .hasMessageContaining(cause);
    }

    @Test
    void aKeyInAnotherEncodingIsRefusedUnlessKeysAreBytes() throws IOException {
        byte[][] outputs = {"café 1".getBytes(UTF_8), "café 1".getBytes(ISO_8859_1)};
        assertThatThrownBy(() -> Reduction.of("sum", scratch, outputs))
                .hasMessageContainingAll("not UTF-8", "sum:bytes");
        assertThat(Reduction.of("sum:bytes", scratch, outputs).aggregate()).hasLineCount(2);
    }
}
